// Plain text operations. `new URL` would resolve dot segments, which are often the whole point of a request.
import { type Bytes, percentEncode } from '../bytes.js';
import { Doubt } from '../problems.js';
import { parseTarget } from '../target.js';
import { DEFAULT_PORTS, type Origin } from './message.js';

const ORIGIN = /^https?:\/\/[^/?#]*/i;

export function isAbsolute(url: Bytes): boolean {
  return ORIGIN.test(url);
}

export function withoutOrigin(url: Bytes): Bytes {
  return url.replace(ORIGIN, '');
}

export function originOf(url: Bytes): Origin {
  const target = isAbsolute(url) ? parseTarget(url) : undefined;
  if (!target)
    throw new Doubt(
      'The template or a redirect gives an address that is not an http or https URL. Check by hand.',
    );
  const scheme = target.scheme === 'https' ? 'https' : 'http';
  return { scheme, host: target.host, port: target.port ?? DEFAULT_PORTS[scheme] };
}

export function withoutQuery(path: Bytes): Bytes {
  return path.split('?', 1)[0] ?? '';
}

/** Puts a raw request's path under the target's, unless one already contains the other. */
export function mergePaths(base: Bytes, requested: Bytes): Bytes {
  if (base === '' || base === '/') return requested;
  const path = withoutQuery(requested);
  const query = requested.slice(path.length);
  const folder = base.replace(/\/$/, '');
  if (path === '' || path === '/' || base.endsWith(path)) return base + query;
  if (path === folder || path.startsWith(base)) return requested;
  return `${folder}${path.startsWith('/') ? '' : '/'}${requested}`;
}

export function withQuery(path: Bytes, query: Bytes): Bytes {
  if (query === '' || `&${path.slice(withoutQuery(path).length + 1)}&`.includes(`&${query}&`)) return path;
  return `${path}${path.includes('?') ? '&' : '?'}${query}`;
}

/** Escapes only what cannot stand in a request line. */
export function requestTarget(path: Bytes, query = ''): Bytes {
  const sent = percentEncode(withQuery(path.split('#', 1)[0] ?? '', query), /[^!-~]/g);
  return sent.startsWith('/') || sent === '*' ? sent : `/${sent}`;
}
