import type { Database } from '../../db/database.js';
import { type Actor, systemActor } from '../access/actor.js';

/** A sync acts as the first operator, and its receipts go to that operator's default team. */
export async function firstOperator(database: Database): Promise<Actor> {
  const { prisma } = database;
  const { memberships } = await prisma.user.findFirstOrThrow({
    where: { isOperator: true },
    orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
    include: { memberships: { orderBy: { createdAt: 'asc' }, take: 1 } },
  });
  const teamId =
    memberships[0]?.teamId ?? (await prisma.team.findFirstOrThrow({ orderBy: { createdAt: 'asc' } })).id;
  return systemActor(database.storeOf(teamId));
}
