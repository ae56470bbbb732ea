// A definition outlasts its last finding for a while: a request that has just read that finding still needs it.
import type { Database } from '../../db/database.js';
import { sql, TEAM } from '../../db/sql.js';
import type { Tx } from '../access/transaction.js';

const KEEP_UNUSED_MS = 10 * 60_000;

/** Which source runs for what an upload-only key sent depends on the template's earlier versions, so those stay. */
export async function markUnusedDefinitions(tx: Tx): Promise<void> {
  await tx.query(sql`
    WITH used AS (SELECT d.id, d.slug, d.is_from_upload_key FROM definition d WHERE d.team_id = ${TEAM} AND EXISTS (
      SELECT FROM finding f WHERE f.team_id = d.team_id AND f.definition_id = d.id))
    UPDATE definition SET unused_since = ${tx.now} WHERE team_id = ${TEAM} AND id NOT IN (SELECT id FROM used)
      AND lower(slug) NOT IN (SELECT lower(slug) FROM used WHERE is_from_upload_key)`);
}

export async function deleteUnusedDefinitions(database: Database): Promise<void> {
  const where = { unusedSince: { lt: new Date(Date.now() - KEEP_UNUSED_MS) } };
  for (const { teamId } of await database.prisma.definition.groupBy({ by: ['teamId'], where })) {
    await database.storeOf(teamId).write(async ({ prisma }) => {
      await prisma.definition.deleteMany({ where: { ...where, findings: { none: {} } } });
      await prisma.definition.updateMany({ where, data: { unusedSince: null } });
    });
  }
}
