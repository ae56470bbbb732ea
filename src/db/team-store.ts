import { PrismaPg } from '@prisma/adapter-pg';
import pLimit from 'p-limit';
import type { Pool, QueryResultRow } from 'pg';
import type { Budget } from '../primitives/budget.js';
import type { SecretKeys } from '../primitives/secrets.js';
import type { Events, Topic } from './events.js';
import { PrismaClient } from './generated/prisma/client.js';
import { type RunRead, teamReads } from './limited-reads.js';
import { type Sql, sql, TEAM, type TeamSql } from './sql.js';
import { refreshStatistics } from './statistics.js';
import { confineToTeam, type TeamPrisma, type TeamReader } from './team-prisma.js';
import { type Connection, createTransactions } from './transactions.js';

export type { TeamSql };

/** Reads a team's rows, inside a transaction or outside. */
export interface TeamDb extends TeamSql {
  teamId: string;
  prisma: TeamReader;
  secretKeys: SecretKeys;
}

export interface TeamTransaction extends TeamDb {
  prisma: TeamPrisma;
}

/** The only way to a team's rows. */
export interface TeamStore extends TeamDb {
  /**
   * Runs a transaction that has the team's rows to itself, across all servers. Work inside may read,
   * decide and write without a race or a deadlock. It must use only `tx`, and wait on no network.
   */
  write<Result>(work: (tx: TeamTransaction) => Promise<Result>): Promise<Result>;
  /** With an id, only for events about that. Returns what stops it. */
  listen(topic: Topic, id: string | undefined, onEvent: () => void): () => void;
  /** Tells the query planner, if it needs telling, that the team may now have this many rows in a table. */
  expectRows(table: string, rowCount: number): Promise<void>;
  /** The same store, whose reads outside a transaction are limited in time and size, and charged to the budget. */
  limitedTo(budget: Budget): TeamStore;
}

function bindTeam(connection: Connection, teamId: string): TeamSql['query'] {
  return async <Row extends QueryResultRow>(statement: Sql): Promise<Row[]> => {
    if (!statement.values.includes(TEAM)) throw new Error(`No team in the statement: ${statement.text}`);
    const values = statement.values.map((value) => (value === TEAM ? teamId : value));
    return (await connection.query({ text: statement.text, values })).rows as Row[];
  };
}

type Models = Record<string, Record<string, (args: unknown) => Promise<unknown>>>;

/** An extension would do, but costs more to make than a small operation takes. */
function runningEach(prisma: TeamReader, run: RunRead): TeamReader {
  return new Proxy(prisma, {
    get: (_client, model: string) => {
      const methods = (prisma as unknown as Models)[model];
      return (
        methods &&
        new Proxy(methods, {
          get: (_model, method: string) => (args: unknown) => run(async () => methods[method]?.(args)),
        })
      );
    },
  });
}

interface Connections {
  pool: Pool;
  prisma: PrismaClient;
  /** Made by `createReadPool`. */
  readPool: Pool;
  events: Events;
  isEmbedded: boolean;
  secretKeys: SecretKeys;
}

export function teamStores({
  pool,
  prisma,
  readPool,
  events,
  isEmbedded,
  secretKeys,
}: Connections): (teamId: string) => TeamStore {
  const readPrisma = new PrismaClient({ adapter: new PrismaPg(readPool), errorFormat: 'minimal' });
  const transactions = createTransactions(pool);

  function createStore(teamId: string): TeamStore {
    const writer = confineToTeam(transactions.prisma, teamId);
    // Writers queue here before they take a connection, so that those who wait cannot starve the readers.
    const inTurn = pLimit(1);
    const reader = { query: bindTeam(readPool, teamId), prisma: confineToTeam(readPrisma, teamId) };
    const readsFor = teamReads(isEmbedded);
    const store: TeamStore = {
      teamId,
      secretKeys,
      query: bindTeam(pool, teamId),
      prisma: confineToTeam(prisma, teamId),
      write: (work) =>
        inTurn(() =>
          transactions.run(writer, async (tx, connection) => {
            const query = bindTeam(connection, teamId);
            await query(sql`SELECT pg_advisory_xact_lock(hashtextextended(${TEAM}, 0))`);
            return work({ teamId, secretKeys, query, prisma: tx });
          }),
        ),
      listen: (topic, id, onEvent) => events.listen(teamId, topic, id, onEvent),
      expectRows: (table, rowCount) => refreshStatistics(pool, teamId, table, rowCount),
      limitedTo(budget) {
        const run = readsFor(budget);
        return {
          ...store,
          query: (statement) => run(() => reader.query(statement)),
          prisma: runningEach(reader.prisma, run),
        };
      },
    };
    return store;
  }

  const stores = new Map<string, TeamStore>();
  return (teamId) => {
    const store = stores.get(teamId) ?? createStore(teamId);
    stores.set(teamId, store);
    return store;
  };
}
