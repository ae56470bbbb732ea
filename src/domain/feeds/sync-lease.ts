// One server syncs at a time. It holds a lease in the table, since the embedded database has only one
// session to hold a lock with, and since a lease ends by itself when its holder dies.
import type { Database } from '../../db/database.js';
import { inTransaction } from '../../db/pool.js';
import { newId } from '../../primitives/ids.js';
import type { JsonObject } from '../../primitives/text.js';
import { SYNCED_FEEDS, type SyncedFeed } from './sync-requests.js';

export interface Lease {
  kind: SyncedFeed;
  id: string;
  cursor: JsonObject | null;
}

export const RENEW_LEASE_EVERY_MS = 20_000;
const EXTEND_LEASE = `sync_lease_ends_at = now() + interval '2 minutes'`;
const END_LEASE = 'sync_id = NULL, sync_lease_ends_at = NULL';

/** Asks for those of these feeds that were last tried a day ago, or an hour ago in vain. */
export async function requestDueSyncs({ pool }: Database, kinds: SyncedFeed[]): Promise<void> {
  await pool.query(
    `UPDATE feed SET is_sync_wanted = TRUE
     WHERE kind = ANY($1::feed_kind[]) AND NOT is_sync_wanted AND coalesce(sync_started_at, '-infinity')
       < now() - CASE WHEN last_error IS NULL THEN interval '24 hours' ELSE interval '1 hour' END`,
    [kinds],
  );
}

/** The next feed that is wanted, unless some server is syncing. */
export function takeLease({ pool }: Database): Promise<Lease | undefined> {
  return inTransaction(pool, async (client) => {
    await client.query(`SELECT pg_advisory_xact_lock(hashtextextended('feed sync', 0))`);
    const { rows } = await client.query<Lease>(
      `UPDATE feed SET sync_id = $1, sync_started_at = now(), sync_message = NULL, ${EXTEND_LEASE}
       WHERE kind = (SELECT kind FROM feed WHERE is_sync_wanted ORDER BY array_position($2::feed_kind[], kind) LIMIT 1)
         AND NOT EXISTS (SELECT 1 FROM feed WHERE sync_lease_ends_at > now())
       RETURNING kind, sync_id AS id, sync_cursor AS cursor`,
      [newId(), SYNCED_FEEDS],
    );
    return rows[0];
  });
}

/** False if the lease has passed to another server. */
export async function renewLease(
  { pool }: Database,
  { id }: Lease,
  progress: { cursor?: JsonObject; message?: string } = {},
): Promise<boolean> {
  const { rowCount } = await pool.query(
    `UPDATE feed SET ${EXTEND_LEASE}, sync_cursor = coalesce($2, sync_cursor), sync_message = coalesce($3, sync_message)
     WHERE sync_id = $1`,
    [id, progress.cursor, progress.message],
  );
  return rowCount === 1;
}

export async function finishSync(
  { pool }: Database,
  { id }: Lease,
  { message, error, isSynced }: { message?: string; error?: string; isSynced: boolean },
): Promise<void> {
  await pool.query(
    `UPDATE feed SET ${END_LEASE}, is_sync_wanted = FALSE, sync_message = $2, last_error = $3,
       synced_at = CASE WHEN $4 THEN now() ELSE synced_at END
     WHERE sync_id = $1`,
    [id, message, error, isSynced],
  );
}

/** Leaves the sync wanted, for the next server that looks. Without a lease, ends whichever there is. */
export async function giveUpLease({ pool }: Database, lease?: Lease): Promise<void> {
  await pool.query(`UPDATE feed SET ${END_LEASE} WHERE sync_id = coalesce($1, sync_id)`, [lease?.id]);
}
