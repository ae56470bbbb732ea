import { type Finding, Prisma } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { lastConclusiveVerdict } from '../../domain/findings/status-rules.js';
import type { Tickets } from '../../importers/findings/finding-record.js';
import { LIMITS } from '../../primitives/limits.js';
import { distinct } from '../../primitives/text.js';
import { newSince } from '../../primitives/time.js';
import { isLive } from '../../primitives/vocabulary.js';
import { builder } from '../builder.js';
import { sqlRowLoader } from '../rows.js';
import { reads } from '../selection.js';
import { DefinitionType, loadDefinition } from './definition.js';
import { FindingStatusEnum, SeverityEnum, VerdictEnum } from './enums.js';
import { EvidenceType, loadEvidence } from './evidence.js';
import { loadKnowledge } from './knowledge.js';

export const loadFindings = sqlRowLoader(
  'finding',
  rowFinder<Finding>('finding', Prisma.FindingScalarFieldEnum),
);

const CheckType = builder.objectRef<Finding>('Check').implement({
  description: 'An attempt to see whether a finding is there. Being absent from a scan is no attempt.',
  fields: (t) => ({
    verdict: t.expose('checkVerdict', { type: VerdictEnum, description: 'What it showed.' }),
    reason: t.exposeString('checkReason', { nullable: true, description: 'Why. Null for a match.' }),
    at: t.expose('checkedAt', { type: 'DateTime', description: 'When it was made.' }),
  }),
});

const TicketType = builder.objectRef<{ tracker: string } & Tickets[string]>('Ticket').implement({
  description: 'An issue in a tracker.',
  fields: (t) => ({
    tracker: t.exposeString('tracker', { description: 'Like `jira` or `github`.' }),
    id: t.exposeString('id', { nullable: true, description: "The tracker's own id, if known." }),
    url: t.exposeString('url', { nullable: true, description: 'Its address, if known.' }),
  }),
});

export const FindingType = builder.prismaObject('Finding', {
  description: "One template's matcher at one host, port and path, however many scans have seen it.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque. REST calls it `vuln_id`.' }),
    fingerprint: t.string({
      description: 'A digest of its identity: the same on any instance.',
      extensions: reads('fingerprint'),
      resolve: ({ fingerprint }) => fingerprint.replaceAll('-', ''),
    }),
    name: t.exposeString('name', { description: "The template's name." }),
    templateSlug: t.exposeString('templateSlug', { description: "The id in the template's YAML." }),
    matcherName: t.exposeString('matcherName', {
      nullable: true,
      description: 'The matcher that hit, if named.',
    }),
    extractorName: t.exposeString('extractorName', {
      nullable: true,
      description: 'The extractor that hit, if named.',
    }),
    fuzzingParameter: t.exposeString('fuzzingParameter', {
      nullable: true,
      description: 'The fuzzed parameter, if any.',
    }),
    severity: t.expose('severity', { type: SeverityEnum, description: 'As of the latest match.' }),
    host: t.exposeString('host', { description: 'In lower case and ASCII form.' }),
    port: t.int({
      nullable: true,
      description: 'Null for a check with none, as of DNS.',
      extensions: reads('port'),
      resolve: ({ port }) => port || null,
    }),
    path: t.exposeString('path', {
      nullable: true,
      description: 'Without the query. Null where the check has none.',
    }),
    target: t.exposeString('target', { description: 'The input that was scanned.' }),
    status: t.expose('status', { type: FindingStatusEnum, description: 'Where it stands.' }),
    isLive: t.boolean({
      description: 'Open, triaged or being fixed.',
      extensions: reads('status'),
      resolve: ({ status }) => isLive(status),
    }),
    isRegression: t.exposeBoolean('isRegression', {
      description: 'It has come back after a fix, at least once.',
    }),
    isNew: t.boolean({
      description: 'First seen in the last seven days.',
      extensions: reads('firstSeenAt'),
      resolve: ({ firstSeenAt }) => firstSeenAt >= newSince(),
    }),
    lastCheck: t.field({
      type: CheckType,
      description: 'What the latest attempt showed.',
      extensions: reads('checkVerdict', 'checkReason', 'checkedAt'),
      resolve: (finding) => finding,
    }),
    lastConclusiveVerdict: t.field({
      type: VerdictEnum,
      description: 'STILL_PRESENT or NOT_REPRODUCED. A check that proves nothing leaves this as it was.',
      extensions: reads('missedAt', 'lastSeenAt'),
      resolve: lastConclusiveVerdict,
    }),
    labels: t.exposeStringList('labels', { description: "The team's own." }),
    tickets: t.field({
      type: [TicketType],
      description: 'At most one in each tracker.',
      extensions: reads('tickets'),
      resolve: ({ tickets }) =>
        Object.entries((tickets ?? {}) as Tickets).map(([tracker, ticket]) => ({ tracker, ...ticket })),
    }),
    tags: t.stringList({
      description: "The template's tags, in lower case.",
      extensions: reads('definitionId'),
      resolve: async ({ definitionId }, _args, context) => (await loadDefinition(context, definitionId)).tags,
    }),
    cveIds: t.stringList({
      description: 'The CVEs that the scanner or its template names, in upper case.',
      extensions: reads('definitionId'),
      resolve: async (finding, _args, context) => distinct((await loadKnowledge(context, finding)).cveIds),
    }),
    definition: t.field({
      type: DefinitionType,
      description: 'The rest of what the scanner said about the template.',
      extensions: reads('definitionId'),
      resolve: ({ definitionId }, _args, context) => loadDefinition(context, definitionId),
    }),
    evidence: t.field({
      type: [EvidenceType],
      description: `The ${LIMITS.evidencePerFinding} newest distinct matches, newest first.`,
      extensions: reads(),
      resolve: ({ id }, _args, context, info) => loadEvidence(context, id, info),
    }),
    firstSeenAt: t.expose('firstSeenAt', {
      type: 'DateTime',
      description: "The earliest match, by the scanner's clock.",
    }),
    lastSeenAt: t.expose('lastSeenAt', {
      type: 'DateTime',
      description: "The latest match, by the scanner's clock.",
    }),
    fixedAt: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'When it was shown or said to be fixed. Null unless that is its status.',
      extensions: reads('status', 'fixedAt'),
      resolve: ({ status, fixedAt }) => (status === 'FIXED' ? fixedAt : null),
    }),
    updatedAt: t.expose('updatedAt', {
      type: 'DateTime',
      description: 'When anything about it last changed here.',
    }),
  }),
});
