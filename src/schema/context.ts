import { initContextCache } from '@pothos/core';
import type { Actor } from '../domain/access/actor.js';
import { GlacisError } from '../primitives/errors.js';
import { formatCount, LIMITS } from '../primitives/limits.js';

/** Each operation has its own, and so does each event of a subscription. */
export interface Context {
  actor: Actor;
  /** Counts rows against the operation's limit, since nested lists multiply. */
  spendRows(count: number): void;
}

export function createContext(actor: Actor): Context {
  let rowsLeft: number = LIMITS.rowsPerOperation;
  return {
    ...initContextCache(),
    actor,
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
