import type { LeakStatus } from '../../db/generated/prisma/client.js';
import { allOf, countRows, type Sql, sql, TEAM } from '../../db/sql.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional } from '../access/transaction.js';
import { type BulkResult, requireNarrowing } from '../filters/bulk-guard.js';
import { leakConditions, type LeakFilter, withoutPasswords } from './leak-conditions.js';

function leaksToChange(filter: LeakFilter): Sql {
  requireNarrowing(filter);
  return allOf([sql`l.team_id = ${TEAM}`, ...leakConditions(filter)]);
}

export const setLeakStatus = transactional(
  async (tx, filter: LeakFilter, status: LeakStatus): Promise<BulkResult> => {
    const isSelected = leaksToChange(filter);
    const matchedCount = await countRows(tx, sql`SELECT 1 FROM leak l WHERE ${isSelected}`);
    const changedCount = await countRows(
      tx,
      sql`
    UPDATE leak l SET status = ${status}, fixed_at = ${status === 'FIXED' ? tx.now : null}, updated_at = ${tx.now}
    WHERE ${isSelected} AND l.status <> ${status} RETURNING 1`,
    );
    await recordAudit(tx, 'LEAKS_STATUS_SET', {
      filter: withoutPasswords(filter),
      status,
      matchedCount,
      changedCount,
    });
    return { matchedCount, changedCount };
  },
);

/** Returns how many there were. */
export const deleteLeaks = transactional(async (tx, filter: LeakFilter): Promise<number> => {
  const count = await countRows(tx, sql`DELETE FROM leak l WHERE ${leaksToChange(filter)} RETURNING 1`);
  await recordAudit(tx, 'LEAKS_DELETED', { filter: withoutPasswords(filter), count });
  return count;
});
