import { type Egress, Refusal } from '../../engine/egress.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import { invalidInput } from '../../primitives/errors.js';
import {
  formatEndpoint,
  isAddress,
  isInRange,
  type Location,
  normalizeCidr,
  parseLocation,
} from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import type { Egresses } from '../network/egress.js';

/** Whether a scan must leave a target alone. `addresses` are those that its name is known to have. */
export type IsExcluded = (target: Location, addresses?: readonly string[]) => boolean;

/** A host is excluded on every port, unless one is written. A URL's path excludes only what lies under it. */
function exclusionOf(text: string): IsExcluded {
  const range = normalizeCidr(text);
  if (range) {
    return ({ host }, addresses = []) =>
      [host, ...addresses].some((each) => isAddress(each) && isInRange(each, range));
  }
  const isWildcard = /^\*?\./.test(text);
  const excluded = /^[\d.]+\/\d+$/.test(text) ? undefined : parseLocation(text.replace(/^\*?\./, ''));
  if (!excluded) {
    throw invalidInput(
      `${excerpt(maskUrls(text))} is not a URL, host:port, host, *.domain or range.`,
      'excludedTargets',
    );
  }
  const folderOf = ({ path = '' }: Location): string => path.replace(/\/?$/, '/');
  return (target, addresses = []) =>
    ([target.host, ...addresses].includes(excluded.host) ||
      (isWildcard && target.host.endsWith(`.${excluded.host}`))) &&
    // A bare host may be tried on any port.
    (!excluded.hasExplicitPort || (target.port ?? excluded.port) === excluded.port) &&
    folderOf(target).startsWith(folderOf(excluded));
}

export function exclusionsOf(texts: readonly string[] | null | undefined): IsExcluded {
  const exclusions = (texts ?? []).map(exclusionOf);
  return (target, addresses) => exclusions.some((isExcluded) => isExcluded(target, addresses));
}

/** A template can name other ports, and follow redirects, so the list of targets alone would not keep it away. */
export function excluding(egresses: Egresses, isExcluded: IsExcluded): Egresses {
  return (route) => {
    const egress = egresses(route);
    const connect: Egress['connect'] = async (request) => {
      const target = parseLocation(formatEndpoint(request));
      if (target && isExcluded(target))
        throw new Refusal(`${formatEndpoint(request)} is excluded from this scan.`);
      return egress.connect(request);
    };
    return Object.assign(Object.create(egress) as Egress, { connect });
  };
}
