import { PrismaPg } from '@prisma/adapter-pg';
import { Client, type Pool, type PoolConfig } from 'pg';
import { GlacisError, messageOf } from '../primitives/errors.js';
import { type Endpoint, normalizeHost } from '../primitives/hosts.js';
import type { SecretKeys } from '../primitives/secrets.js';
import { startEmbedded } from './embedded/embedded.js';
import { openEvents } from './events.js';
import { PrismaClient } from './generated/prisma/client.js';
import { migrateQueue } from './jobs.js';
import { migrate } from './migrate.js';
import { createPool } from './pool.js';
import { loadSecretKeys } from './secret-keys.js';
import { type TeamStore, teamStores } from './team-store.js';

export type DatabaseLocation = ({ url: string } | { dataDir: string }) & { secretKeys: SecretKeys };

export interface Database {
  pool: Pool;
  /** Sees every team. It is for authentication and for managing users, teams and keys. */
  prisma: PrismaClient;
  storeOf(teamId: string): TeamStore;
  secretKeys: SecretKeys;
  /** Whether this process is the only one that can be using the database. */
  isEmbedded: boolean;
  close(): Promise<void>;
}

interface Backend {
  config: PoolConfig;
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

export function describeLocation(location: DatabaseLocation): string {
  if ('dataDir' in location) return `the database in ${location.dataDir}`;
  const { host, pathname } = new URL(location.url);
  return `PostgreSQL at ${host}${pathname}`;
}

/** `prepare` is the pool's first use, so that whatever keeps the database from opening is worded alike. */
async function connect(
  location: DatabaseLocation,
  onLost: (error: Error) => void,
  prepare: (pool: Pool) => Promise<unknown>,
): Promise<{ pool: Pool; close: () => Promise<void> }> {
  let backend: Backend | undefined;
  let pool: Pool | undefined;
  const close = async (): Promise<void> => {
    await pool?.end();
    await backend?.stop();
  };
  try {
    backend = 'url' in location ? serverBackend(location.url) : await startEmbedded(location.dataDir, onLost);
    pool = createPool(backend.config);
    await prepare(pool);
    return { pool, close };
  } catch (error) {
    await close();
    if (error instanceof GlacisError) throw error;
    throw new GlacisError('UNAVAILABLE', `Cannot open ${describeLocation(location)}: ${messageOf(error)}`);
  }
}

/** Works on the database as it is, without migrating it. */
export async function withUnmigrated<Result>(
  location: DatabaseLocation,
  onLost: (error: Error) => void,
  work: (pool: Pool) => Promise<Result>,
): Promise<Result> {
  const { pool, close } = await connect(location, onLost, (opened) => opened.query('SELECT 1'));
  try {
    return await work(pool);
  } finally {
    await close();
  }
}

/** Opens and migrates the database. `onLost` is called if the embedded one can no longer be used. */
export async function openDatabase(
  location: DatabaseLocation,
  onLost: (error: Error) => void,
): Promise<Database> {
  let secretKeys: SecretKeys = [];
  const { pool, close } = await connect(location, onLost, async (opened) => {
    secretKeys = loadSecretKeys(location);
    await migrate(opened);
    await migrateQueue(opened);
  });
  const prisma = new PrismaClient({
    adapter: new PrismaPg(pool),
    errorFormat: 'minimal',
    transactionOptions: { maxWait: TRANSACTION_PATIENCE_MS, timeout: TRANSACTION_PATIENCE_MS },
  });
  const events = openEvents(pool);
  return {
    pool,
    prisma,
    storeOf: teamStores(pool, prisma, events, secretKeys),
    secretKeys,
    isEmbedded: 'dataDir' in location,
    close: () => events.close().then(close),
  };
}

/** Where the database listens, if it does. */
export function endpointsOf(location: DatabaseLocation): Endpoint[] {
  if (!('url' in location)) return [];
  // The driver's own reading, since its query parameters and variables can move both.
  const { host, port } = new Client({ connectionString: location.url });
  return host.startsWith('/') ? [{ host: '0.0.0.0', port }] : [{ host: normalizeHost(host) ?? host, port }];
}
