import { EventEmitter } from 'node:events';
import { PrismaPg } from '@prisma/adapter-pg';
import pLimit from 'p-limit';
import { Pool, type PoolClient, type QueryConfig, type QueryResult } from 'pg';
import { type Prisma, PrismaClient } from './generated/prisma/client.js';
import { endingSilentBlockers } from './silent-sessions.js';

/** One connection, for the length of one transaction. */
export interface Connection {
  query(statement: QueryConfig): Promise<QueryResult>;
}

interface LentConnection extends Connection {
  /** Commits, holds no connection while it waits, and begins another transaction. */
  beginAgain(wait: () => Promise<void>): Promise<void>;
}

export interface Transactions {
  /** It has no connection of its own: use it, or an extension of it, only through `run`. */
  prisma: PrismaClient;
  run<Result>(
    prisma: PrismaClient,
    work: (tx: Prisma.TransactionClient, connection: LentConnection) => Promise<Result>,
  ): Promise<Result>;
}

/** A bulk change may take minutes, and on the embedded database a transaction waits for every other. */
const NO_TIME_LIMIT = { maxWait: 2 ** 31 - 1, timeout: 2 ** 31 - 1 };

/** Statements are sent in order. Once one has failed, no other part of the work can go on outside the transaction. */
async function lend(pool: Pool): Promise<LentConnection & { giveBack(isBroken: boolean): void }> {
  /** Set while it commits and begins again. */
  let pause: Promise<void> | undefined;
  let client: PoolClient | undefined = await pool.connect();
  let isOver = false;
  let firstFailure: unknown;
  const send = (statement: QueryConfig): Promise<QueryResult> =>
    isOver || !client
      ? Promise.reject(new Error('The transaction is over.'))
      : client.query(statement).catch((error: unknown) => {
          // Those that were sent behind it say only that the transaction has failed.
          throw (firstFailure ??= error);
        });
  const giveBack = (isBroken: boolean): void => {
    client?.release(isBroken);
    client = undefined;
  };
  // It waits for no answer, so that the database works on one statement while the next is being made.
  const query = (statement: QueryConfig): Promise<QueryResult> =>
    pause ? pause.then(() => query(statement)) : send(statement);
  async function commitAndBegin(wait: () => Promise<void>): Promise<void> {
    await send({ text: 'COMMIT' });
    giveBack(false);
    await wait();
    client = await pool.connect();
    await send({ text: 'BEGIN' });
  }
  const beginAgain = (wait: () => Promise<void>): Promise<void> =>
    pause
      ? pause.then(() => beginAgain(wait))
      : (pause = commitAndBegin(wait).finally(() => (pause = undefined)));
  return Object.assign(new EventEmitter(), {
    query,
    beginAgain,
    giveBack,
    // Prisma calls this when its transaction has ended.
    release: () => void (isOver = true),
  });
}

/**
 * Prisma's transactions, on a connection that plain SQL can use as well. Prisma's own raw queries would do,
 * but take five times the processor time for the parameters of an import's batch.
 */
export function createTransactions(pool: Pool): Transactions {
  const lender = new Pool();
  const oneAtATime = pLimit(1);
  return {
    prisma: new PrismaClient({ adapter: new PrismaPg(lender), errorFormat: 'minimal' }),
    async run(prisma, work) {
      const connection = await lend(pool);
      let taken = (): void => {};
      try {
        const { result } = await oneAtATime(async () => {
          lender.connect = (async () => (taken(), connection)) as never;
          const started = prisma.$transaction((tx) => work(tx, connection), NO_TIME_LIMIT);
          await Promise.race([started, new Promise<void>((resolve) => (taken = resolve))]);
          return { result: started };
        });
        const value = await endingSilentBlockers(pool, result);
        connection.giveBack(false);
        return value;
      } catch (error) {
        // Closing the connection rolls back, and works whatever state it is in.
        connection.giveBack(true);
        throw error;
      }
    },
  };
}
