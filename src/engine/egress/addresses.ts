import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { parseRange } from '../../primitives/hosts.js';
import type { ScopeValue } from '../../primitives/scope.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

// Link-local ranges hold cloud metadata services, as does the last entry. 0.0.0.0 and :: reach this machine.
const NEVER_ALLOWED = [
  '169.254.0.0/16',
  'fe80::/10',
  '64:ff9b::a9fe:0/112',
  '0.0.0.0/8',
  '::/128',
  '224.0.0.0/4',
  'ff00::/8',
  '255.255.255.255/32',
  'fd00:ec2::254/128',
].map((cidr) => ipaddr.parseCIDR(cidr));

/** One spelling for each address: an IPv4 address wrapped in IPv6 is the IPv4 address. */
export function canonicalAddress(text: string): string {
  return ipaddr.process(text).toString();
}

function isWithin(address: Address, [network, prefix]: [Address, number]): boolean {
  return address.kind() === network.kind() && address.match(network, prefix);
}

export function isNeverAllowed(address: string): boolean {
  const parsed = ipaddr.process(address);
  return NEVER_ALLOWED.some((range) => isWithin(parsed, range));
}

export function isPublic(address: string): boolean {
  return ipaddr.process(address).range() === 'unicast';
}

export function coversAddress(scope: ScopeValue[], address: string): boolean {
  const parsed = ipaddr.process(address);
  return scope.some(({ kind, value }) => kind === 'CIDR' && isWithin(parsed, parseRange(value)));
}

export function coversName(scope: ScopeValue[], name: string): boolean {
  return scope.some(({ kind, value }) => kind === 'DOMAIN' && (name === value || name.endsWith(`.${value}`)));
}

function isLoopback(address: string): boolean {
  return ipaddr.process(address).range() === 'loopback';
}

/** Whether dialling `address` can reach what listens on `listener`. Both are canonical. */
export function reaches(address: string, listener: string): boolean {
  if (listener !== '0.0.0.0' && listener !== '::') {
    return address === listener || (isLoopback(address) && isLoopback(listener));
  }
  const interfaces = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  return isLoopback(address) || interfaces.some((entry) => canonicalAddress(entry.address) === address);
}
