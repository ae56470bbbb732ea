import { recordset } from '../../db/bulk-rows.js';
import type { Feed, FeedKind } from '../../db/generated/prisma/client.js';
import { SHARED } from '../../db/shared-tables.js';
import { sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { UNDATED } from '../../importers/feeds/feed-record.js';
import { groupBy } from '../../primitives/collections.js';
import type { Actor } from '../access/actor.js';

/** Records that these feeds were loaded now, and how new their data is. */
export async function noteLoaded(tx: TeamSql, records: { feed: FeedKind; datedAt: string }[]): Promise<void> {
  if (records.length === 0) return;
  const rows = [...groupBy(records, ({ feed }) => feed)].map(([kind, same]) => ({
    kind,
    datedAt: same.reduce((newest, { datedAt }) => (datedAt > newest ? datedAt : newest), UNDATED),
  }));
  await tx.query(sql`
    UPDATE feed SET loaded_at = now(), released_at = greatest(released_at, nullif(r."datedAt", ${UNDATED}::timestamptz))
    FROM ${recordset({ kind: 'feed_kind', datedAt: 'timestamptz' }, rows)} WHERE feed.kind = r.kind AND ${SHARED}`);
}

/** Null until a catalogue has been loaded. */
export async function kevReleasedAt(tx: TeamSql): Promise<Date | null> {
  const [feed] = await tx.query<{ releasedAt: Date | null }>(
    sql`SELECT released_at AS "releasedAt" FROM feed WHERE kind = 'KEV' AND ${SHARED}`,
  );
  return feed?.releasedAt ?? null;
}

export async function listFeeds({ store }: Actor): Promise<Feed[]> {
  const feeds = await store.prisma.feed.findMany({ orderBy: { kind: 'asc' } });
  // The library is also loaded by an import of its own, which knows nothing of feeds.
  const [library] = await store.query<{ changedAt: Date | null }>(
    sql`SELECT max(updated_at) AS "changedAt" FROM template WHERE team_id IS NULL AND ${SHARED}`,
  );
  return feeds.map((feed) =>
    feed.kind === 'TEMPLATES' ? { ...feed, loadedAt: library?.changedAt ?? null } : feed,
  );
}
