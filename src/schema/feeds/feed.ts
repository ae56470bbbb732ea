import type { Feed, FeedKind } from '../../db/generated/prisma/client.js';
import { listFeeds } from '../../domain/feeds/feed-state.js';
import { importFeed } from '../../domain/feeds/import-feed.js';
import { requestSync } from '../../domain/feeds/sync-requests.js';
import { daysSince } from '../../primitives/time.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { ImportPayload } from '../imports/mutations.js';
import { attempt, payloadType } from '../payloads.js';
import { ENCODING_ARGUMENT } from '../scalars.js';

const FeedKindEnum = describedEnum<FeedKind>('FeedKind', 'A source of knowledge that all teams share.', {
  NVD: "NIST's National Vulnerability Database.",
  CVE_LIST: "The CVE Program's records, in CVE JSON 5.",
  KEV: "CISA's catalogue of known exploited vulnerabilities.",
  EPSS: "FIRST's exploit prediction scores.",
  SUPPLEMENT: "The operator's own records, for what no public feed has.",
  TEMPLATES: 'The public template library.',
});

const FeedType = builder.prismaObject('Feed', {
  description: 'How current one source of knowledge is.',
  fields: (t) => ({
    id: t.exposeID('kind', { description: 'The same as its kind.' }),
    kind: t.expose('kind', { type: FeedKindEnum, description: 'Which it is.' }),
    releasedAt: t.expose('releasedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'The date of its newest data. Null if none that was loaded has a date.',
    }),
    loadedAt: t.expose('loadedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When an import or a sync last brought data. Null if none has.',
    }),
    ageInDays: t.int({
      nullable: true,
      description: 'Whole days since `releasedAt`, or else `loadedAt`. Null if it was never loaded.',
      resolve: ({ releasedAt, loadedAt }) => daysSince(releasedAt ?? loadedAt),
    }),
    syncedAt: t.expose('syncedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When a sync last succeeded.',
    }),
    isSyncing: t.exposeBoolean('isSyncWanted', {
      description: 'Whether a sync is running or waiting its turn.',
    }),
    syncMessage: t.exposeString('syncMessage', {
      nullable: true,
      description: 'How far the running sync has got, or what the last one did.',
    }),
    lastError: t.exposeString('lastError', {
      nullable: true,
      description: 'Why the last sync failed. Null if it did not.',
    }),
  }),
});

const FeedsSyncPayload = payloadType<{ feeds: Feed[] }>('FeedsSyncPayload', 'What will be synced.', (t) => ({
  feeds: t.field({
    type: [FeedType],
    nullable: true,
    description: 'Those feeds.',
    resolve: ({ feeds }) => feeds,
  }),
}));

builder.queryField('feeds', (t) =>
  t.field({
    authScopes: { permission: 'read' },
    type: [FeedType],
    description: 'Every feed, loaded or not.',
    resolve: (_root, _args, { actor }) => listFeeds(actor),
  }),
);

builder.mutationFields((t) => ({
  feedImport: t.field({
    authScopes: { permission: 'operate' },
    type: ImportPayload,
    description:
      'Loads vulnerability knowledge for all teams. Safe to repeat, and in any order. For operators.',
    args: {
      content: t.arg({
        type: 'ImportContent',
        required: true,
        description: 'NVD 2.0, CVE JSON 5, CISA KEV, EPSS, or vulnerability records as JSON Lines.',
      }),
      encoding: t.arg.string(ENCODING_ARGUMENT),
      filename: t.arg.string({ description: 'It dates an EPSS file that has no date within it.' }),
    },
    resolve: (_root, request, { actor }) => attempt(async () => ({ id: await importFeed(actor, request) })),
  }),
  feedsSync: t.field({
    authScopes: { permission: 'operate' },
    type: FeedsSyncPayload,
    description:
      'Has the server fetch what has changed. It answers at once: follow `Feed.isSyncing`. For operators.',
    args: { kinds: t.arg({ type: [FeedKindEnum], description: 'All that have an address, by default.' }) },
    resolve: (_root, { kinds }, { actor }) =>
      attempt(async () => {
        const wanted = await requestSync(actor, kinds);
        return { feeds: (await listFeeds(actor)).filter(({ kind }) => wanted.includes(kind)) };
      }),
  }),
}));
