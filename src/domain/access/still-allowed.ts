import { batched } from '../../db/batching.js';
import type { TeamStore } from '../../db/team-store.js';
import { indexBy } from '../../primitives/collections.js';
import { GlacisError } from '../../primitives/errors.js';
import { distinct } from '../../primitives/text.js';
import type { Actor } from './actor.js';

const workingKeys = batched(async ({ prisma, teamId }: TeamStore, ids: string[]) => {
  const keys = await prisma.apiKey.findMany({
    where: {
      id: { in: distinct(ids) },
      revokedAt: null,
      OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }],
    },
    select: {
      id: true,
      user: { select: { isOperator: true, memberships: { where: { teamId }, select: { role: true } } } },
    },
  });
  return indexBy(keys, ({ id }) => id);
});

/** For work that outlasts its request. Throws unless the actor's key still works, and gives no less than it did. */
export async function requireStillAllowed({
  store,
  credential: { id },
  role,
  isOperator,
}: Actor): Promise<void> {
  if (id === null) return;
  const user = (await workingKeys(store, id)).get(id)?.user;
  if (!user) throw new GlacisError('UNAUTHENTICATED', 'The API key has been revoked or has expired.');
  if (isOperator ? !user.isOperator : user.memberships[0]?.role !== role) {
    throw new GlacisError('FORBIDDEN', 'Your role in this team has changed. Subscribe again.');
  }
}
