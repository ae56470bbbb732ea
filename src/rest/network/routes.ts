import { z } from 'zod';
import { parseLocation } from '../../primitives/hosts.js';
import type { ListTunnels } from '../generated/operations.js';
import { defineRoute, type Route } from '../route.js';
import { Message, optionalText, timestamp, wireTime } from '../shapes.js';

const Tunnel = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(['online', 'offline', 'unchecked']),
  tunnel_ip: optionalText,
  tunnel_port: optionalText,
  last_update: timestamp,
});

function toTunnel({
  url,
  isHealthy,
  checkedAt,
  createdAt,
  ...tunnel
}: ListTunnels['tunnels'][number]): z.output<typeof Tunnel> {
  const proxy = parseLocation(url);
  return {
    ...tunnel,
    status: isHealthy === null ? 'unchecked' : isHealthy ? 'online' : 'offline',
    tunnel_ip: proxy?.host,
    tunnel_port: proxy?.port?.toString(),
    last_update: wireTime(checkedAt ?? createdAt),
  };
}

export const tunnelRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/user/tunnels',
    operationId: 'listTunnels',
    summary: "List the team's tunnels",
    response: z.object({ message: z.string(), tunnels: z.array(Tunnel) }),
    handle: async ({ execute }) => ({
      message: 'OK',
      tunnels: (await execute('ListTunnels', {})).tunnels.map(toTunnel),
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
      await execute('RenameTunnel', body);
      return { message: 'Renamed the tunnel.' };
    },
  }),
];
