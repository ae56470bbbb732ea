import DataLoader from 'dataloader';
import type { Actor } from '../domain/access/actor.js';
import { GlacisError } from '../primitives/errors.js';
import { formatCount, LIMITS } from '../primitives/limits.js';
import { distinct } from '../primitives/text.js';

/** One for each operation. */
export interface Context {
  actor: Actor;
  /** Gathers the keys asked for under one name, and has the first caller's `load` answer them all at once. */
  batch<Value>(
    name: string,
    key: string,
    load: (keys: string[]) => Promise<Map<string, Value>>,
  ): Promise<Value | undefined>;
  /** Makes a value the first time that its name is asked for, and gives the same one after that. */
  once<Value>(name: string, make: () => Value): Value;
  /** Counts rows against the operation's limit, since nested lists multiply. */
  spendRows(count: number): void;
  /** Each event of a subscription starts afresh. */
  renew(): void;
}

function createLoader<Value>(
  load: (keys: string[]) => Promise<Map<string, Value>>,
): DataLoader<string, Value | undefined> {
  const loadInOrder = async (keys: readonly string[]): Promise<(Value | undefined)[]> => {
    const values = await load(distinct(keys));
    return keys.map((key) => values.get(key));
  };
  // Nothing is cached, so a field never misses what a mutation before it has changed.
  return new DataLoader(loadInOrder, { cache: false });
}

export function createContext(actor: Actor): Context {
  const made = new Map<string, unknown>();
  let rowsLeft: number = LIMITS.rowsPerOperation;

  function once<Value>(name: string, make: () => Value): Value {
    if (!made.has(name)) made.set(name, make());
    return made.get(name) as Value;
  }

  return {
    actor,
    once,
    batch: (name, key, load) => once(name, () => createLoader(load)).load(key),
    renew() {
      made.clear();
      rowsLeft = LIMITS.rowsPerOperation;
    },
    spendRows(count) {
      rowsLeft -= count;
      if (rowsLeft >= 0) return;
      throw new GlacisError(
        'TOO_LARGE',
        `The answer would hold over the limit of ${formatCount(LIMITS.rowsPerOperation)} rows. Ask for smaller pages.`,
      );
    },
  };
}
