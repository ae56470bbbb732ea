import { ASSET_OF_FINDING, DEFINITION, EVIDENCE } from '../../domain/findings/finding-links.js';
import { FINDING_LIST } from '../../domain/findings/finding-list.js';
import { findFindings, type FindingRow } from '../../domain/findings/finding-rows.js';
import { HISTORY_LIST, HISTORY_OF_FINDING } from '../../domain/findings/history.js';
import { lastConclusiveVerdict } from '../../domain/findings/status-rules.js';
import { RETEST_LIST, RETESTS_OF_FINDING } from '../../domain/retests/retest-list.js';
import { findScans, LATEST_SCAN_ID, SCAN_LIST, SCANS_OF_FINDING } from '../../domain/scans/run-lists.js';
import type { Tickets } from '../../importers/findings/finding-record.js';
import { digestOf } from '../../primitives/ids.js';
import { LIMITS } from '../../primitives/limits.js';
import { distinct } from '../../primitives/text.js';
import { newSince } from '../../primitives/time.js';
import { isLive } from '../../primitives/vocabulary.js';
import { AssetType } from '../assets/asset.js';
import { builder, optional } from '../builder.js';
import { FindingStatusEnum, ResolutionEnum, SeverityEnum, VerdictEnum } from '../enums.js';
import { FindingFilterInput } from '../filters/filters.js';
import { fromLink, linkedRows } from '../links.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection, lookup, rootConnection } from '../lists/list-fields.js';
import { byId, loadModel } from '../loaders.js';
import { reading } from '../look-ahead.js';
import { DefinitionType } from './definition.js';
import { EvidenceType } from './evidence.js';
import { addKnowledgeFields } from './knowledge-fields.js';

const CheckType = builder.objectRef<FindingRow>('Check').implement({
  description: 'An attempt to see whether a finding is there. Being absent from a scan is no attempt.',
  fields: (t) => ({
    verdict: t.expose('checkVerdict', { type: VerdictEnum, description: 'What it showed.' }),
    reason: t.exposeString('checkReason', { nullable: true, description: 'Why. Null for a match.' }),
    at: t.expose('checkedAt', { type: 'DateTime', description: 'When it was made.' }),
  }),
});

const TicketType = builder
  .objectRef<{ findingId: string; tracker: string } & Tickets[string]>('Ticket')
  .implement({
    description: 'An issue in a tracker.',
    fields: (t) => ({
      key: t.id({
        description: 'For a cache, in place of `id`: it stands for this finding in this tracker.',
        resolve: ({ findingId, tracker }) => digestOf('Ticket', findingId, tracker),
      }),
      tracker: t.exposeString('tracker', { description: 'Like `jira` or `github`.' }),
      id: t.exposeString('id', {
        nullable: true,
        description: "The tracker's own id, if known. Several findings may share it.",
      }),
      url: t.exposeString('url', { nullable: true, description: 'Its address, if known.' }),
    }),
  });

export const FindingType = builder.loadableObjectRef('Finding', byId(findFindings));

FindingType.implement({
  description:
    "One template's matcher, or another tool's rule, at one host, port and place, however many scans have seen it.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque. REST calls it `vuln_id`.' }),
    fingerprint: t.string({
      description: 'A digest of its identity: the same on any instance.',
      resolve: ({ fingerprint }) => fingerprint.replaceAll('-', ''),
    }),
    name: t.exposeString('name', { description: "The template's name." }),
    tool: t.exposeString('tool', {
      description:
        'What reported it first, in lower case: like `nuclei`, `glacis`, `nessus` or the driver of a SARIF file.',
    }),
    templateSlug: t.exposeString('templateSlug', {
      description: "The id in the template's YAML, or that of another tool's rule.",
    }),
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
    fuzzingPosition: t.exposeString('fuzzingPosition', {
      nullable: true,
      description: 'Where in the request that parameter is, like `query` or `body`.',
    }),
    severity: t.expose('severity', { type: SeverityEnum, description: 'As of the latest match.' }),
    host: t.exposeString('host', { description: 'In lower case and ASCII form.' }),
    port: t.int({
      nullable: true,
      description: 'Null for a check with none, as of DNS.',
      ...reading(FindingType, ['port'], ({ port }) => port || null),
    }),
    path: t.exposeString('path', {
      nullable: true,
      description: 'Without the query. Null where the check has none.',
    }),
    transport: t.exposeString('transport', optional('`UDP` or `SCTP`. Null for TCP, and without a port.')),
    location: t.exposeString(
      'location',
      optional('Its file or package, for a result about code or an image.'),
    ),
    target: t.exposeString('target', { description: 'The input that was scanned.' }),
    status: t.expose('status', { type: FindingStatusEnum, description: 'Where it stands.' }),
    resolution: t.expose('resolution', {
      type: ResolutionEnum,
      nullable: true,
      description: 'How it was closed. Null unless it is fixed.',
    }),
    missingSince: t.expose('missingSince', {
      type: 'DateTime',
      nullable: true,
      description: 'When a run of its series first lacked it. Null once anything sees it again.',
    }),
    isLive: t.boolean({
      description: 'Open, triaged or being fixed.',
      ...reading(FindingType, ['status'], ({ status }) => isLive(status)),
    }),
    isRegression: t.exposeBoolean('isRegression', {
      description: 'It has come back after a fix, at least once.',
    }),
    isNew: t.boolean({
      description: 'First seen in the last seven days.',
      resolve: ({ firstSeenAt }) => firstSeenAt >= newSince(),
    }),
    lastCheck: t.field({
      type: CheckType,
      description: 'What the latest attempt showed.',
      resolve: (finding) => finding,
    }),
    lastConclusiveVerdict: t.field({
      type: VerdictEnum,
      description: 'STILL_PRESENT or NOT_REPRODUCED. A check that proves nothing leaves this as it was.',
      resolve: lastConclusiveVerdict,
    }),
    labels: t.exposeStringList('labels', { description: "The team's own." }),
    tickets: t.field({
      type: [TicketType],
      description: 'At most one in each tracker.',
      resolve: ({ id: findingId, tickets }) =>
        Object.entries((tickets ?? {}) as Tickets).map(([tracker, ticket]) => ({
          findingId,
          tracker,
          ...ticket,
        })),
    }),
    tags: t.stringList({
      description: "The template's tags, in lower case.",
      ...fromLink(FindingType, DEFINITION, { linkedColumns: ['tags'] }, ({ tags }) => tags),
    }),
    cveIds: t.stringList({
      description: 'The CVEs that the scanner or its template names, in upper case.',
      ...fromLink(FindingType, DEFINITION, { linkedColumns: ['allCveIds'] }, ({ allCveIds }) =>
        distinct(allCveIds),
      ),
    }),
    definition: t.field({
      type: DefinitionType,
      description: 'The rest of what the scanner said about the template.',
      ...linkedRows(DEFINITION),
    }),
    evidence: t.field({
      type: [EvidenceType],
      description: `The ${LIMITS.evidencePerFinding} newest distinct matches, newest first.`,
      ...linkedRows(EVIDENCE),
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
      resolve: ({ status, fixedAt }) => (status === 'FIXED' ? fixedAt : null),
    }),
    updatedAt: t.expose('updatedAt', {
      type: 'DateTime',
      description: 'When anything about it last changed here.',
    }),
    asset: t.field({
      type: AssetType,
      ...optional('The asset at its host and port. Null if that has been deleted.'),
      ...linkedRows(ASSET_OF_FINDING),
    }),
    latestScan: t.field({
      type: 'Scan',
      nullable: true,
      description: 'The scan that matched it last. Null once all of its scans are deleted.',
      ...fromLink(FindingType, LATEST_SCAN_ID, {}, (id, _row, context, info) =>
        loadModel('Scan', id, context, info, findScans),
      ),
    }),
    tunnel: t.field({
      type: 'Tunnel',
      nullable: true,
      description: 'The tunnel that its retests go through. Null if it has none.',
      resolve: ({ tunnelId }, _args, context, info) => loadModel('Tunnel', tunnelId, context, info),
    }),
    history: t.field(
      linkedConnection(
        HISTORY_LIST,
        HISTORY_OF_FINDING,
        'Every change since it was first seen: who or what, when and why.',
      ),
    ),
    scans: t.field(linkedConnection(SCAN_LIST, SCANS_OF_FINDING, 'The scans that matched it.')),
    retests: t.field(linkedConnection(RETEST_LIST, RETESTS_OF_FINDING, 'Its retests.')),
  }),
});

addKnowledgeFields(FindingType);

defineConnection(FINDING_LIST, {
  node: FindingType,
  find: findFindings,
  filter: FindingFilterInput,
  sortFields: {
    FIRST_SEEN: 'The earliest match.',
    LAST_SEEN: 'The latest match.',
    UPDATED: 'The latest change.',
    DUE_AT: 'The deadline. Those without one come last.',
    SEVERITY: 'From unknown up to critical.',
    PRIORITY: 'Ascending is most urgent first: by priority, then EPSS, then severity.',
    STATUS: 'Open, triaged, fix in progress, fixed, false positive, duplicate, accepted risk.',
    NAME: "The template's name.",
    TEMPLATE: "The template's id.",
    HOST: 'The host.',
    PORT: 'The port.',
    TARGET: 'The scanned input.',
  },
});

builder.queryFields((t) => ({
  findings: t.field(rootConnection(FINDING_LIST, "The team's findings.")),
  finding: t.field(lookup(FINDING_LIST)),
}));
