import { invalidInput } from '../../primitives/errors.js';
import { formatEndpoint, parseLocation } from '../../primitives/hosts.js';

export interface ProxyAddress {
  host: string;
  port: number;
  username?: string;
  password?: string;
  /** Without the password, so it can be shown and logged. */
  display: string;
}

const DEFAULT_SOCKS_PORT = 1080;
const LONGEST_CREDENTIAL = 255;

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Reads `socks5://[user:password@]host:port`, `socks5h://…` or `host:port`. Its errors never quote the text. */
export function parseProxyUrl(text: string, param?: string): ProxyAddress {
  const [, scheme, rest = ''] = /^(?:([a-z][\w+.-]*):\/\/)?(.*)$/is.exec(text.trim()) ?? [];
  const at = rest.lastIndexOf('@');
  const hostAndPort = rest.slice(at + 1).replace(/\/$/, '');
  const location = /[/?#]/.test(hostAndPort) ? undefined : parseLocation(hostAndPort);
  const port = location?.port ?? (scheme ? DEFAULT_SOCKS_PORT : undefined);
  if (!location || !port || !/^socks5h?$/i.test(scheme ?? 'socks5')) {
    throw invalidInput('A proxy is written socks5://host:port or socks5://user:password@host:port.', param);
  }
  const [user = '', ...secret] = rest.slice(0, Math.max(0, at)).split(':');
  const [username, password] = [decode(user), decode(secret.join(':'))];
  if ([username, password].some((part) => Buffer.byteLength(part) > LONGEST_CREDENTIAL)) {
    throw invalidInput(
      `A proxy's user name and password are limited to ${LONGEST_CREDENTIAL} bytes each.`,
      param,
    );
  }
  const endpoint = { host: location.host, port };
  return {
    ...endpoint,
    username: username || undefined,
    password: password || undefined,
    display: `socks5://${username ? `${encodeURIComponent(username.toWellFormed())}@` : ''}${formatEndpoint(endpoint)}`,
  };
}
