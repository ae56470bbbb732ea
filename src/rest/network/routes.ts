import { z } from 'zod';
import { parseLocation } from '../../primitives/hosts.js';
import { defineRoute, type Route } from '../route.js';
import { Message, optionalText, timestamp, wireTime } from '../shapes.js';
import { succeeded } from '../stored-documents.js';

const Tunnel = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(['online', 'offline', 'unchecked']),
  tunnel_ip: optionalText,
  tunnel_port: optionalText,
  last_update: timestamp,
});

export const tunnelRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/user/tunnels',
    operationId: 'listTunnels',
    summary: "List the team's tunnels",
    response: z.object({ message: z.string(), tunnels: z.array(Tunnel) }),
    handle: async ({ execute }) => ({
      message: 'OK',
      tunnels: (await execute('ListTunnels', {})).tunnels.map(
        ({ id, name, url, isHealthy, checkedAt, createdAt }) => ({
          id,
          name,
          status:
            isHealthy === null
              ? ('unchecked' as const)
              : isHealthy
                ? ('online' as const)
                : ('offline' as const),
          tunnel_ip: parseLocation(url)?.host,
          tunnel_port: parseLocation(url)?.port?.toString(),
          last_update: wireTime(checkedAt ?? createdAt),
        }),
      ),
    }),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/user/tunnels',
    operationId: 'renameTunnel',
    summary: 'Rename a tunnel',
    body: z.object({ id: z.string(), name: z.string() }),
    response: Message,
    async handle({ body, execute }) {
      succeeded((await execute('RenameTunnel', body)).tunnelRename);
      return { message: 'Renamed the tunnel.' };
    },
  }),
];
