// The fourth control: the miss is no accident of one backend, address or moment.
import { isIPv6 } from 'node:net';
import { distinct, plural } from '../../primitives/text.js';
import type { Attempt } from '../attempt.js';
import type { Control } from '../check-types.js';
import { CHECK_LIMITS } from '../limits.js';
import { judgedChains, moveOf } from './answered.js';
import { failed, held } from './controls.js';
import { isOrdinary } from './pages.js';

/** The address for each further attempt. Undefined where there is no choice, as through a proxy. */
export function repeatAddresses({ run: { dialer } }: Attempt): (string | undefined)[] {
  const addresses = distinct([dialer.address, ...dialer.addresses]).slice(0, CHECK_LIMITS.addresses);
  const length = Math.max(CHECK_LIMITS.misses, addresses.length) - 1;
  return Array.from({ length }, (_none, index) => addresses[(index + 1) % addresses.length]);
}

/** Why an attempt that was meant for `address` does not speak for it. */
export function unaskedAddressDoubt(
  { run: { dialer, target } }: Attempt,
  address: string | undefined,
): string | undefined {
  if (!address || dialer.askedAddresses.has(address) || !dialer.addresses.includes(address)) return undefined;
  // Many networks carry only one of IPv4 and IPv6, and the two lead to the same machines.
  if (isIPv6(address) !== isIPv6(dialer.address ?? '')) return undefined;
  return `${target.host} also has the address ${address}, which is down or not in the team's scope, and may still have the weakness. Retest when Glacis can reach it.`;
}

function answersOf(attempt: Attempt): string {
  return judgedChains(attempt)
    .map((chain) => {
      const status = chain.visits.at(-1)?.page?.status ?? 0;
      return moveOf(chain) ? 'a move' : isOrdinary(status) ? 'an ordinary status' : status;
    })
    .join(', ');
}

export function weighRepeats(attempts: Attempt[]): Control {
  const [one, other] = distinct(attempts.map(answersOf));
  if (other !== undefined) {
    return failed(
      'REPEATS',
      `The target answered with ${one?.slice(0, 100)} and then with ${other.slice(0, 100)}, so one of its backends may be failing or different. Retest when it answers steadily.`,
    );
  }
  const addresses = distinct(attempts.flatMap(({ run }) => [...run.dialer.askedAddresses]));
  const spread = addresses.length > 0 ? `, at ${addresses.join(', ')}` : '';
  return held('REPEATS', `It missed in ${plural(attempts.length, 'run')} of ${attempts.length}${spread}.`);
}
