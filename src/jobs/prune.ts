// Deletes what has outlived its lifetime, except what a status or a report rests on.
import type { Database } from '../db/database.js';
import { countRows, raw, type Sql, sql, TEAM } from '../db/sql.js';
import type { TeamStore } from '../db/team-store.js';
import { storeSummary } from '../domain/scans/run-summaries.js';
import { DAY_MS } from '../primitives/time.js';

/** In days. What has none is kept for ever. */
export type Lifetimes = Partial<Record<keyof typeof RULES, number>>;

/** The team's other writes get their turn between two batches. */
const BATCH_SIZE = 2000;

/** Deletes the rows, known as `old`, that meet the condition. */
async function deleteWhere(store: TeamStore, table: string, condition: Sql): Promise<void> {
  const batch = sql`DELETE FROM ${raw(table)} WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM ${raw(table)} old WHERE old.team_id = ${TEAM} AND ${condition} LIMIT ${BATCH_SIZE})) RETURNING 1`;
  while ((await store.write((tx) => countRows(tx, batch))) === BATCH_SIZE);
}

function pruneDeliveries(store: TeamStore, cutoff: Date): Promise<void> {
  return deleteWhere(
    store,
    'webhook_delivery',
    sql`old.status IN ('DELIVERED', 'FAILED') AND old.created_at < ${cutoff}`,
  );
}

/** A finding keeps its latest retest of each verdict, and each that a history names. */
function pruneRetests(store: TeamStore, cutoff: Date): Promise<void> {
  return deleteWhere(
    store,
    'retest',
    sql`old.finished_at < ${cutoff}
      AND NOT EXISTS (SELECT FROM finding_change c WHERE c.team_id = ${TEAM} AND c.retest_id = old.id)
      AND (old.finding_id IS NULL OR EXISTS (
        SELECT FROM retest later WHERE later.team_id = ${TEAM} AND later.finding_id = old.finding_id
          AND later.is_decisive = old.is_decisive AND later.verdict = old.verdict
          AND later.finished_at > old.finished_at AND later.created_at >= old.created_at))`,
  );
}

/** A schedule runs again what its scan matched, and a series rests on its latest run. */
const IS_IN_USE = sql`s.status = 'RUNNING' OR s.is_standing
  OR EXISTS (SELECT FROM schedule WHERE team_id = ${TEAM} AND scan_id = s.id)
  OR EXISTS (SELECT FROM series WHERE team_id = ${TEAM} AND latest_run_id = s.id)`;

/** A finding keeps the scan that matched it last, its latest miss of each verdict, and the miss that fixed it. */
async function pruneScanLinks(store: TeamStore, cutoff: Date): Promise<void> {
  const oldScans = sql`SELECT s.id FROM scan s WHERE s.team_id = ${TEAM} AND s.updated_at < ${cutoff} AND NOT (${IS_IN_USE})`;
  for (const { id } of await store.query<{ id: string }>(sql`${oldScans} ORDER BY s.created_at`)) {
    // An upload may have added to it since.
    const isStillOld = sql`EXISTS (${oldScans} AND s.id = ${id})`;
    await store.write(async (tx) => {
      await storeSummary(tx, id);
      await tx.query(
        sql`UPDATE run_summary SET is_final = TRUE WHERE team_id = ${TEAM} AND run_id = ${id} AND NOT is_final AND ${isStillOld}`,
      );
    });
    await deleteWhere(
      store,
      'scan_match',
      sql`old.scan_id = ${id} AND ${isStillOld} AND EXISTS (
        SELECT FROM scan_match later WHERE later.team_id = ${TEAM} AND later.finding_id = old.finding_id
          AND (later.seen_at, later.scan_id) > (old.seen_at, old.scan_id))`,
    );
    await deleteWhere(
      store,
      'scan_miss',
      sql`old.scan_id = ${id} AND ${isStillOld}
        AND NOT EXISTS (SELECT FROM finding f WHERE f.team_id = ${TEAM} AND f.id = old.finding_id AND f.fixed_by_scan_id = old.scan_id)
        AND EXISTS (
          SELECT FROM scan_miss later WHERE later.team_id = ${TEAM} AND later.finding_id = old.finding_id
            AND later.verdict = old.verdict AND later.checked_at > old.checked_at)`,
    );
  }
}

const RULES = { deliveries: pruneDeliveries, retests: pruneRetests, scanLinks: pruneScanLinks };

/** A day that has passed, or a host that is gone, would otherwise keep its rows for ever. */
async function pruneTallies(store: TeamStore): Promise<void> {
  for (const table of ['day_tally', 'endpoint_tally', 'owner_definition_tally'])
    await deleteWhere(store, table, sql`old.count = 0`);
}

export async function prune(database: Database, lifetimes: Lifetimes, signal: AbortSignal): Promise<void> {
  for (const { id } of await database.prisma.team.findMany({ select: { id: true } })) {
    const store = database.storeOf(id);
    // A server that is stopping waits for one batch at most.
    const write: TeamStore['write'] = (work) =>
      signal.aborted ? Promise.reject(signal.reason) : store.write(work);
    for (const [kind, rule] of Object.entries(RULES)) {
      const days = lifetimes[kind as keyof Lifetimes];
      if (days !== undefined) await rule({ ...store, write }, new Date(Date.now() - days * DAY_MS));
    }
    await pruneTallies({ ...store, write });
  }
}
