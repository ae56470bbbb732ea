import { formatEndpoint, parseLocation } from '../../primitives/hosts.js';
import type { Attempt } from '../attempt.js';
import type { Absence } from '../check-types.js';
import { Unreachable } from '../egress/failures.js';
import { splitDnsDoubt } from './same-question.js';

/** What the network said of the finding's own port or name, if that was all that happened. */
export function absenceOf({ run }: Attempt): Absence | undefined {
  const { dialer, doubts, finding, target } = run;
  const found = parseLocation(finding?.matchedAt ?? '');
  if (dialer.wasReached || (found && found.host !== target.host)) return undefined;
  if (found?.port && !dialer.deadEnds.has(formatEndpoint(found))) return undefined;
  const [absence, ...others] = new Set(
    [...dialer.deadEnds.values(), ...doubts].map((doubt) =>
      doubt instanceof Unreachable && !splitDnsDoubt(run, doubt.addresses) ? doubt.absence : undefined,
    ),
  );
  const isOnlyTarget = [...dialer.deadEnds.keys()].every(
    (place) => parseLocation(place)?.host === target.host,
  );
  return isOnlyTarget && others.length === 0 ? absence : undefined;
}
