import type { Role, Team } from '../../db/generated/prisma/client.js';
import { GlacisError } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { excerpt, requireText } from '../../primitives/text.js';
import type { Actor } from './actor.js';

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
  const { userId, isOperator } = actor;
  const teams = await actor.store.prisma.team.findMany({
    where: actor.key.isPinned
      ? { id: actor.teamId }
      : isOperator
        ? {}
        : { memberships: { some: { userId } } },
    include: { memberships: { where: { userId } }, _count: { select: { memberships: true } } },
    orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
  });
  const joinedAt = ({ id, memberships }: (typeof teams)[number]): number =>
    id === actor.key.homeTeamId ? 0 : (memberships[0]?.createdAt.getTime() ?? Number.MAX_SAFE_INTEGER);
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
async function freeName({ store }: Actor, wanted: string, ownerId?: string): Promise<string> {
  const name = requireText(wanted, 'name');
  const teams = await store.prisma.team.findMany({ select: { id: true, name: true } });
  if (teams.some((team) => team.id !== ownerId && team.name.toLowerCase() === name.toLowerCase())) {
    throw new GlacisError('CONFLICT', `There is already a team named ${excerpt(name)}.`, 'name');
  }
  return name;
}

/** The operator becomes its first admin. */
export async function createTeam(actor: Actor, name: string): Promise<Team> {
  const memberships = { create: { userId: actor.userId, role: 'ADMIN' as const } };
  return actor.store.prisma.team.create({
    data: { id: newId(), name: await freeName(actor, name), memberships },
  });
}

export async function renameTeam(actor: Actor, name: string): Promise<Team> {
  const { store, teamId } = actor;
  return store.prisma.team.update({
    where: { id: teamId },
    data: { name: await freeName(actor, name, teamId) },
  });
}
