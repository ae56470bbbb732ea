// The next batch is parsed on the thread that writes this one. Parsed at once, it would hold up each of the
// transaction's short statements, and leave the thread idle during the long ones.
import type { Tx } from '../access/transaction.js';

/** A statement that has not been answered by then is taken to be a long one. */
const SHORT_STATEMENT_MS = 10;

export interface SpareTime {
  /** Resolves when the thread has nothing to do for a transaction. */
  comes: () => Promise<void>;
  during<Result>(tx: Tx, work: (tx: Tx) => Promise<Result>): Promise<Result>;
}

export function spareTime(): SpareTime {
  let spare = Promise.resolve();
  let wake: (() => void) | undefined;
  const begin = (): void => {
    wake?.();
    wake = undefined;
  };
  const end = (): void => {
    if (!wake) spare = new Promise((resolve) => (wake = resolve));
  };
  return {
    comes: () => spare,
    async during(tx, work) {
      let [pendingCount, isOver] = [0, false];
      const query: Tx['query'] = (statement) => {
        const timer = setTimeout(begin, SHORT_STATEMENT_MS);
        pendingCount++;
        return tx.query(statement).finally(() => {
          clearTimeout(timer);
          if (--pendingCount === 0 && !isOver) end();
        });
      };
      end();
      try {
        return await work({ ...tx, query });
      } finally {
        isOver = true;
        begin();
      }
    },
  };
}
