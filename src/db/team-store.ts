import { hash } from 'node:crypto';
import { PrismaPg } from '@prisma/adapter-pg';
import pLimit from 'p-limit';
import type { Pool, QueryResultRow } from 'pg';
import type { Budget } from '../primitives/budget.js';
import type { SecretKeys } from '../primitives/secrets.js';
import { confineReader, confineWriter } from './confinement.js';
import type { Events, Topic } from './events.js';
import { PrismaClient } from './generated/prisma/client.js';
import { type ReadClock, type RunRead, teamReads } from './limited-reads.js';
import {
  isPrepared,
  OWNERS,
  prepared,
  type Sql,
  sql,
  TEAM,
  type TeamSql,
  withAlternativesChosen,
} from './sql.js';
import { refreshStatistics } from './statistics.js';
import { confineToTeam, type TeamPrisma, type TeamReader } from './team-prisma.js';
import { type Connection, createTransactions } from './transactions.js';

export type { TeamSql };

/** Reads a team's rows, inside a transaction or outside. */
export interface TeamDb extends TeamSql {
  teamId: string;
  /** Null unless it shows only what these owners have. */
  ownerIds: readonly string[] | null;
  prisma: TeamReader;
  secretKeys: SecretKeys;
}

export interface TeamTransaction extends TeamDb {
  prisma: TeamPrisma;
  /**
   * For a change that grows with its input: commits what is done, and goes on once those who wait have had their
   * turn. What was read before may have changed by then.
   */
  yieldTurn(): Promise<void>;
}

/** The only way to a team's rows. */
export interface TeamStore extends TeamDb {
  /**
   * Runs a transaction that has the team's rows to itself, across all servers. Work inside may read,
   * decide and write without a race or a deadlock. It must use only `tx`, and wait on no network.
   */
  write<Result>(work: (tx: TeamTransaction) => Promise<Result>): Promise<Result>;
  /** How long a transaction of work that comes in batches should take. */
  turnMs: number;
  /** With an id, only for events about that. Returns what stops it. */
  listen(topic: Topic, id: string | undefined, onEvent: () => void): () => void;
  /** Tells the query planner, if it needs telling, that the team may now have this many rows in a table. */
  expectRows(table: string, rowCount: number): Promise<void>;
  /** The same store, whose reads outside a transaction are limited in time and size, and charged to the budget. */
  limitedTo(budget: Budget): TeamStore;
  /** The team's store as a member sees it who is confined to these owners, or with null, to none. */
  confinedTo(ownerIds: readonly string[] | null): TeamStore;
}

/** On the embedded database reads wait too, so one request may wait behind several transactions. */
const TURN_MS = { server: 600, embedded: 300 };

function bind(connection: Connection, teamId: string, ownerIds: TeamDb['ownerIds']): TeamSql['query'] {
  return async <Row extends QueryResultRow>(given: Sql): Promise<Row[]> => {
    const statement = withAlternativesChosen(given, ownerIds !== null);
    const { text } = statement;
    if (!statement.values.includes(TEAM)) throw new Error(`No team in the statement: ${text}`);
    const values = statement.values.map((value) =>
      value === TEAM ? teamId : value === OWNERS ? ownerIds : value,
    );
    const name = isPrepared(given) ? hash('sha1', text) : undefined;
    return (await connection.query({ name, text, values })).rows as Row[];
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
  embeddedReadMs?: ReadClock;
  secretKeys: SecretKeys;
}

export function teamStores({
  pool,
  prisma,
  readPool,
  events,
  embeddedReadMs,
  secretKeys,
}: Connections): (teamId: string) => TeamStore {
  const readPrisma = new PrismaClient({ adapter: new PrismaPg(readPool), errorFormat: 'minimal' });
  const transactions = createTransactions(pool);

  function createStore(teamId: string): TeamStore {
    // Writers queue here before they take a connection, so that those who wait cannot starve the readers.
    const inTurn = pLimit(1);
    const nextTurn = (): Promise<() => void> =>
      new Promise((begin) => void inTurn(() => new Promise<void>((end) => begin(end))));
    const readsFor = teamReads(embeddedReadMs);
    const views = new Map<string | undefined, TeamStore>();

    function createView(ownerIds: TeamDb['ownerIds']): TeamStore {
      const clientOf = (client: PrismaClient, confine: typeof confineReader): PrismaClient =>
        ownerIds ? confine(confineToTeam(client, teamId), ownerIds) : confineToTeam(client, teamId);
      const writer = clientOf(transactions.prisma, confineWriter);
      const reader = { query: bind(readPool, teamId, ownerIds), prisma: clientOf(readPrisma, confineReader) };
      const store: TeamStore = {
        teamId,
        ownerIds,
        secretKeys,
        query: bind(pool, teamId, ownerIds),
        prisma: clientOf(prisma, confineReader),
        async write(work) {
          let endTurn = await nextTurn();
          const queueAgain = async (): Promise<void> => {
            endTurn();
            endTurn = await nextTurn();
          };
          try {
            return await transactions.run(writer, async (tx, connection) => {
              const query = bind(connection, teamId, ownerIds);
              const lock = (): Promise<unknown> =>
                query(prepared(sql`SELECT pg_advisory_xact_lock(hashtextextended(${TEAM}, 0))`));
              const yieldTurn = async (): Promise<void> => {
                await connection.beginAgain(queueAgain);
                await lock();
              };
              await lock();
              return work({ teamId, ownerIds, secretKeys, query, prisma: tx, yieldTurn });
            });
          } finally {
            endTurn();
          }
        },
        turnMs: embeddedReadMs ? TURN_MS.embedded : TURN_MS.server,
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
        confinedTo,
      };
      return store;
    }

    function confinedTo(ownerIds: TeamDb['ownerIds']): TeamStore {
      const view = views.get(ownerIds?.join()) ?? createView(ownerIds);
      views.set(ownerIds?.join(), view);
      return view;
    }
    return confinedTo(null);
  }

  const stores = new Map<string, TeamStore>();
  return (teamId) => {
    const store = stores.get(teamId) ?? createStore(teamId);
    stores.set(teamId, store);
    return store;
  };
}
