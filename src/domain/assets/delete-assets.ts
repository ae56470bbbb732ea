import { countRows, sql } from '../../db/sql.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional } from '../access/transaction.js';
import { assetsToChange } from '../filters/bulk-guard.js';
import type { AssetFilter } from '../filters/linked-filters.js';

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
