import { parse } from 'tldts';
import { invalidInput } from './errors.js';
import { normalizeCidr, normalizeHost } from './hosts.js';
import { excerpt } from './text.js';

export interface ScopeValue {
  kind: 'DOMAIN' | 'CIDR';
  value: string;
}

/** A domain covers its subdomains anyway, so a leading `*.` or `.` says nothing more. */
export function normalizeDomain(text: string): string | undefined {
  return normalizeHost(text.trim().replace(/^\*?\./, ''));
}

export function parseScopeValue(text: string): ScopeValue {
  const cidr = normalizeCidr(text);
  if (cidr) return { kind: 'CIDR', value: cidr };
  const domain = normalizeDomain(text);
  if (!domain || domain.includes(':') || /^[\d.]+$/.test(domain)) {
    throw invalidInput(
      `${excerpt(text)} is not a domain (example.com) or a range (192.0.2.0/24).`,
      'entries',
    );
  }
  const { isIcann, publicSuffix } = parse(domain);
  if (isIcann && publicSuffix === domain) {
    throw invalidInput(`${excerpt(text)} is a public suffix, which no team owns.`, 'entries');
  }
  return { kind: 'DOMAIN', value: domain };
}
