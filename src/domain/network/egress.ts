import ipaddr from 'ipaddr.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import { createEgressGate, type Egress, type EgressGate } from '../../engine/egress.js';
import { parseProxyUrl } from '../../engine/egress/proxy-url.js';
import { GlacisError } from '../../primitives/errors.js';
import { gathering } from '../../primitives/gather.js';
import {
  formatEndpoint,
  isAddress,
  normalizeCidr,
  normalizeHost,
  type Endpoint,
} from '../../primitives/hosts.js';
import type { ScopeValue } from '../../primitives/scope.js';

export interface EgressSettings {
  /** Glacis's own address and its database's. */
  forbidden: Endpoint[];
  dnsServer?: string;
  gate?: EgressGate;
}

// The limits for each host are the process's, across all teams.
let current: (EgressSettings & { gate: EgressGate }) | undefined;

export function setUpEgress(settings: EgressSettings): void {
  current = { ...settings, gate: settings.gate ?? createEgressGate() };
}

/** By which way to reach a target. With neither, directly. */
export interface Route {
  tunnelId?: string | null;
  proxyUrl?: string | null;
}

export const TUNNEL_GONE = 'The tunnel has been deleted. Pick another, or ask for a direct retest.';

const readWaysOut = gathering(async (store: TeamStore) => {
  const [{ scope, tunnels } = { scope: [], tunnels: [] }] = await store.query<{
    scope: ScopeValue[];
    tunnels: { id: string; url: string }[];
  }>(sql`
    SELECT to_json(ARRAY(SELECT s FROM (SELECT kind, value FROM scope_entry WHERE team_id = ${TEAM}) s)) AS scope,
           to_json(ARRAY(SELECT t FROM (SELECT id, url FROM tunnel WHERE team_id = ${TEAM}) t)) AS tunnels`);
  return { scope, tunnels };
});

/** The way out for a team, under its scope as that stands now. */
export async function egressFor(
  store: TeamStore,
  { tunnelId, proxyUrl }: Route = {},
  alsoInScope: ScopeValue[] = [],
): Promise<Egress> {
  if (!current) throw new Error('Egress has not been set up.');
  const { scope, tunnels } = await readWaysOut(store, undefined);
  const url = proxyUrl ?? tunnels.find(({ id }) => id === tunnelId)?.url;
  // Going directly instead could reach another machine with the same private address, and call it fixed.
  if (tunnelId && !url) throw new GlacisError('CONFLICT', TUNNEL_GONE, 'tunnelId');
  const endpoints = tunnels
    .map((tunnel) => parseProxyUrl(tunnel.url))
    .map(({ host, port }) => ({ host, port }));
  const isTunnel = (proxy: string): boolean =>
    endpoints.map(formatEndpoint).includes(formatEndpoint(parseProxyUrl(proxy)));
  const { gate, forbidden, dnsServer } = current;
  return gate.forPolicy({
    scope: [...scope, ...alsoInScope],
    forbidden,
    dnsServer,
    tunnels: endpoints,
    proxy: url ? { url, isTunnel: isTunnel(url) } : undefined,
  });
}

/** A webhook's receiver may also be any public host. A name that resolves to a private address still needs its range. */
export function egressToReceiver(store: TeamStore, hostname: string): Promise<Egress> {
  const host = normalizeHost(hostname) ?? '';
  if (!isAddress(host)) return egressFor(store, {}, [{ kind: 'DOMAIN', value: host }]);
  const range = ipaddr.process(host).range() === 'unicast' ? normalizeCidr(host) : undefined;
  return egressFor(store, {}, range ? [{ kind: 'CIDR', value: range }] : []);
}
