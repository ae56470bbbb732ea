import { allOf, sql, TEAM } from '../../db/sql.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { requireNarrowing } from '../filters/bulk-guard.js';
import { assetConditions, type AssetFilter } from '../filters/linked-filters.js';
import { evaluate } from '../lists/pages.js';

/** Findings are tied to an asset by host and port alone, so they stay. Returns how many assets there were. */
export async function deleteAssets(actor: Actor, filter: AssetFilter, isDryRun: boolean): Promise<number> {
  const selected = sql`FROM asset a WHERE a.team_id = ${TEAM} AND ${allOf(assetConditions(filter))}`;
  requireNarrowing(filter);
  if (isDryRun) return (await evaluate<number>(actor.store, sql`(SELECT count(*)::int ${selected})`)) ?? 0;
  return actor.store.write(async (tx) => {
    const [{ count } = { count: 0 }] = await tx.query<{ count: number }>(
      sql`WITH deleted AS (DELETE ${selected} RETURNING 1) SELECT count(*)::int FROM deleted`,
    );
    await recordAudit(actor, 'ASSETS_DELETED', { filter, count }, tx);
    return count;
  });
}
