import type { RetestStatus } from '../../db/generated/prisma/client.js';
import {
  findRetests,
  RETEST_LIST,
  type RetestRow,
  STANDING_SCAN_ID,
} from '../../domain/retests/retest-list.js';
import { awaitRetest, finishedRetestsStream, oneRetestStream } from '../../domain/retests/retest-streams.js';
import type { Control, ControlName } from '../../engine/check-types.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import { readTemplateInTurn, type TemplateContent } from '../../importers/templates/read-template.js';
import { notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { builder, optional } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum, SeverityEnum, VerdictEnum } from '../enums.js';
import { FindingType } from '../findings/finding.js';
import { loadLink } from '../links.js';
import { defineConnection } from '../lists/connections.js';
import { TimeRangeInput } from '../lists/inputs.js';
import { lookup, rootConnection } from '../lists/list-fields.js';
import { byId, loader, loaderOf, loadModel } from '../loaders.js';
import { EMPTY_FOR_VIEWERS, NULL_FOR_VIEWERS } from '../permissions.js';
import { subscribeTo } from '../subscriptions.js';
import { addDescriptionFields } from '../templates/description.js';

const EXCHANGE = { request: true, response: true, curlCommand: true } as const;

const loadExchange = loader(
  byId(({ prisma }, ids) =>
    prisma.retest.findMany({ where: { id: { in: ids } }, select: { id: true, ...EXCHANGE } }),
  ),
);
const loadSources = loader(
  byId(({ prisma }, ids) =>
    prisma.retest.findMany({ where: { id: { in: ids } }, select: { id: true, source: true } }),
  ),
);

export const RetestType = builder.loadableObjectRef('Retest', byId(findRetests));

export async function requireRetest(context: Context, id: string): Promise<RetestRow> {
  const retest = await loaderOf(RetestType)(context, id);
  if (!retest) throw notFound('retest');
  return retest;
}

async function loadRawText(
  context: Context,
  { id }: RetestRow,
  part: keyof typeof EXCHANGE,
): Promise<string | null> {
  const bytes = (await loadExchange(context, id))?.[part];
  return bytes ? Buffer.from(bytes).toString() : null;
}

const StatusEnum = describedEnum<RetestStatus>('RetestStatus', 'How far a retest has got.', {
  QUEUED: 'It waits for a free slot.',
  RUNNING: 'It is under way.',
  FINISHED: 'It has its verdict.',
});

const ControlNameEnum = describedEnum<ControlName>(
  'ControlName',
  'What must hold for a miss to prove a fix.',
  {
    CHECK_WORKS: "The template is the finding's own, and still matches its stored response.",
    SAME_QUESTION: 'The request, its headers and the address are those of the match.',
    APPLICATION_ANSWERED: 'The application answered, and not something in front of it.',
    REPEATS: 'It missed each time, on new connections and at each address.',
  },
);

const ControlOutcomeEnum = describedEnum<Control['outcome']>('ControlOutcome', 'What came of a control.', {
  HELD: 'It holds.',
  FAILED: 'It does not hold, so the miss proves nothing.',
  SKIPPED: 'There was nothing to weigh it by, or another had failed.',
});

const ControlType = builder.objectRef<Control>('Control').implement({
  description: 'One of the things that a miss is weighed by.',
  fields: (t) => ({
    name: t.expose('name', { type: ControlNameEnum, description: 'Which.' }),
    outcome: t.expose('outcome', { type: ControlOutcomeEnum, description: 'What came of it.' }),
    detail: t.exposeString('detail', { description: 'Why, and what to do if it failed.' }),
  }),
});

const RAW = 'Credentials are masked. Null for viewers, and where there was none.';

const EvidenceType = builder.objectRef<RetestRow>('RetestEvidence').implement({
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
      ...EMPTY_FOR_VIEWERS,
      description: "What the template's extractors found. Empty for viewers.",
    }),
    request: t.string({
      ...NULL_FOR_VIEWERS,
      description: `What was sent. ${RAW}`,
      resolve: (retest, _args, context) => loadRawText(context, retest, 'request'),
    }),
    response: t.string({
      ...NULL_FOR_VIEWERS,
      description: `What came back. ${RAW}`,
      resolve: (retest, _args, context) => loadRawText(context, retest, 'response'),
    }),
    curlCommand: t.string({
      ...NULL_FOR_VIEWERS,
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
    controls: t.field({
      type: [ControlType],
      description:
        'How its miss was weighed. Empty for a match, an unsupported template, and until it has finished.',
      resolve: ({ controls }) => (controls ?? []) as unknown as Control[],
    }),
    isAutomatic: t.exposeBoolean('isAutomatic', { description: 'Verification started it, and no person.' }),
    completed: t.field({
      authScopes: { permission: 'readOwned' },
      type: RetestType,
      description: `This retest once it has finished. The answer waits for that, up to ${LIMITS.verdictWaitMs / 1000} seconds.`,
      async resolve(retest, _args, context) {
        if (retest.status === 'FINISHED') return retest;
        await awaitRetest(context.unlimitedActor, retest.id);
        return requireRetest(context, retest.id);
      },
    }),
    finding: t.expose('findingId', {
      type: FindingType,
      nullable: true,
      description: 'As it stands now. Null for an ad-hoc retest.',
    }),
    isDecisive: t.exposeBoolean('isDecisive', {
      description: "Its template and target are the finding's own, so it moves the finding's status.",
    }),
    target: t.string({
      description: 'What it checks. Credentials are masked.',
      resolve: ({ target }) => maskUrls(target),
    }),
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
        const read = source ? await readTemplateInTurn(Buffer.from(source), context.actor.teamId) : undefined;
        return read?.kind === 'TEMPLATE' ? read.content : null;
      },
    }),
    evidence: t.field({
      type: EvidenceType,
      nullable: true,
      description: 'Null if nothing was sent.',
      resolve: (retest) => (retest.matchedAt === null ? null : retest),
    }),
    tunnel: t.field({
      type: 'Tunnel',
      nullable: true,
      description: 'Null if it used none.',
      resolve: ({ tunnelId }, _args, context, info) => loadModel('Tunnel', tunnelId, context, info),
    }),
    scan: t.field({
      type: 'Scan',
      ...optional(
        "The team's standing scan, which ad-hoc retests are filed under. Null for a finding's own check.",
      ),
      resolve: async (retest, _args, context, info) =>
        retest.isDecisive
          ? null
          : loadModel('Scan', await loadLink(context, STANDING_SCAN_ID, retest), context, info),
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
      type: 'User',
      nullable: true,
      description: 'Who asked for it.',
      resolve: ({ userId }, _args, context, info) => loadModel('User', userId, context, info),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was asked for.' }),
    finishedAt: t.expose('finishedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null until it has finished.',
    }),
  }),
});

defineConnection(RETEST_LIST, {
  node: RetestType,
  find: findRetests,
  filter: (t) => ({
    ids: t.idList({ description: 'Just these. An empty list matches nothing.' }),
    statuses: t.field({ type: [StatusEnum], description: 'Statuses.' }),
    verdicts: t.field({ type: [VerdictEnum], description: 'Verdicts.' }),
    isDecisive: t.boolean({ description: "It is a finding's own check." }),
    isAutomatic: t.boolean({ description: 'Verification started it.' }),
    created: t.field({ type: TimeRangeInput, description: 'When it was asked for.' }),
  }),
  sortFields: { CREATED: 'When it was asked for.' },
});

builder.queryFields((t) => ({
  retests: t.field(rootConnection(RETEST_LIST, "The team's retests.")),
  retest: t.field(lookup(RETEST_LIST)),
}));

builder.subscriptionFields((t) => ({
  retestCompleted: t.field({
    authScopes: { permission: 'readOwned' },
    type: RetestType,
    description: "Each of the team's retests as it finishes.",
    args: {
      id: t.arg.id({
        description: 'Just this one, at once if it has finished already. Then the subscription ends.',
      }),
    },
    async subscribe(_root, { id }, context) {
      if (typeof id !== 'string') return subscribeTo(context, finishedRetestsStream);
      await requireRetest(context, id);
      return subscribeTo(context, (actor) => oneRetestStream(actor, id));
    },
    resolve: (retest) => retest,
  }),
}));
