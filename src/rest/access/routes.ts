import { z } from 'zod';
import { defineRoute, type Route } from '../route.js';
import { optionalText } from '../shapes.js';

/** Clients expect a billing plan, and Glacis has just the one. */
const PLAN = 'self-hosted';

const Workspace = z.object({
  name: z.string(),
  team_id: z.string(),
  role: z.string(),
  active: z.boolean(),
  default: z.boolean(),
  member_count: z.int(),
  plan: z.string(),
});

export const userRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/user',
    operationId: 'getUser',
    summary: "The key's owner and their teams",
    response: z.object({
      message: z.string(),
      email: z.string(),
      name: optionalText,
      role: z.string(),
      plan: z.string(),
      workspaces: z.array(Workspace),
    }),
    async handle({ execute }) {
      const { user, role, teams } = (await execute('GetUser', {})).viewer;
      return {
        message: 'OK',
        email: user.email,
        name: user.name,
        role: role.toLowerCase(),
        plan: PLAN,
        workspaces: teams.map(({ team, ...access }) => ({
          ...access,
          name: team.name,
          team_id: team.id,
          role: access.role.toLowerCase(),
          plan: PLAN,
        })),
      };
    },
  }),
];
