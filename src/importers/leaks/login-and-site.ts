// The two fields in which a password most often hides. No message quotes either.
import { invalidInput } from '../../primitives/errors.js';
import { formatEndpoint, normalizeHost, parseLocation, type Location } from '../../primitives/hosts.js';
import type { Login, Site } from './leak-record.js';

const HTTPS_PORT = 443;
const SCHEME = /^[a-z][\w+.-]*:\/\//i;

/** An address is put in lower case. Whatever follows it, as in `address:password`, is dropped. */
export function readLogin(text: string): Login {
  const address = /^(?:mailto:|[^<@]*<)?([^\s@:<]+)@([^\s@:;,|>]+)(?:$|[\s:;,|>])/i.exec(text);
  const [, mailbox = '', domain = ''] = address ?? [];
  const loginDomain = normalizeHost(domain);
  return loginDomain?.includes('.')
    ? { username: `${mailbox.toLowerCase()}@${loginDomain}`, loginDomain }
    : { username: text.replace(/(?<=.):.*/s, '') };
}

function locate(text: string): Location | undefined {
  const scheme = SCHEME.exec(text)?.[0] ?? '';
  const location = parseLocation(text);
  if (location && /[.:]/.test(location.host)) return location;
  // A password with a slash or a `#` in it ends the host early, and the user's name passes for the host.
  const hasUser = /^[^/?#:]*:.*@/s.test(text.slice(scheme.length));
  if (hasUser) return parseLocation(scheme + text.slice(text.lastIndexOf('@') + 1));
  return scheme ? location : undefined;
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Keeps scheme, host, port and path. A user, a query, a fragment or a `:user:password` tail is dropped. */
export function readSite(text: string, holdsPassword: (text: string) => boolean): Site {
  const isApp = /^android:/i.test(text);
  const location = locate(isApp ? text.replace(/\/\/.*@/s, '//') : text);
  if (!location) throw invalidInput('the url is neither a URL nor a host name');
  const { scheme, host, port, path = '' } = location;
  const isUsualPort = port === parseLocation(`${scheme ?? 'https'}://${formatEndpoint({ host })}`)?.port;
  const origin = formatEndpoint({ host, port: isUsualPort ? undefined : port });
  const bare = path.replace(/[\s:;|&].*/s, '');
  const keptPath = holdsPassword(path) || holdsPassword(decoded(path)) ? '/' : bare;
  const url = `${scheme ? `${scheme}://` : ''}${origin}${keptPath}`;
  // An app's id reads like a host name, but names no host.
  return isApp ? { url } : { url, urlHost: host, urlPort: port ?? (scheme ? undefined : HTTPS_PORT) };
}
