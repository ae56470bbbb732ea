import type { Role, Team } from '../../db/generated/prisma/client.js';
import { GlacisError } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { excerpt, requireText } from '../../primitives/text.js';
import { type Actor, requireUserId } from './actor.js';
import { transactional, type Tx } from './transaction.js';

export interface TeamAccess {
  team: Team;
  role: Role;
  isDefault: boolean;
  isCurrent: boolean;
  memberCount: number;
}

export function currentTeam({ store, teamId }: Actor): Promise<Team> {
  return store.prisma.team.findUniqueOrThrow({ where: { id: teamId } });
}

/** The teams that the actor's key may use, its default first. */
export async function listTeams(actor: Actor): Promise<TeamAccess[]> {
  const [userId, { isOperator }] = [requireUserId(actor), actor];
  const teams = await actor.store.prisma.team.findMany({
    where: actor.credential.isPinned
      ? { id: actor.teamId }
      : isOperator
        ? {}
        : { memberships: { some: { userId } } },
    include: { memberships: { where: { userId } }, _count: { select: { memberships: true } } },
    orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
  });
  const joinedAt = ({ id, memberships }: (typeof teams)[number]): number =>
    id === actor.credential.homeTeamId ? 0 : (memberships[0]?.createdAt.getTime() ?? Number.MAX_SAFE_INTEGER);
  return teams
    .toSorted((first, second) => joinedAt(first) - joinedAt(second))
    .map(({ memberships, _count: counts, ...team }, index) => ({
      team,
      role: isOperator ? 'ADMIN' : (memberships[0]?.role ?? 'VIEWER'),
      isDefault: index === 0,
      isCurrent: team.id === actor.teamId,
      memberCount: counts.memberships,
    }));
}

/** Commands name teams, so no two may be alike. */
async function freeName({ prisma }: Tx, wanted: string, ownerId?: string): Promise<string> {
  const name = requireText(wanted, 'name');
  const teams = await prisma.team.findMany({ select: { id: true, name: true } });
  if (teams.some((team) => team.id !== ownerId && team.name.toLowerCase() === name.toLowerCase())) {
    throw new GlacisError('CONFLICT', `There is already a team named ${excerpt(name)}.`, 'name');
  }
  return name;
}

/** The operator becomes its first admin. */
export const createTeam = transactional(async (tx, name: string): Promise<Team> => {
  const memberships = { create: { userId: requireUserId(tx.actor), role: 'ADMIN' as const } };
  return tx.prisma.team.create({ data: { id: newId(), name: await freeName(tx, name), memberships } });
});

export const renameTeam = transactional(async (tx, name: string): Promise<Team> =>
  tx.prisma.team.update({ where: { id: tx.teamId }, data: { name: await freeName(tx, name, tx.teamId) } }),
);
