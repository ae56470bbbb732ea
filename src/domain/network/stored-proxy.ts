// A proxy's address as it is stored: encrypted if it has a password.
import { parseProxyUrl, type ProxyAddress } from '../../engine/egress/proxy-url.js';
import { encrypt, type SecretKeys, shownPart } from '../../primitives/secrets.js';

export function hasPassword(url: string): boolean {
  return parseProxyUrl(url).password !== undefined;
}

export function toStoredProxy(keys: SecretKeys, url: string, param?: string): string {
  const { password, display } = parseProxyUrl(url, param);
  return password ? encrypt(keys, url.trim(), display) : url.trim();
}

/** Without its password. */
export function shownProxy(stored: string): ProxyAddress {
  return parseProxyUrl(shownPart(stored));
}
