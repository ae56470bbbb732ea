import { parseLocation } from '../../primitives/hosts.js';
import type { Bytes } from '../bytes.js';
import { Doubt } from '../problems.js';
import type { Observed, Run } from '../run.js';

/** Runs a block's exchanges in order, past any that fails. Gives what the block counts as in `flow`. */
export async function runEach<Item>(
  run: Run,
  items: Item[],
  exchange: (item: Item) => Promise<Observed | undefined>,
): Promise<boolean> {
  let isSatisfied = false;
  for (const item of items) {
    const observed = await run.attempt(() => exchange(item));
    if (!observed || observed instanceof Doubt) continue;
    isSatisfied ||= observed.isSatisfied;
    if (observed.endsBlock) break;
  }
  return isSatisfied;
}

/** The port at which a tcp or ssl finding was made. It can differ from the port of the scan's target. */
export function portOfFinding({ finding, target }: Run): number | undefined {
  const found = parseLocation(finding?.matchedAt ?? '');
  return found?.host === target.host && found.hasExplicitPort && !found.scheme?.startsWith('http')
    ? found.port
    : undefined;
}

export function parseAddress(text: Bytes): { host: string; port: number } {
  // `{{Host}}:{{Port}}` gives an IPv6 address without brackets.
  const bare = /^([\da-f.]*:[\da-f.]*:[\da-f:.]*):(\d+)$/i.exec(text);
  const location = parseLocation(bare ? `[${bare[1]}]:${bare[2]}` : text);
  if (!location?.port)
    throw new Doubt('Neither the template nor the target gives a port. Retest with host:port as the target.');
  return { host: location.host, port: location.port };
}
