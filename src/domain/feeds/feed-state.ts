import type { Feed, FeedKind } from '../../db/generated/prisma/client.js';
import { UNDATED } from '../../importers/feeds/feed-record.js';
import { groupBy } from '../../primitives/collections.js';
import type { Actor } from '../access/actor.js';
import type { Tx } from '../access/transaction.js';

/** Records that these feeds were loaded now, and how new their data is. */
export async function noteLoaded(tx: Tx, records: { feed: FeedKind; datedAt: string }[]): Promise<void> {
  for (const [kind, same] of groupBy(records, ({ feed }) => feed)) {
    const newest = same.reduce((latest, { datedAt }) => (datedAt > latest ? datedAt : latest), UNDATED);
    const { releasedAt } = await tx.prisma.feed.findUniqueOrThrow({ where: { kind } });
    const isNewer = newest > (releasedAt?.toISOString() ?? UNDATED);
    await tx.prisma.feed.update({
      where: { kind },
      data: { loadedAt: tx.now, releasedAt: isNewer ? newest : undefined },
    });
  }
}

/** Null until a catalogue has been loaded. */
export async function kevReleasedAt({ prisma }: Tx): Promise<Date | null> {
  return (await prisma.feed.findUniqueOrThrow({ where: { kind: 'KEV' } })).releasedAt;
}

export async function listFeeds({ store }: Actor): Promise<Feed[]> {
  const feeds = await store.prisma.feed.findMany({ orderBy: { kind: 'asc' } });
  // The library is also loaded by an import of its own, which knows nothing of feeds.
  const library = await store.prisma.template.findFirst({
    where: { teamId: null },
    orderBy: { updatedAt: 'desc' },
    select: { updatedAt: true },
  });
  return feeds.map((feed) =>
    feed.kind === 'TEMPLATES' ? { ...feed, loadedAt: library?.updatedAt ?? null } : feed,
  );
}
