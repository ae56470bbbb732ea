import { getCiphers, type SecureVersion } from 'node:tls';
import { excerpt } from '../../primitives/text.js';
import { invalid } from '../problems.js';
import { checkDestination } from './check-syntax.js';
import type { Fields } from './fields.js';
import type { BlockBase, Matcher, SslBlock } from './model.js';
import { namesReadBy } from './parse-operators.js';

export const SSL_KEYS = ['address', 'min_version', 'max_version', 'cipher_suites', 'scan_mode'];

export const TLS_VERSIONS = new Map<string, SecureVersion>([
  ['tls10', 'TLSv1'],
  ['tls11', 'TLSv1.1'],
  ['tls12', 'TLSv1.2'],
  ['tls13', 'TLSv1.3'],
]);

/** OpenSSL's name for an IANA cipher suite, if Node can offer it. */
function offerableCipher(ianaName: string): string | undefined {
  const [exchange = '', cipher] = ianaName.replace(/^TLS_/, '').split('_WITH_');
  const name = cipher
    ? `${exchange}_${cipher}`
        .replace(/^RSA_|_CBC|(?<=POLY1305)_SHA256/g, '')
        .replace(/_(128|256)(?=_)/, '$1')
        .replaceAll('_', '-')
    : ianaName;
  return !/PSK|SRP|anon/.test(name) && getCiphers().includes(name.toLowerCase()) ? name : undefined;
}

/** A server cannot choose a cipher that was never offered, so a matcher that waits for one would always miss. */
function unofferableIn(matcher: Matcher): string | undefined {
  if (!namesReadBy(matcher).includes('cipher')) return undefined;
  if (matcher.type !== 'word') return 'a pattern of TLS ciphers';
  const name = matcher.terms.find((term) => !offerableCipher(term));
  return name && `the TLS cipher ${excerpt(name)}`;
}

export function parseSslBlock(fields: Fields, base: BlockBase): SslBlock {
  const address = fields.text('address');
  if (!address) throw invalid('an ssl block needs an address');
  const versions = [fields.text('min_version'), fields.text('max_version')];
  const [minVersion, maxVersion] = versions.map((version) => TLS_VERSIONS.get(version ?? ''));
  const suites = fields.texts('cipher_suites');
  const unofferable = [
    ...versions.map((name) => name && !TLS_VERSIONS.has(name) && `the TLS version ${excerpt(name)}`),
    ...suites.map((name) => !offerableCipher(name) && `the TLS cipher ${excerpt(name)}`),
    ...base.operators.matchers.map(unofferableIn),
  ].find(Boolean);
  return {
    ...base,
    protocol: 'ssl',
    address: checkDestination(address),
    minVersion,
    maxVersion,
    ciphers: suites.flatMap((name) => offerableCipher(name) ?? []),
    unofferable: unofferable || undefined,
  };
}
