import type pg from 'pg';
import type { Events, Topic } from './events.js';
import type { PrismaClient } from './generated/prisma/client.js';
import { inTransaction } from './pool.js';
import { sql, TEAM, type Sql, type TeamSql } from './sql.js';
import { refreshStatistics } from './statistics.js';
import { confineToTeam, type TeamPrisma } from './team-prisma.js';

export type { TeamSql };

/** The only way to a team's rows. */
export interface TeamStore extends TeamSql {
  prisma: TeamPrisma;
  /**
   * Runs a transaction that has the team's rows to itself, across all servers. Work inside may read,
   * decide and write without a race or a deadlock. It must use only `tx`, and wait on no network.
   */
  write<Result>(work: (tx: TeamSql) => Promise<Result>): Promise<Result>;
  /** With an id, only for events about that. Returns what stops it. */
  listen(topic: Topic, id: string | undefined, onEvent: () => void): () => void;
  /** Tells the query planner, if it needs telling, that the team may now have this many rows in a table. */
  expectRows(table: string, rowCount: number): Promise<void>;
}

function bindTeam(connection: pg.Pool | pg.PoolClient, teamId: string): TeamSql {
  return {
    async query<Row extends pg.QueryResultRow>(statement: Sql): Promise<Row[]> {
      if (!statement.values.includes(TEAM)) throw new Error(`No team in the statement: ${statement.text}`);
      const values = statement.values.map((value) => (value === TEAM ? teamId : value));
      return (await connection.query<Row>(statement.text, values)).rows;
    },
  };
}

/** A connection runs one statement at a time. The rest wait in order, and may be prepared meanwhile. */
async function inTurn<Result>({ query }: TeamSql, work: (tx: TeamSql) => Promise<Result>): Promise<Result> {
  let last: Promise<unknown> | undefined;
  let isOver = false;
  try {
    return await work({
      async query<Row extends pg.QueryResultRow>(statement: Sql): Promise<Row[]> {
        // Where one part of the work has failed, another must not go on outside the transaction.
        const send = (): Promise<Row[]> =>
          isOver ? Promise.reject(new Error('The transaction is over.')) : query<Row>(statement);
        const own = last?.then(send) ?? send();
        last = own;
        const rows = await own;
        if (last === own) last = undefined;
        return rows;
      },
    });
  } finally {
    isOver = true;
  }
}

export function teamStores(
  pool: pg.Pool,
  prisma: PrismaClient,
  events: Events,
): (teamId: string) => TeamStore {
  // Writers queue here before they take a connection, so that those who wait cannot starve the readers.
  const lastWrites = new Map<string, Promise<unknown>>();

  async function write<Result>(teamId: string, work: (tx: TeamSql) => Promise<Result>): Promise<Result> {
    const run = (): Promise<Result> =>
      inTransaction(pool, async (client) => {
        const tx = bindTeam(client, teamId);
        await tx.query(sql`SELECT pg_advisory_xact_lock(hashtextextended(${TEAM}, 0))`);
        return inTurn(tx, work);
      });
    const thisWrite = lastWrites.get(teamId)?.then(run, run) ?? run();
    lastWrites.set(teamId, thisWrite);
    try {
      return await thisWrite;
    } finally {
      if (lastWrites.get(teamId) === thisWrite) lastWrites.delete(teamId);
    }
  }

  const stores = new Map<string, TeamStore>();
  return (teamId) => {
    const store = stores.get(teamId) ?? {
      ...bindTeam(pool, teamId),
      prisma: confineToTeam(prisma, teamId),
      write: (work) => write(teamId, work),
      listen: (topic, id, onEvent) => events.listen(teamId, topic, id, onEvent),
      expectRows: (table, rowCount) => refreshStatistics(pool, teamId, table, rowCount),
    };
    stores.set(teamId, store);
    return store;
  };
}
