// Every connection to a target, a proxy or a resolver leaves through this module.
import type { Socket } from 'node:net';
import { messageOf } from '../primitives/errors.js';
import { type Endpoint, formatEndpoint, normalizeHost, parseLocation } from '../primitives/hosts.js';
import { unlessAborted, withDeadline } from './deadline.js';
import { dialFailureText, isRefusedConnection, Refusal, Unreachable } from './egress/failures.js';
import { HostLimiter } from './egress/host-limiter.js';
import { type Network, systemNetwork } from './egress/network.js';
import { parseProxyUrl, type ProxyAddress } from './egress/proxy-url.js';
import { askResolvers } from './egress/resolvers.js';
import { type Addresses, ScopeGuard, type ScopeRules } from './egress/scope-guard.js';
import { connectThrough, greet } from './egress/socks.js';
import { startTls, type TlsOptions } from './egress/tls.js';
import { CHECK_LIMITS } from './limits.js';

export { type Network, parseProxyUrl, Refusal, systemNetwork };

interface EgressPolicy extends ScopeRules {
  teamId?: string;
  proxy?: { url: string; isTunnel: boolean };
  /** The operator's resolver for dns checks, as `host[:port]`. Without it, the system's. */
  dnsServer?: string;
}

interface ConnectRequest {
  host: string;
  port: number;
  tls?: TlsOptions;
  /** Dialled first, if it is among the host's addresses and allowed. */
  preferredAddress?: string;
  /** Also closes the connection once it is made. */
  signal?: AbortSignal;
}

export interface Connection {
  /** Listen to it at once, and destroy it when done: until then it counts against the host's limit. */
  socket: Socket;
  /** The address that was dialled. Unknown through a proxy. */
  address?: string;
  /** All that the host resolved to. None through a proxy. */
  addresses: string[];
}

export interface Egress {
  /** Whose checks go this way. They share their threads. */
  readonly teamId?: string;
  readonly usesProxy: boolean;
  /** Why a URL, `host:port` or host, or the proxy, is not allowed. Dials nothing. */
  refusalOf(target: string): Promise<string | undefined>;
  /** Why the proxy cannot be used, after a greeting and a login. */
  checkProxy(): Promise<string | undefined>;
  /** Throws a `Refusal` if the policy forbids it. Every error's message is fit to show. */
  connect(request: ConnectRequest): Promise<Connection>;
  /** Sends a DNS query about `subject`, a name or an address that must be in scope. */
  askDns(subject: string, query: Buffer, signal: AbortSignal): Promise<Buffer>;
}

export interface EgressGate {
  forPolicy(policy: EgressPolicy): Egress;
}

const MIN_DIAL_MS = 2000;
const NOT_A_TARGET = 'The target is not a URL, host:port or host.';

function requireHost(text: string): string {
  const host = normalizeHost(text);
  if (!host) throw new Refusal(NOT_A_TARGET);
  return host;
}

function inConnectTime<Result>(
  place: string,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
  ms: number = CHECK_LIMITS.connectMs,
): Promise<Result> {
  const reason = (): Unreachable =>
    new Unreachable(
      `Connecting to ${place} timed out after ${CHECK_LIMITS.connectMs / 1000} seconds. Check that it is up and that no firewall drops Glacis's traffic, then retest.`,
    );
  return withDeadline({ ms, reason, parent }, (signal) => unlessAborted(work(signal), signal));
}

class GuardedEgress implements Egress {
  readonly teamId?: string;
  readonly usesProxy: boolean;
  private readonly guard: ScopeGuard;

  constructor(
    private readonly policy: EgressPolicy,
    private readonly network: Network,
    private readonly limiter: HostLimiter,
  ) {
    this.teamId = policy.teamId;
    this.usesProxy = policy.proxy !== undefined;
    this.guard = new ScopeGuard(policy, network);
  }

  async refusalOf(target: string): Promise<string | undefined> {
    const location = parseLocation(target);
    if (!location) return NOT_A_TARGET;
    try {
      await inConnectTime(location.host, undefined, () => this.firstHopTo(location));
      return undefined;
    } catch (error) {
      return error instanceof Refusal ? error.message : undefined;
    }
  }

  async checkProxy(): Promise<string | undefined> {
    try {
      const proxy = this.proxy();
      if (!proxy) return 'No proxy is set.';
      const place = `the proxy ${proxy.display}`;
      const addresses = await inConnectTime(place, undefined, () => this.addressesOfProxy(proxy));
      const { socket } = await this.dialAny(addresses, proxy.port, place);
      await greet(socket, proxy).finally(() => socket.destroy());
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  async connect({
    host,
    port,
    tls,
    preferredAddress,
    signal = new AbortController().signal,
  }: ConnectRequest): Promise<Connection> {
    const target = { host: requireHost(host), port };
    const proxy = this.proxy();
    const place = formatEndpoint(target);
    const { resolved, allowed } = await inConnectTime(place, signal, () => this.firstHopTo(target));
    const isPreferred = (address: string): number => Number(address === preferredAddress);

    const release = await this.limiter.acquire(target.host, signal);
    const dialled = await this.dialAny(
      { resolved, allowed: allowed.toSorted((first, second) => isPreferred(second) - isPreferred(first)) },
      proxy?.port ?? port,
      proxy ? `the proxy ${proxy.display}` : place,
      signal,
    ).catch((error: unknown) => {
      release();
      throw error;
    });
    let { socket } = dialled;
    const close = (): void => {
      socket.destroy();
      dialled.socket.destroy();
    };
    signal.addEventListener('abort', close);
    dialled.socket.once('close', () => {
      signal.removeEventListener('abort', close);
      release();
    });

    try {
      await inConnectTime(place, signal, async () => {
        if (proxy) await connectThrough(socket, proxy, target);
        if (tls) socket = await startTls(socket, target, tls);
      });
    } catch (error) {
      close();
      throw error;
    }
    return proxy ? { socket, addresses: [] } : { ...dialled, socket };
  }

  async askDns(subject: string, query: Buffer, signal: AbortSignal): Promise<Buffer> {
    const host = requireHost(subject);
    await this.guard.checkUnresolved({ host });
    const { dnsServer } = this.policy;
    const servers = dnsServer ? [dnsServer] : this.network.dnsServers();
    const release = await this.limiter.acquire(host, signal);
    return askResolvers({ servers, query, signal }, this.network, this.guard).finally(release);
  }

  private proxy(): ProxyAddress | undefined {
    try {
      return this.policy.proxy && parseProxyUrl(this.policy.proxy.url);
    } catch (error) {
      throw new Refusal(messageOf(error));
    }
  }

  /** The checked addresses of the proxy, if there is one, else of the target. */
  private async firstHopTo(target: Endpoint): Promise<Addresses> {
    const proxy = this.proxy();
    if (!proxy) return this.guard.addressesOf(target);
    await this.guard.checkUnresolved(target);
    return this.addressesOfProxy(proxy);
  }

  private async addressesOfProxy(proxy: ProxyAddress): Promise<Addresses> {
    const isTunnel =
      this.policy.proxy?.isTunnel ||
      this.policy.tunnels?.some(
        ({ host, port }) => normalizeHost(host) === proxy.host && port === proxy.port,
      );
    try {
      return await (isTunnel ? this.guard.addressesOfTunnel(proxy) : this.guard.addressesOf(proxy));
    } catch (error) {
      if (error instanceof Refusal) throw new Refusal(`The proxy is not allowed: ${error.message}`);
      // A proxy that is gone says nothing about the target.
      throw new Unreachable(messageOf(error));
    }
  }

  /** The addresses share one time limit, so that a dead host costs no more for having many. */
  private async dialAny(
    { resolved, allowed }: Addresses,
    port: number,
    place: string,
    parent?: AbortSignal,
  ): Promise<Required<Connection>> {
    const failures: unknown[] = [];
    const until = performance.now() + CHECK_LIMITS.connectMs;
    for (const [index, address] of allowed.entries()) {
      const left = until - performance.now();
      if (left <= 0) break;
      const share = Math.min(left, Math.max(MIN_DIAL_MS, left / (allowed.length - index)));
      try {
        const dial = (signal: AbortSignal): Promise<Socket> => this.network.dial(address, port, signal);
        const socket = await inConnectTime(place, parent, dial, share);
        // An error that nobody is waiting for would end the process.
        socket.on('error', () => socket.destroy());
        return { socket, address, addresses: resolved };
      } catch (error) {
        failures.push(error);
      }
    }
    const isRefused = !this.usesProxy && failures.filter(isRefusedConnection).length === resolved.length;
    throw new Unreachable(
      dialFailureText(place, failures[0]),
      isRefused ? 'PORT_REFUSED' : undefined,
      resolved,
    );
  }
}

/** Make one for each process: it holds the limits for each host, across teams. */
export function createEgressGate({
  network = systemNetwork,
  connectionsPerHost = CHECK_LIMITS.connectionsPerHost,
  requestsPerSecondPerHost = CHECK_LIMITS.requestsPerSecondPerHost,
}: { network?: Network; connectionsPerHost?: number; requestsPerSecondPerHost?: number } = {}): EgressGate {
  const limiter = new HostLimiter(connectionsPerHost, requestsPerSecondPerHost);
  return { forPolicy: (policy) => new GuardedEgress(policy, network, limiter) };
}
