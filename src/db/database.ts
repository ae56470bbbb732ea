import { PrismaPg } from '@prisma/adapter-pg';
import type pg from 'pg';
import { GlacisError, messageOf } from '../primitives/errors.js';
import { startEmbedded } from './embedded/embedded.js';
import { PrismaClient } from './generated/prisma/client.js';
import { migrate } from './migrate.js';
import { createPool } from './pool.js';
import { teamStores, type TeamStore } from './team-store.js';

export type DatabaseLocation = { url: string } | { dataDir: string };

export interface Database {
  pool: pg.Pool;
  /** Sees every team. It is for authentication and for managing users, teams and keys. */
  prisma: PrismaClient;
  storeOf(teamId: string): TeamStore;
  /** Whether this process is the only one that can be using the database. */
  isEmbedded: boolean;
  close(): Promise<void>;
}

interface Backend {
  config: pg.PoolConfig;
  stop(): Promise<void>;
}

const CONNECT_TIMEOUT_MS = 10_000;
// The embedded database has one session, so a transaction may have to wait out another's long statement.
const TRANSACTION_PATIENCE_MS = 120_000;

function serverBackend(url: string): Backend {
  return {
    config: {
      connectionString: url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      application_name: 'glacis',
    },
    stop: async () => {},
  };
}

function describeLocation(location: DatabaseLocation): string {
  if ('dataDir' in location) return `the database in ${location.dataDir}`;
  const { host, pathname } = new URL(location.url);
  return `PostgreSQL at ${host}${pathname}`;
}

/** Opens and migrates the database. `onLost` is called if the embedded one can no longer be used. */
export async function openDatabase(
  location: DatabaseLocation,
  onLost: (error: Error) => void,
): Promise<Database> {
  let backend: Backend | undefined;
  let pool: pg.Pool | undefined;
  const close = async (): Promise<void> => {
    await pool?.end();
    await backend?.stop();
  };
  try {
    backend = 'url' in location ? serverBackend(location.url) : await startEmbedded(location.dataDir, onLost);
    pool = createPool(backend.config);
    await migrate(pool);
  } catch (error) {
    await close();
    if (error instanceof GlacisError) throw error;
    throw new GlacisError('UNAVAILABLE', `Cannot open ${describeLocation(location)}: ${messageOf(error)}`);
  }
  const prisma = new PrismaClient({
    adapter: new PrismaPg(pool),
    errorFormat: 'minimal',
    transactionOptions: { maxWait: TRANSACTION_PATIENCE_MS, timeout: TRANSACTION_PATIENCE_MS },
  });
  return { pool, prisma, storeOf: teamStores(pool, prisma), isEmbedded: 'dataDir' in location, close };
}
