import { parse as parseHost } from 'tldts';
import { formatEndpoint, type Location, parseLocation } from '../primitives/hosts.js';
import { type Bytes, fromText } from './bytes.js';
import type { Values } from './dsl/values.js';

export interface Target extends Omit<Location, 'path'> {
  /** As written, and empty if there was none. */
  path: Bytes;
  /** Without its question mark. */
  query: Bytes;
  hasLogin: boolean;
}

export function parseTarget(text: string): Target | undefined {
  const location = parseLocation(text);
  const [, authority = '', path = '', query = ''] =
    /^(?:[a-z][\w+.-]*:\/\/)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/i.exec(text.trim()) ?? [];
  return (
    location && {
      ...location,
      path: fromText(path),
      query: fromText(query),
      hasLogin: authority.includes('@'),
    }
  );
}

export function withPort(target: Target, port: number): Target {
  return { ...target, port, hasExplicitPort: true };
}

export function bracketed(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

function hostnameOf(target: Target): string {
  return target.hasExplicitPort ? formatEndpoint(target) : bracketed(target.host);
}

/** The target as one text, without its login. */
export function inputOf(target: Target): Bytes {
  const { scheme, path, query } = target;
  return `${scheme ? `${scheme}://` : ''}${hostnameOf(target)}${path}${query && `?${query}`}`;
}

export function targetVariables(target: Target): Values {
  const { scheme, host, port, path, query } = target;
  const hostname = hostnameOf(target);
  const root = scheme ? `${scheme}://${hostname}` : hostname;
  const lastSlash = path.lastIndexOf('/');
  const { domain, domainWithoutSuffix, publicSuffix, subdomain } = parseHost(host);
  return new Map(
    Object.entries({
      BaseURL: root + path,
      Input: root + path,
      RootURL: root,
      Hostname: hostname,
      Host: host,
      FQDN: host,
      Port: String(port ?? ''),
      Scheme: scheme ?? '',
      Path: lastSlash === 0 ? '/' : path.slice(0, Math.max(0, lastSlash)),
      File: path.split('/').findLast((segment) => segment !== '') ?? '',
      Query: query && `?${query}`,
      RDN: domain ?? '',
      DN: domainWithoutSuffix ?? '',
      TLD: publicSuffix ?? '',
      SD: subdomain ?? '',
    }),
  );
}
