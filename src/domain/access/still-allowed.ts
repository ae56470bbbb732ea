// For work that outlasts the request that began it.
import type { Role } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import { indexBy } from '../../primitives/collections.js';
import { GlacisError } from '../../primitives/errors.js';
import { gathering } from '../../primitives/gather.js';
import type { Actor } from './actor.js';

/** A member of the team, on whose behalf a job works. */
export function actorFor(store: TeamStore, teamId: string, userId: string): Actor {
  const key = { id: '', access: 'FULL', isPinned: true, expiresAt: null } as const;
  return { userId, teamId, role: 'MEMBER', isOperator: false, key, store };
}

const standingsOf = gathering(async (store: TeamStore, keyIds: string[]) => {
  const rows = await store.query<{ id: string; role: Role | null; isOperator: boolean }>(sql`
    SELECT k.id, m.role, u.is_operator AS "isOperator" FROM api_key k JOIN app_user u ON u.id = k.user_id
    LEFT JOIN membership m ON m.team_id = ${TEAM} AND m.user_id = u.id
    WHERE k.id = ANY(${keyIds}::text[]) AND k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > ${new Date()})`);
  return indexBy(rows, ({ id }) => id);
});

/** Throws unless the actor's key still works, and gives no less than it did. */
export async function requireStillAllowed({ store, key, role, isOperator }: Actor): Promise<void> {
  const current = (await standingsOf(store, key.id)).get(key.id);
  if (!current) throw new GlacisError('UNAUTHENTICATED', 'The API key has been revoked or has expired.');
  if (isOperator ? !current.isOperator : current.role !== role) {
    throw new GlacisError('FORBIDDEN', 'Your role in this team has changed. Subscribe again.');
  }
}
