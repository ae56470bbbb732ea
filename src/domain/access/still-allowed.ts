import { batched } from '../../db/batching.js';
import type { Role } from '../../db/generated/prisma/client.js';
import { prepared, sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { indexBy } from '../../primitives/collections.js';
import { GlacisError } from '../../primitives/errors.js';
import { distinct } from '../../primitives/text.js';
import { hasRank, type Identity } from './actor.js';

interface Holder {
  id: string;
  isOperator: boolean;
  role: Role | null;
  ownerIds: string[] | null;
}

export const SESSION_ENDED = 'Your session has ended. Sign in again.';

/** The ids are of keys and of sessions. */
const holdersOfWorkingCredentials = batched(async (db: TeamDb, ids: string[]) => {
  const [wanted, now] = [distinct(ids), new Date()];
  const holders = await db.query<Holder>(
    prepared(sql`
    SELECT c.id, u.is_operator AS "isOperator", m.role, CASE WHEN m.is_confined THEN m.owner_ids END AS "ownerIds"
    FROM (
      SELECT id, id AS key_id, user_id FROM api_key WHERE id = ANY(${wanted}::text[])
      UNION ALL SELECT id, key_id, user_id FROM session WHERE id = ANY(${wanted}::text[]) AND expires_at > ${now}
    ) c JOIN app_user u ON u.id = c.user_id LEFT JOIN api_key k ON k.id = c.key_id
    LEFT JOIN membership m ON m.team_id = ${TEAM} AND m.user_id = u.id
    WHERE k.revoked_at IS NULL AND coalesce(k.expires_at > ${now}, TRUE)`),
  );
  return indexBy(holders, ({ id }) => id);
});

/** For work that goes on after its key or session was checked. Throws unless that still works, and gives no less than it did. */
export async function requireStillAllowed(
  db: TeamDb,
  { credential: { kind, id }, role, ownerIds, isOperator }: Identity,
): Promise<void> {
  if (kind === 'SYSTEM' || id === null) return;
  const holder = (await holdersOfWorkingCredentials(db, id)).get(id);
  if (!holder)
    throw new GlacisError(
      'UNAUTHENTICATED',
      kind === 'SESSION' ? SESSION_ENDED : 'The API key has been revoked or has expired.',
    );
  if (isOperator ? !holder.isOperator : !holder.role || !hasRank(holder.role, role))
    throw new GlacisError('FORBIDDEN', 'Your role in this team has changed meanwhile.');
  const { ownerIds: allowed } = holder;
  if (!isOperator && allowed && !ownerIds?.every((ownerId) => allowed.includes(ownerId)))
    throw new GlacisError('FORBIDDEN', 'The owners that you are confined to have changed meanwhile.');
}
