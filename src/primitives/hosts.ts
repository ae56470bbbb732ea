import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';

/** A host with the port that it was reached on, if any. */
export interface Endpoint {
  host: string;
  port?: number;
}

/** A URL, `host:port` or bare host, taken apart. */
export interface Location extends Endpoint {
  scheme?: string;
  /** Whether the text spelled the port out, rather than its scheme implying it. */
  hasExplicitPort: boolean;
  /** Exactly as written, without query or fragment. */
  path?: string;
}

/** How an endpoint without a port is stored. */
export const NO_PORT = 0;

const DEFAULT_PORTS = new Map(Object.entries({ http: 80, ws: 80, https: 443, wss: 443, ftp: 21, ssh: 22 }));

export function normalizeAddress(text: string): string | undefined {
  const family = isIP(text);
  if (family !== 6) return family === 4 ? text : undefined;
  return ipaddr.IPv6.isValid(text) ? ipaddr.IPv6.parse(text).toRFC5952String() : undefined;
}

export function isAddress(host: string): boolean {
  return isIP(host) !== 0;
}

/** Nearly every name is like this, and is already as it would be made. */
const PLAIN_NAME = /^(?:[a-z\d-]{1,63}\.)+[a-z]{1,63}$/;

/** Lower case, in ASCII form, without a final dot. Undefined if the text is neither a name nor an address. */
export function normalizeHost(text: string): string | undefined {
  if (text.length > 1000) return undefined;
  if (text.length <= 253 && PLAIN_NAME.test(text) && !text.includes('xn--')) return text;
  const bare = text.trim().replace(/^\[(.*)\]$|^(.*)\.$/, '$1$2');
  const address = normalizeAddress(bare);
  if (address) return address;
  // domainToASCII would drop or decode these, and so turn text that is no name into one.
  if (/[\s/\\?#%]/.test(bare)) return undefined;
  const name = domainToASCII(bare);
  // It also reads "1.2.3" and "12345" as addresses, which no scanner means by them.
  const isName = name.length <= 253 && /^[\w-]{1,63}(?:\.[\w-]{1,63})*$/.test(name) && !isAddress(name);
  return isName ? name : undefined;
}

export function parsePort(value: unknown): number | undefined {
  const port = typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
  return typeof port === 'number' && Number.isInteger(port) && port >= 1 && port <= 65_535 ? port : undefined;
}

/** `new URL` is of no use here: it rewrites paths, and a finding's path is part of its identity. */
export function parseLocation(text: string): Location | undefined {
  const [, rawScheme, authority = '', path] =
    /^(?:([a-z][\w+.-]*):\/\/)?([^/?#]*)([^?#]*)/i.exec(text.trim()) ?? [];
  const scheme = rawScheme?.toLowerCase();
  const hostAndPort = scheme ? authority.slice(authority.lastIndexOf('@') + 1) : authority;
  const portAt = isAddress(hostAndPort) ? -1 : hostAndPort.search(/:\d*$/);
  const host = normalizeHost(portAt === -1 ? hostAndPort : hostAndPort.slice(0, portAt));
  const portText = portAt === -1 ? '' : hostAndPort.slice(portAt + 1);
  const port = portText ? parsePort(portText) : DEFAULT_PORTS.get(scheme ?? '');
  if (!host || (portText && !port)) return undefined;
  return { scheme, host, port, hasExplicitPort: portText !== '', path: path || (scheme ? '/' : undefined) };
}

export function formatEndpoint({ host, port }: Endpoint): string {
  if (!port) return host;
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** An address or a range, as the range's first address and prefix length. */
export function normalizeCidr(text: string): string | undefined {
  const [first = '', prefix, ...rest] = text.trim().split('/');
  const address = normalizeAddress(first);
  if (!address || address.includes('%') || rest.length > 0) return undefined;
  const isV4 = isIP(address) === 4;
  const cidr = `${address}/${prefix ?? (isV4 ? 32 : 128)}`;
  if (!ipaddr.isValidCIDR(cidr)) return undefined;
  const network = (isV4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(cidr);
  return `${network.toString()}/${ipaddr.parseCIDR(cidr)[1]}`;
}

/** `ipaddr.parseCIDR` tries IPv6 first, and its failure for each IPv4 range takes longer than a connection on loopback. */
export function parseRange(range: string): [ipaddr.IPv4 | ipaddr.IPv6, number] {
  return (range.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4).parseCIDR(range);
}

export function isInRange(address: string, range: string): boolean {
  const [parsed, cidr] = [ipaddr.process(address), parseRange(range)];
  return parsed.kind() === cidr[0].kind() && parsed.match(cidr);
}

export function usualWebScheme(port: number | null | undefined): 'http' | 'https' | undefined {
  if (port === 80) return 'http';
  return port === 443 ? 'https' : undefined;
}
