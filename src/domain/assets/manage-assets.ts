import { countRows, sql, TEAM } from '../../db/sql.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional } from '../access/transaction.js';
import { assetsToChange, type BulkResult } from '../filters/bulk-guard.js';
import type { AssetFilter } from '../filters/linked-filters.js';
import { changedLabels, type LabelChange } from '../lists/labels.js';

export const labelAssets = transactional(
  async (tx, filter: AssetFilter, change: LabelChange): Promise<BulkResult> => {
    const [result] = await tx.query<BulkResult>(sql`
    WITH matched AS MATERIALIZED (
      SELECT a.id, ${changedLabels(sql`a.labels`, change)} AS labels FROM asset a WHERE ${await assetsToChange(tx, filter)}
    ), changed AS (
      UPDATE asset a SET labels = m.labels, updated_at = ${tx.now}
      FROM matched m WHERE a.team_id = ${TEAM} AND a.id = m.id AND a.labels <> m.labels RETURNING 1
    )
    SELECT (SELECT count(*)::int FROM matched) AS "matchedCount", (SELECT count(*)::int FROM changed) AS "changedCount"`);
    return result ?? { matchedCount: 0, changedCount: 0 };
  },
);

/** Findings are tied to an asset by host and port alone, so they stay. Returns how many assets there were. */
export const deleteAssets = transactional(
  async (tx, filter: AssetFilter, isDryRun: boolean): Promise<number> => {
    const selected = sql`FROM asset a WHERE ${await assetsToChange(tx, filter)}`;
    if (isDryRun) return countRows(tx, sql`SELECT 1 ${selected}`);
    const count = await countRows(tx, sql`DELETE ${selected} RETURNING 1`);
    await recordAudit(tx, 'ASSETS_DELETED', { filter, count });
    return count;
  },
);
