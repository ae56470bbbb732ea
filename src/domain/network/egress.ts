import ipaddr from 'ipaddr.js';
import { prepared, type Sql, sql, TEAM } from '../../db/sql.js';
import type { TeamDb, TeamStore } from '../../db/team-store.js';
import { createEgressGate, type Egress, type EgressGate } from '../../engine/egress.js';
import { parseProxyUrl } from '../../engine/egress/proxy-url.js';
import { GlacisError } from '../../primitives/errors.js';
import {
  type Endpoint,
  formatEndpoint,
  isAddress,
  normalizeCidr,
  normalizeHost,
} from '../../primitives/hosts.js';
import type { ScopeValue } from '../../primitives/scope.js';
import { decrypt } from '../../primitives/secrets.js';
import { replicaEndpoints } from './replicas.js';
import { shownProxy } from './stored-proxy.js';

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
  /** As it is stored. */
  proxyUrl?: string | null;
}

const TUNNEL_GONE = 'The tunnel has been deleted. Pick another, or ask for a direct retest.';
const TUNNEL_PASSWORD_LOST =
  "This server cannot decrypt the tunnel's password. An operator enters it again with `tunnelSetUrl`.";
const PROXY_PASSWORD_LOST =
  "This server cannot decrypt the proxy's password. Ask for the retest again, or give the scan its proxy with `scanSetProxy`.";

/** Gives a team's way out by each route, under its scope as that stood when it was read. */
export type Egresses = (route?: Route) => Egress;

interface StoredRules {
  scope: ScopeValue[];
  tunnels: { id: string; url: string }[];
  replicas: Endpoint[];
}

const asList = (rows: Sql): Sql => sql`to_json(ARRAY(SELECT listed FROM (${rows}) listed))`;

export async function loadEgresses(
  { query, teamId, secretKeys }: TeamDb,
  alsoInScope: ScopeValue[] = [],
): Promise<Egresses> {
  if (!current) throw new Error('Egress has not been set up.');
  const { gate, forbidden, dnsServer } = current;
  // In one statement, since every retest waits for it twice.
  const [{ scope, tunnels, replicas }] = (await query<StoredRules>(
    prepared(sql`
    SELECT ${asList(sql`SELECT kind, value FROM scope_entry WHERE team_id = ${TEAM}`)} AS scope,
      ${asList(sql`SELECT id, url FROM tunnel WHERE team_id = ${TEAM}`)} AS tunnels,
      ${asList(replicaEndpoints())} AS replicas`),
  )) as [StoredRules];
  const endpoints = tunnels.map((tunnel) => shownProxy(tunnel.url)).map(({ host, port }) => ({ host, port }));
  const isTunnel = (proxy: string): boolean =>
    endpoints.map(formatEndpoint).includes(formatEndpoint(parseProxyUrl(proxy)));
  return ({ tunnelId, proxyUrl } = {}) => {
    const stored = proxyUrl ?? tunnels.find(({ id }) => id === tunnelId)?.url;
    // Going directly instead could reach another machine with the same private address, and call it fixed.
    if (tunnelId && !stored) throw new GlacisError('CONFLICT', TUNNEL_GONE, 'tunnelId');
    const url = stored && decrypt(secretKeys, stored);
    if (stored && !url)
      throw new GlacisError('CONFLICT', proxyUrl ? PROXY_PASSWORD_LOST : TUNNEL_PASSWORD_LOST);
    return gate.forPolicy({
      teamId,
      scope: [...scope, ...alsoInScope],
      forbidden: [...forbidden, ...replicas],
      dnsServer,
      tunnels: endpoints,
      proxy: url ? { url, isTunnel: isTunnel(url) } : undefined,
    });
  };
}

export async function egressFor(db: TeamDb, route?: Route, alsoInScope?: ScopeValue[]): Promise<Egress> {
  return (await loadEgresses(db, alsoInScope))(route);
}

/** A webhook's receiver may also be any public host. A name that resolves to a private address still needs its range. */
export function egressToReceiver(store: TeamStore, hostname: string): Promise<Egress> {
  const host = normalizeHost(hostname) ?? '';
  if (!isAddress(host)) return egressFor(store, {}, [{ kind: 'DOMAIN', value: host }]);
  const range = ipaddr.process(host).range() === 'unicast' ? normalizeCidr(host) : undefined;
  return egressFor(store, {}, range ? [{ kind: 'CIDR', value: range }] : []);
}
