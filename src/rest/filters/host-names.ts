import { invalidInput } from '../../primitives/errors.js';
import { parseLocation } from '../../primitives/hosts.js';
import { normalizeDomain } from '../../primitives/scope.js';
import { excerpt } from '../../primitives/text.js';

/** A mistyped name would match nothing, and the empty result would pass for a clean estate. */
export function requireHostNames({
  host,
  hosts,
  domain,
}: Partial<Record<'host' | 'hosts' | 'domain', string[]>>): void {
  for (const [param, texts = []] of Object.entries({ host, hosts, domain })) {
    const wrong = texts.find(
      (text) => !parseLocation(text) && !(param === 'domain' && normalizeDomain(text)),
    );
    if (wrong)
      throw invalidInput(`${param} is not valid: ${excerpt(wrong)} is not a host or a domain.`, param);
  }
}
