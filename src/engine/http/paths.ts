// Plain text operations. `new URL` would resolve dot segments, which are often the whole point of a request.
import { groupBy } from '../../primitives/collections.js';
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
  if (path === '/' && query !== '') return `${folder}/${query}`;
  if (path === '' || path === '/' || base.endsWith(path)) return base + query;
  if (path === folder || path.startsWith(base)) return requested;
  return `${folder}${path.startsWith('/') ? '' : '/'}${requested}`;
}

/** Without its question mark. */
export function queryOf(path: Bytes): Bytes {
  return path.slice(withoutQuery(path).length + 1);
}

/** Puts the target's query before the request's own. */
export function withQuery(path: Bytes, query: Bytes): Bytes {
  if (query === '' || `&${queryOf(path)}&`.includes(`&${query}&`)) return path;
  return `${withoutQuery(path)}?${[query, queryOf(path)].filter(Boolean).join('&')}`;
}

/** As nuclei sends the query of a `path` request: repeated keys together, and no `=` before an empty value. */
export function tidyQuery(query: Bytes): Bytes {
  const parameters = query.split('&').map((parameter) => parameter.replace(/^([^=]*)=$/, '$1'));
  return [...groupBy(parameters, (parameter) => parameter.split('=', 1)[0]).values()].flat().join('&');
}

export function percentDecode(text: Bytes): Bytes {
  return text.replaceAll(/%([\da-f]{2})/gi, (_escape, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
}

/** Go sends a well-formed path as it is. Any other it decodes, if it can, and escapes anew. */
function escapePath(path: Bytes): Bytes {
  const hasStrayPercent = /%(?![\da-f]{2})/i.test(path);
  if (!hasStrayPercent && !/[^\w.~$&+,/:;=@!'()*[\]%-]/.test(path)) return path;
  return percentEncode(hasStrayPercent ? path : percentDecode(path), /[^\w.~$&+,/:;=@-]/g);
}

/** What stands in the request line, as nuclei would send it. */
export function requestTarget(written: Bytes, targetQuery = '', spellQuery = (query: Bytes) => query): Bytes {
  const whole = withQuery(written.split('#', 1)[0] ?? '', targetQuery);
  const query = percentEncode(spellQuery(queryOf(whole)).replaceAll(' ', '+'), /[^!-~]/g);
  const sent = escapePath(withoutQuery(whole)) + (whole.includes('?') ? `?${query}` : '');
  return sent.startsWith('/') || sent === '*' ? sent : `/${sent}`;
}
