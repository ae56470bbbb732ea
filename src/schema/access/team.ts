import type { Team } from '../../db/generated/prisma/client.js';
import { type Actor, requireUserId } from '../../domain/access/actor.js';
import {
  createTeam,
  currentTeam,
  listTeams,
  renameTeam,
  type TeamAccess,
} from '../../domain/access/teams.js';
import { builder } from '../builder.js';
import { attempt, payloadType } from '../payloads.js';
import { RoleEnum, UserType } from './user.js';

export const TeamType = builder.prismaObject('Team', {
  description: 'Owns assets, findings and everything else. No team sees the rows of another.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'What `X-Team-Id` takes.' }),
    name: t.exposeString('name', { description: 'For people.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
  }),
});

const TeamAccessType = builder.objectRef<TeamAccess>('TeamAccess').implement({
  description: 'A team that your key may use.',
  fields: (t) => ({
    team: t.expose('team', { type: TeamType, description: 'The team.' }),
    role: t.expose('role', {
      type: RoleEnum,
      description: 'Yours there. An operator is an admin everywhere.',
    }),
    isDefault: t.exposeBoolean('isDefault', {
      description: 'Used when `X-Team-Id` is absent: the one that the key was made in.',
    }),
    isCurrent: t.exposeBoolean('isCurrent', { description: 'The team of this request.' }),
    memberCount: t.exposeInt('memberCount', { description: 'How many members it has.' }),
  }),
});

const ViewerType = builder.objectRef<Actor>('Viewer').implement({
  description: 'Who is asking.',
  fields: (t) => ({
    user: t.prismaField({
      type: UserType,
      description: "The key's owner.",
      resolve: (query, actor) =>
        actor.store.prisma.user.findUniqueOrThrow({ ...query, where: { id: requireUserId(actor) } }),
    }),
    team: t.field({ type: TeamType, description: 'The team of this request.', resolve: currentTeam }),
    role: t.expose('role', { type: RoleEnum, description: 'Yours in that team.' }),
    teams: t.field({
      type: [TeamAccessType],
      description: 'Every team that this key may use.',
      resolve: listTeams,
    }),
  }),
});

builder.queryField('viewer', (t) =>
  t.field({
    authScopes: { permission: 'identify' },
    type: ViewerType,
    description: 'Who is asking.',
    resolve: (_root, _args, { actor }) => actor,
  }),
);

const TeamPayload = payloadType<{ team: Team }>('TeamPayload', 'A team after a change.', (t) => ({
  team: t.expose('team', { type: TeamType, nullable: true, description: 'The team.' }),
}));

builder.mutationFields((t) => ({
  teamCreate: t.field({
    authScopes: { permission: 'operate' },
    type: TeamPayload,
    description: 'Creates a team, with you as its admin. For operators.',
    args: { name: t.arg.string({ required: true, description: 'Unlike that of any other team.' }) },
    resolve: (_root, { name }, { actor }) => attempt(async () => ({ team: await createTeam(actor, name) })),
  }),
  teamRename: t.field({
    authScopes: { permission: 'administer' },
    type: TeamPayload,
    description: 'Renames the team of this request. For admins.',
    args: { name: t.arg.string({ required: true, description: 'The new name.' }) },
    resolve: (_root, { name }, { actor }) => attempt(async () => ({ team: await renameTeam(actor, name) })),
  }),
}));
