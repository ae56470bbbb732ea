// Where each route has had an answer. Only there can a refusal be told from a firewall on the way.
import { insertRows } from '../../db/bulk-rows.js';
import { sql } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { formatEndpoint } from '../../primitives/hosts.js';
import type { Tx } from '../access/transaction.js';
import type { Route } from './egress.js';
import { shownProxy } from './stored-proxy.js';

export interface RoutedEndpoint {
  host: string;
  port: number;
  route: Route | undefined;
}

function toRow({ host, port, route }: RoutedEndpoint): { host: string; port: number; route: string } {
  const { proxyUrl, tunnelId } = route ?? {};
  return { host, port, route: proxyUrl ? formatEndpoint(shownProxy(proxyUrl)) : (tunnelId ?? '') };
}

export async function noteReached(tx: Tx, endpoints: RoutedEndpoint[]): Promise<void> {
  await insertRows(tx, 'ReachedEndpoint', endpoints.map(toRow), { ending: sql`ON CONFLICT DO NOTHING` });
}

/** Tells of each of these whether its route has ever reached it. */
export async function loadReached(
  { prisma }: TeamDb,
  endpoints: RoutedEndpoint[],
): Promise<(endpoint: RoutedEndpoint) => boolean> {
  const rows =
    endpoints.length > 0
      ? await prisma.reachedEndpoint.findMany({ where: { OR: endpoints.map(toRow) } })
      : [];
  const keyOf = (row: ReturnType<typeof toRow>): string => `${formatEndpoint(row)} ${row.route}`;
  const reached = new Set(rows.map(keyOf));
  return (endpoint) => reached.has(keyOf(toRow(endpoint)));
}
