import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { codeOf, GlacisError, messageOf } from '../primitives/errors.js';

const DriverError = z.object({ cause: z.object({ kind: z.string(), originalCode: z.string().optional() }) });

/** Prisma has codes of its own, and keeps its driver's in one of two places. */
const DriverCode = z
  .union([
    DriverError,
    z
      .object({ meta: z.object({ driverAdapterError: DriverError }) })
      .transform(({ meta }) => meta.driverAdapterError),
  ])
  .transform(({ cause }) => cause.originalCode ?? cause.kind);

function databaseCodeOf(error: unknown): string {
  return DriverCode.safeParse(error).data ?? codeOf(error) ?? '';
}

// Socket errors, PostgreSQL's connection and shutdown classes, and Prisma's names for the same.
const CONNECTION_CODES =
  /^(?:ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|E(?:HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|08...|57P0.|53300|DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;

/** `pg` gives these no code, or for a Unix socket one that says too little. */
const CONNECTION_MESSAGES =
  /^Connection terminated|is not queryable|timeout exceeded when trying to connect|^connect ENOENT/;

const DISK_FULL = 'The disk is full. Reading still works, but nothing can be stored until space is freed.';

const WRITE_REFUSALS: Record<string, string> = {
  ENOSPC: DISK_FULL,
  53100: DISK_FULL,
  // The embedded database does this, and so do some hosted ones.
  25006:
    'The database has turned read-only, as it does when its disk is full. Nothing can be stored until space is freed.',
};

/** Whether the database can be read, but for now takes no writes. */
export function isWriteRefusal(error: unknown): boolean {
  return databaseCodeOf(error) in WRITE_REFUSALS;
}

/** What a caller is told of an outage: a failure that is not the statement's fault, and will pass. */
export function toOutageError(error: unknown): GlacisError | undefined {
  const code = databaseCodeOf(error);
  const message =
    CONNECTION_CODES.test(code) || CONNECTION_MESSAGES.test(messageOf(error))
      ? 'The database cannot be reached. Try again shortly.'
      : WRITE_REFUSALS[code];
  return message === undefined ? undefined : new GlacisError('UNAVAILABLE', message);
}

export function isOutage(error: unknown): boolean {
  return toOutageError(error) !== undefined;
}

/** Work whose client has gone may outlast the pool, when the server stops. */
export function isAfterShutdown(error: unknown): boolean {
  return messageOf(error).includes('Cannot use a pool after calling end');
}

const FIRST_WAIT_MS = 100;
const MAX_WAIT_MS = 3000;

/** Tries the work again for as long as an outage lasts, or until the signal says to give up. */
export async function retryDuringOutage<Result>(
  work: () => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, MAX_WAIT_MS)) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !isOutage(error)) throw error;
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }
}

/** For housekeeping that is made up for later, and must not keep a server with a full disk from starting. */
export function ignoreWriteRefusal(error: unknown): void {
  if (!isWriteRefusal(error)) throw error;
}
