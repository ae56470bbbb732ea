import { allOf, sql, TEAM } from '../../db/sql.js';
import type { Actor } from '../access/actor.js';
import { requireNarrowing } from '../filters/bulk-guard.js';
import { assetConditions, type AssetFilter } from '../filters/linked-filters.js';
import type { BulkResult } from '../findings/triage.js';
import { changedLabels, type LabelChange } from '../lists/labels.js';

export async function labelAssets(
  { store }: Actor,
  filter: AssetFilter,
  change: LabelChange,
): Promise<BulkResult> {
  requireNarrowing(filter);
  const statement = sql`
    WITH matched AS MATERIALIZED (
      SELECT a.id, ${changedLabels(sql`a.labels`, change)} AS labels
      FROM asset a WHERE a.team_id = ${TEAM} AND ${allOf(assetConditions(filter))}
    ), changed AS (
      UPDATE asset a SET labels = m.labels, updated_at = ${new Date()}
      FROM matched m WHERE a.team_id = ${TEAM} AND a.id = m.id AND a.labels <> m.labels RETURNING 1
    )
    SELECT (SELECT count(*)::int FROM matched) AS "matchedCount", (SELECT count(*)::int FROM changed) AS "changedCount"`;
  const [result] = await store.write((tx) => tx.query<BulkResult>(statement));
  return result ?? { matchedCount: 0, changedCount: 0 };
}
