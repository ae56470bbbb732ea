import { publish } from '../../db/events.js';
import { raw, sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamTransaction } from '../../db/team-store.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { distinct, requireText } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { shelterAssets } from '../assets/enumeration-members.js';
import { ENUMERATION, type RunKind, SCAN } from '../imports/runs.js';

export async function renameRun(
  { store }: Actor,
  { table }: RunKind,
  id: string,
  name: string,
): Promise<void> {
  const renamed = await store.query(sql`
    UPDATE ${raw(table)} SET name = ${requireText(name, 'name')}, updated_at = ${new Date()}
    WHERE team_id = ${TEAM} AND id = ${id} RETURNING id`);
  if (renamed.length === 0) throw notFound(table);
}

/** All of them or none. Their receipts stay, since findings' histories point at those. */
async function deleteRuns(
  actor: Actor,
  tx: TeamTransaction,
  { table }: RunKind,
  ids: string[],
): Promise<void> {
  const column = raw(`${table}_id`);
  await tx.query(
    sql`UPDATE import_receipt SET ${column} = NULL WHERE team_id = ${TEAM} AND ${column} = ANY(${ids}::text[])`,
  );
  const deleted = await tx.query(
    sql`DELETE FROM ${raw(table)} WHERE team_id = ${TEAM} AND id = ANY(${ids}::text[]) RETURNING id`,
  );
  if (deleted.length < ids.length) throw notFound(table);
  await recordAudit(
    { ...tx, actor, now: new Date() },
    table === 'scan' ? 'SCANS_DELETED' : 'ENUMERATIONS_DELETED',
    { ids },
  );
  // An execution under way hears this, finds itself gone, and stops.
  for (const id of ids) await publish(tx, 'scan', id);
}

/** Findings are only unlinked. Returns how many scans there were. */
export async function deleteScans(actor: Actor, scanIds: readonly string[]): Promise<number> {
  const ids = distinct(scanIds);
  if (ids.length === 0) throw invalidInput('Give at least one scan id.', 'ids');
  await actor.store.write((tx) => deleteRuns(actor, tx, SCAN, ids));
  return ids.length;
}

/** Takes out of an enumeration the links `e` that meet a condition. The assets themselves stay. */
export async function unlinkAssets(
  tx: TeamTransaction,
  enumerationId: string,
  condition: Sql,
): Promise<void> {
  const unlinked = await tx.query<{ id: string }>(sql`
    DELETE FROM enumeration_asset e WHERE e.team_id = ${TEAM} AND e.enumeration_id = ${enumerationId} AND ${condition}
    RETURNING e.asset_id AS id`);
  await shelterAssets(
    tx,
    unlinked.map(({ id }) => id),
  );
}

export async function refuseStandingEnumeration({ store }: Actor, id: string): Promise<void> {
  if ((await store.prisma.enumeration.count({ where: { id, isStanding: true } })) > 0) {
    throw new GlacisError(
      'CONFLICT',
      'Glacis keeps this enumeration itself, for the assets that only findings name.',
    );
  }
}

export async function deleteEnumeration(actor: Actor, id: string): Promise<void> {
  await refuseStandingEnumeration(actor, id);
  await actor.store.write(async (tx) => {
    await unlinkAssets(tx, id, sql`TRUE`);
    await deleteRuns(actor, tx, ENUMERATION, [id]);
  });
}
