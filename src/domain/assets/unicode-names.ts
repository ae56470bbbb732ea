import { updateRows } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import type { Endpoint } from '../../primitives/hosts.js';
import type { Tx } from '../access/transaction.js';
import { unicodeNameOf } from './asset-state.js';

/** For the assets that were stored without one. */
export async function addUnicodeNames(tx: Tx): Promise<void> {
  const assets = await tx.query<Endpoint & { id: string }>(sql`
    SELECT id, host, port FROM asset WHERE team_id = ${TEAM} AND host LIKE '%xn--%' AND unicode_name IS NULL`);
  const rows = assets.map((asset) => ({ id: asset.id, unicodeName: unicodeNameOf(asset) }));
  await updateRows(tx, 'Asset', rows);
}
