import type { Database } from '../../db/database.js';
import type { FeedKind, Prisma } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import { invalidInput } from '../../primitives/errors.js';
import { DAY_MS } from '../../primitives/time.js';
import { systemActor } from '../access/actor.js';
import { transactional } from '../access/transaction.js';

/** The small and urgent ones come first. */
export const SYNCED_FEEDS = ['KEV', 'EPSS', 'TEMPLATES', 'NVD', 'CVE_LIST'] as const;
export type SyncedFeed = (typeof SYNCED_FEEDS)[number];

/** Returns the feeds that will be synced: all that have an address, if none is named. Their receipts go to the actor's team. */
export const requestSync = transactional(
  async (tx, wanted: FeedKind[] | null | undefined): Promise<FeedKind[]> => {
    if (wanted?.includes('SUPPLEMENT')) {
      throw invalidInput(
        'A supplement has no address to sync from. Load it with `glacis import feed`.',
        'kinds',
      );
    }
    const kinds = SYNCED_FEEDS.filter((kind) => !wanted?.length || wanted.includes(kind));
    await tx.prisma.feed.updateMany({ where: { kind: { in: kinds } }, data: { isSyncWanted: true } });
    for (const kind of kinds)
      await enqueue(tx, 'feed-sync', [kind], {
        priority: SYNCED_FEEDS.indexOf(kind),
        isUnique: true,
        isSerial: true,
      });
    return kinds;
  },
);

/** Asks for those of these feeds that were last tried a day ago, or an hour ago in vain. It acts in the earliest team. */
export async function requestDueSyncs(database: Database, kinds: SyncedFeed[]): Promise<void> {
  const feeds = await database.prisma.feed.findMany({ where: { kind: { in: kinds }, isSyncWanted: false } });
  const due = feeds.filter(
    ({ syncStartedAt, lastError }) =>
      Date.now() - (syncStartedAt?.getTime() ?? 0) > (lastError ? DAY_MS / 24 : DAY_MS),
  );
  const team = await database.prisma.team.findFirst({ orderBy: { createdAt: 'asc' } });
  if (team && due.length > 0)
    await requestSync(
      systemActor(database.storeOf(team.id)),
      due.map(({ kind }) => kind),
    );
}

export const setSyncState = transactional(
  async ({ prisma }, kind: SyncedFeed, data: Prisma.FeedUpdateInput): Promise<void> => {
    await prisma.feed.update({ where: { kind }, data });
  },
);
