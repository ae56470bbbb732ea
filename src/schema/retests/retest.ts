import type { Retest, RetestStatus } from '../../db/generated/prisma/client.js';
import { can } from '../../domain/access/actor.js';
import { RETEST_LIST, type RetestFilter } from '../../domain/retests/retest-list.js';
import { awaitRetest, findRetests } from '../../domain/retests/retest-streams.js';
import { readTemplate, type TemplateContent } from '../../importers/templates/read-template.js';
import { notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { loadUsers, UserType } from '../access/user.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { addDescriptionFields } from '../findings/definition.js';
import { SeverityEnum, VerdictEnum } from '../findings/enums.js';
import { FindingType, loadFindings } from '../findings/finding.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES, TimeRangeInput } from '../lists/inputs.js';
import { loadTunnels, TunnelType } from '../network/tunnel.js';
import { rowLoader, sqlRowLoader } from '../rows.js';

/** Read only when asked for. */
const EXCHANGE = { request: true, response: true, curlCommand: true } as const;

export const loadRetests = sqlRowLoader('retest', findRetests);
const loadExchanges = rowLoader('retest exchange', (prisma, where) =>
  prisma.retest.findMany({ where, select: { id: true, ...EXCHANGE } }),
);
const loadSources = rowLoader('retest source', (prisma, where) =>
  prisma.retest.findMany({ where, select: { id: true, source: true } }),
);

export async function requireRetest(context: Context, id: string): Promise<Retest> {
  const retest = await loadRetests(context, id);
  if (!retest) throw notFound('retest');
  return retest;
}

async function loadRawText(
  context: Context,
  { id }: Retest,
  part: keyof typeof EXCHANGE,
): Promise<string | null> {
  const bytes = can(context.actor, 'readEvidence') ? (await loadExchanges(context, id))?.[part] : undefined;
  return bytes ? Buffer.from(bytes).toString() : null;
}

const StatusEnum = describedEnum<RetestStatus>('RetestStatus', 'How far a retest has got.', {
  QUEUED: 'It waits for a free slot.',
  RUNNING: 'It is under way.',
  FINISHED: 'It has its verdict.',
});

const RAW = 'Credentials are masked. Null for viewers, and where there was none.';

const EvidenceType = builder.objectRef<Retest>('RetestEvidence').implement({
  description: 'The exchange that matched, or else the last one.',
  fields: (t) => ({
    matchedAt: t.exposeString('matchedAt', { nullable: true, description: 'The URL or address asked.' }),
    ip: t.exposeString('ip', {
      nullable: true,
      description: 'The address that answered. Null through a proxy.',
    }),
    matcherName: t.exposeString('matcherName', {
      nullable: true,
      description: 'The matcher that hit, if named.',
    }),
    extractorName: t.exposeString('extractorName', {
      nullable: true,
      description: 'The extractor that hit, if named.',
    }),
    extractedResults: t.exposeStringList('extractedResults', {
      description: "What the template's extractors found.",
    }),
    request: t.string({
      nullable: true,
      description: `What was sent. ${RAW}`,
      resolve: (retest, _args, context) => loadRawText(context, retest, 'request'),
    }),
    response: t.string({
      nullable: true,
      description: `What came back. ${RAW}`,
      resolve: (retest, _args, context) => loadRawText(context, retest, 'response'),
    }),
    curlCommand: t.string({
      nullable: true,
      description: `A command that repeats it. ${RAW}`,
      resolve: (retest, _args, context) => loadRawText(context, retest, 'curlCommand'),
    }),
  }),
});

const RunTemplateType = builder.objectRef<TemplateContent>('RetestTemplate').implement({
  description: 'The very template that a retest was given. A field is null where it says nothing.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'For people.' }),
    severity: t.expose('severity', { type: SeverityEnum, nullable: true, description: 'Of what it finds.' }),
    tags: t.exposeStringList('tags', { description: 'In lower case.' }),
    cveIds: t.exposeStringList('cveIds', { description: 'In upper case.' }),
    encodedSource: t.string({
      description: 'Its YAML in base64.',
      resolve: ({ source }) => source.toString('base64'),
    }),
  }),
});
addDescriptionFields(RunTemplateType);

export const RetestType = builder.objectRef<Retest>('Retest');

RetestType.implement({
  description: 'One run of one template against one target.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    status: t.expose('status', { type: StatusEnum, description: 'How far it has got.' }),
    verdict: t.expose('verdict', {
      type: VerdictEnum,
      nullable: true,
      description: 'Null until it has finished.',
    }),
    reason: t.exposeString('reason', {
      nullable: true,
      description: 'Why, and what to do. Null for a match.',
    }),
    completed: t.field({
      authScopes: { permission: 'read' },
      type: RetestType,
      description: `This retest once it has finished. The answer waits for that, up to ${LIMITS.verdictWaitMs / 1000} seconds.`,
      async resolve(retest, _args, context) {
        if (retest.status === 'FINISHED') return retest;
        await awaitRetest(context.actor, retest.id);
        return requireRetest(context, retest.id);
      },
    }),
    finding: t.field({
      type: FindingType,
      nullable: true,
      description: 'As it stands now. Null for an ad-hoc retest.',
      resolve: ({ findingId }, _args, context) => loadFindings(context, findingId),
    }),
    isDecisive: t.exposeBoolean('isDecisive', {
      description: "Its template and target are the finding's own, so it moves the finding's status.",
    }),
    target: t.exposeString('target', { description: 'What it checks.' }),
    templateSlug: t.exposeString('templateSlug', { description: "The id in the template's YAML." }),
    templatePath: t.exposeString('templatePath', {
      nullable: true,
      description: "The template's file, if known.",
    }),
    templateUrl: t.exposeString('templateUrl', {
      nullable: true,
      description: 'Where the template is published, if known.',
    }),
    template: t.field({
      type: RunTemplateType,
      nullable: true,
      description: 'Null if none could be found or read.',
      async resolve({ id }, _args, context) {
        const source = (await loadSources(context, id))?.source;
        const reading = source ? readTemplate(Buffer.from(source)) : undefined;
        return reading?.kind === 'TEMPLATE' ? reading.content : null;
      },
    }),
    evidence: t.field({
      type: EvidenceType,
      nullable: true,
      description: 'Null if nothing was sent.',
      resolve: (retest) => (retest.matchedAt === null ? null : retest),
    }),
    tunnel: t.field({
      type: TunnelType,
      nullable: true,
      description: 'Null if it used none.',
      resolve: ({ tunnelId }, _args, context) => loadTunnels(context, tunnelId),
    }),
    requestCount: t.exposeInt('requestCount', {
      nullable: true,
      description: 'Requests attempted. Null until it has finished.',
    }),
    durationMs: t.exposeInt('durationMs', {
      nullable: true,
      description: 'How long it ran. Null until it has finished.',
    }),
    user: t.field({
      type: UserType,
      nullable: true,
      description: 'Who asked for it.',
      resolve: ({ userId }, _args, context) => loadUsers(context, userId),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was asked for.' }),
    finishedAt: t.expose('finishedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null until it has finished.',
    }),
  }),
});

export const retestConnection = defineConnection({
  name: 'Retest',
  node: RetestType,
  load: loadRetests,
  list: RETEST_LIST,
  filter: builder.inputRef<RetestFilter>('RetestFilter').implement({
    description: FILTER_RULES,
    fields: (t) => ({
      ids: t.idList({ description: 'Just these. An empty list matches nothing.' }),
      statuses: t.field({ type: [StatusEnum], description: 'Statuses.' }),
      verdicts: t.field({ type: [VerdictEnum], description: 'Verdicts.' }),
      isDecisive: t.boolean({ description: "It is a finding's own check." }),
      created: t.field({ type: TimeRangeInput, description: 'When it was asked for.' }),
    }),
  }),
  sortFields: { CREATED: 'When it was asked for.' },
});

retestConnection.addToQuery('retests', "The team's retests.");
retestConnection.addLookup('retest');
