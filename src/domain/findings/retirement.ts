// Retiring an asset closes its findings, and a new sighting of it undoes that.
import { insertRows, updateRows } from '../../db/bulk-rows.js';
import { allOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional, type Tx } from '../access/transaction.js';
import type { AssetRow } from '../assets/asset-state.js';
import { assetsToChange, type BulkResult } from '../filters/bulk-guard.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import type { AssetFilter } from '../filters/linked-filters.js';
import type { Counts } from '../imports/counts.js';
import type { Folded } from '../imports/fold.js';
import { editFindings, type Reasoned } from './edit-findings.js';
import { fixedAs, withoutFix } from './status-rules.js';

const ofAssets = (ids: string[]): Sql => sql`f.team_id = ${TEAM} AND (f.host, f.port) IN (
  SELECT host, port FROM asset WHERE team_id = ${TEAM} AND id = ANY(${ids}::text[]))`;

/** The counts are of assets. */
export const retireAssets = transactional(
  async (tx, filter: AssetFilter, { reason }: Reasoned): Promise<BulkResult> => {
    const matched = await tx.query<{ id: string; retiredAt: Date | null }>(
      sql`SELECT a.id, a.retired_at AS "retiredAt" FROM asset a WHERE ${await assetsToChange(tx, filter)}`,
    );
    const changed = matched.filter(({ retiredAt }) => !retiredAt);
    await updateRows(
      tx,
      'Asset',
      changed.map(({ id }) => ({ id, retiredAt: tx.now, updatedAt: tx.now })),
    );
    await insertRows(
      tx,
      'AssetChange',
      changed.map(({ id }) => ({
        assetId: id,
        kind: 'RETIRED' as const,
        tool: 'glacis',
        newValue: tx.now.toISOString(),
        createdAt: tx.now,
      })),
    );
    const { changedCount: findingCount } = await editFindings(
      tx,
      allOf([ofAssets(matched.map(({ id }) => id)), IS_LIVE]),
      { reason: reason?.trim() || 'Its asset was retired.' },
      (findings) =>
        findings.map((before) => ({ before, after: { ...before, ...fixedAs('RETIRED', before, tx.now) } })),
    );
    await recordAudit(tx, 'ASSETS_RETIRED', { filter, count: changed.length, findingCount });
    return { matchedCount: matched.length, changedCount: changed.length };
  },
);

/** Takes what `recordSightings` gave. */
export async function undoRetirements(
  tx: Tx,
  assets: readonly Folded<AssetRow, unknown>[],
  receiptId?: string,
): Promise<Partial<Counts>> {
  const ids = assets
    .filter(({ stored, row }) => stored?.retiredAt && !row.retiredAt)
    .map(({ row }) => row.id);
  if (ids.length === 0) return {};
  const { changedCount } = await editFindings(
    tx,
    sql`${ofAssets(ids)} AND f.resolution = 'RETIRED'`,
    { reason: 'Its asset was seen again after it had been retired.' },
    (findings) => findings.map((before) => ({ before, after: { ...before, ...withoutFix(before) } })),
    receiptId,
  );
  return { reopened: changedCount };
}
