import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../primitives/errors.js';

// Socket errors, PostgreSQL's connection and shutdown classes, and Prisma's codes for the same.
const CONNECTION_CODES =
  /^(?:ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|08...|57P0.|53300|P100[128]|P1017)$/;

/** Whether the database is out of reach, as opposed to having refused a statement. */
export function isConnectionFailure(error: unknown): boolean {
  // `pg` gives these no code.
  return (
    CONNECTION_CODES.test(codeOf(error) ?? '') ||
    /^Connection terminated|is not queryable|terminating connection|the database system is|timeout exceeded when trying to connect/.test(
      messageOf(error),
    )
  );
}

/** Work whose client has gone may outlast the pool, when the server stops. */
export function isAfterShutdown(error: unknown): boolean {
  return messageOf(error).includes('Cannot use a pool after calling end');
}

const RETRY_AFTER_MS = 500;

/** Tries the work again for as long as the database is out of reach, or until the signal says to give up. */
export async function retryDuringOutage<Result>(
  work: () => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !isConnectionFailure(error)) throw error;
      await sleep(RETRY_AFTER_MS);
    }
  }
}
