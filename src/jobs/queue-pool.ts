import type { Pool, QueryConfig } from 'pg';
import { retryDuringOutage } from '../db/failures.js';
import { log } from '../primitives/log.js';

/**
 * The pool as the queue's runners see it: a statement waits out an outage, and never fails. A runner that cannot
 * record the end of a job ends the process with an unhandled rejection or, if it batches them, stops for good.
 * A job whose statement was given up stays locked until the heartbeat frees it.
 */
export function queuePool(pool: Pool, stopping: AbortSignal): Pool {
  const query = (statement: string | QueryConfig, values?: unknown[]): Promise<{ rows: unknown[] }> =>
    retryDuringOutage(() => pool.query(statement, values), stopping).catch((err: unknown) => {
      if (!stopping.aborted) log.error({ err }, 'a statement of the job queue failed');
      return { rows: [] };
    });
  return {
    query,
    // It warns of more slots than connections, but a job holds none while it waits for its target.
    options: { ...pool.options, max: Infinity },
    listeners: pool.listeners.bind(pool),
    // Only its listener passes a callback. That needs a real connection, and reconnects by itself.
    connect: (onConnected?: Parameters<Pool['connect']>[0]) =>
      onConnected ? pool.connect(onConnected) : Promise.resolve({ query, release() {} }),
  } as unknown as Pool;
}
