import type { LeakStatus } from '../../db/generated/prisma/client.js';
import { allOf, sql, TEAM } from '../../db/sql.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { requireNarrowing } from '../filters/bulk-guard.js';
import type { BulkResult } from '../findings/triage.js';
import { leakConditions, type LeakFilter, withoutPasswords } from './leak-conditions.js';

export function setLeakStatus(actor: Actor, filter: LeakFilter, status: LeakStatus): Promise<BulkResult> {
  requireNarrowing(filter);
  const condition = allOf(leakConditions(filter));
  return actor.store.write(async (tx) => {
    const now = new Date();
    const [result = { matchedCount: 0, changedCount: 0 }] = await tx.query<BulkResult>(sql`
      WITH changed AS (
        UPDATE leak l SET status = ${status}, fixed_at = ${status === 'FIXED' ? now : null}, updated_at = ${now}
        WHERE l.team_id = ${TEAM} AND ${condition} AND l.status <> ${status} RETURNING 1)
      SELECT (SELECT count(*)::int FROM leak l WHERE l.team_id = ${TEAM} AND ${condition}) AS "matchedCount",
             (SELECT count(*)::int FROM changed) AS "changedCount"`);
    await recordAudit(actor, 'LEAKS_STATUS_SET', { filter: withoutPasswords(filter), status, ...result }, tx);
    return result;
  });
}

/** Returns how many there were. */
export function deleteLeaks(actor: Actor, filter: LeakFilter): Promise<number> {
  requireNarrowing(filter);
  const condition = allOf(leakConditions(filter));
  return actor.store.write(async (tx) => {
    const [{ count } = { count: 0 }] = await tx.query<{ count: number }>(sql`
      WITH gone AS (DELETE FROM leak l WHERE l.team_id = ${TEAM} AND ${condition} RETURNING 1)
      SELECT count(*)::int FROM gone`);
    await recordAudit(actor, 'LEAKS_DELETED', { filter: withoutPasswords(filter), count }, tx);
    return count;
  });
}
