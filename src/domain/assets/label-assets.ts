import { sql, TEAM } from '../../db/sql.js';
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
