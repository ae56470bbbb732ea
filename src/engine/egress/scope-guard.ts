import { codeOf, messageOf } from '../../primitives/errors.js';
import { type Endpoint, formatEndpoint, isAddress, normalizeHost } from '../../primitives/hosts.js';
import type { ScopeValue } from '../../primitives/scope.js';
import { distinct } from '../../primitives/text.js';
import {
  canonicalAddress,
  coversAddress,
  coversName,
  isNeverAllowed,
  isPublic,
  reaches,
} from './addresses.js';
import { Refusal, Unreachable } from './failures.js';
import type { Network } from './network.js';

export interface ScopeRules {
  scope: ScopeValue[];
  /** Glacis's own and its database's. A host may be a name; 0.0.0.0 and :: mean every local address. */
  forbidden: Endpoint[];
  /** The team's tunnels, which never become targets. */
  tunnels?: Endpoint[];
}

export interface Addresses {
  resolved: string[];
  /** Dial these, not the name, which could resolve anew. */
  allowed: string[];
}

function outOfScope(host: string): Refusal {
  return new Refusal(
    `${host} is not in the team's scope. An operator can add it with \`glacis scope add ${host}\`.`,
  );
}

/** Decides where a team may connect. Hosts are given in normal form. It never dials. */
export class ScopeGuard {
  constructor(
    private readonly rules: ScopeRules,
    private readonly network: Network,
  ) {}

  /** Throws unless some address of the target may be dialled. */
  async addressesOf(target: Endpoint): Promise<Addresses> {
    const { scope } = this.rules;
    const { host } = target;
    const isOwnName = coversName(scope, host);
    // Even a look-up tells a stranger's name server something, so it is made only if it can change the answer.
    if (!isOwnName && !isAddress(host) && !scope.some(({ kind }) => kind === 'CIDR')) throw outOfScope(host);
    const addresses = await this.resolve(host).catch((error: unknown) => {
      throw isOwnName ? error : outOfScope(host);
    });
    return this.keepAllowed(addresses, async (address) => {
      await this.refuseReserved(target, address, true);
      if (coversAddress(scope, address) || (isOwnName && isPublic(address))) return;
      if (!isOwnName) throw outOfScope(isAddress(host) ? address : host);
      throw new Refusal(
        `${host} resolves to ${address}, which is not public and not in the team's scope. An operator can add it with \`glacis scope add ${address}\`.`,
      );
    });
  }

  /** A tunnel needs no scope entry. */
  async addressesOfTunnel(tunnel: Endpoint): Promise<Addresses> {
    return this.keepAllowed(await this.resolve(tunnel.host), (address) =>
      this.refuseReserved(tunnel, address, false),
    );
  }

  /** For a host that is resolved by a proxy, or only asked about: a name is checked as a name. */
  async checkUnresolved(target: Endpoint): Promise<void> {
    const { host } = target;
    const address = isAddress(host) ? canonicalAddress(host) : undefined;
    await this.refuseReserved(target, /(?:^|\.)localhost$/.test(host) ? '127.0.0.1' : address, true);
    const isCovered = address ? coversAddress(this.rules.scope, address) : coversName(this.rules.scope, host);
    if (!isCovered) throw outOfScope(address ?? host);
  }

  async resolve(host: string): Promise<string[]> {
    try {
      return distinct((isAddress(host) ? [host] : await this.network.resolve(host)).map(canonicalAddress));
    } catch (error) {
      throw new Unreachable(
        `${host} does not resolve. Check its DNS record, or retest through a tunnel that can see it.`,
        // A name server that fails or stays silent gives EAI_AGAIN.
        codeOf(error) === 'ENOTFOUND' ? 'NO_SUCH_NAME' : undefined,
      );
    }
  }

  /** For a tunnel or Glacis's own hosts, whose absence says nothing about a target. */
  private resolveOwn(host: string): Promise<string[]> {
    return this.resolve(host).catch((error: unknown) => {
      throw new Unreachable(messageOf(error));
    });
  }

  private async keepAllowed(
    addresses: string[],
    check: (address: string) => Promise<void>,
  ): Promise<Addresses> {
    const results = await Promise.allSettled(addresses.map(check));
    const allowed = addresses.filter((_address, index) => results[index]?.status === 'fulfilled');
    if (allowed.length > 0) return { resolved: addresses, allowed };
    throw results.find((result) => result.status === 'rejected')?.reason;
  }

  private async refuseReserved(
    target: Endpoint,
    address: string | undefined,
    isTarget: boolean,
  ): Promise<void> {
    const place = formatEndpoint(target);
    if (address && isNeverAllowed(address)) {
      throw new Refusal(`${place} is at a link-local or reserved address, which no scope can allow.`);
    }
    if (await this.isAmong(this.rules.forbidden, target, address)) {
      throw new Refusal(`${place} is Glacis itself or its database, which no scope can allow.`);
    }
    if (isTarget && (await this.isAmong(this.rules.tunnels ?? [], target, address))) {
      throw new Refusal(`${place} is one of the team's tunnels, which is never a target.`);
    }
  }

  private async isAmong(
    endpoints: Endpoint[],
    target: Endpoint,
    address: string | undefined,
  ): Promise<boolean> {
    for (const endpoint of endpoints) {
      // A database on a Unix socket has a path for a host, and cannot be dialled.
      const host = normalizeHost(endpoint.host);
      if (!host || (endpoint.port !== undefined && endpoint.port !== target.port)) continue;
      if (host === target.host) return true;
      if (address && (await this.resolveOwn(host)).some((listener) => reaches(address, listener)))
        return true;
    }
    return false;
  }
}
