import { PrismaPg } from '@prisma/adapter-pg';
import { Client, type Pool, type PoolConfig } from 'pg';
import { GlacisError } from '../primitives/errors.js';
import { type Endpoint, normalizeHost } from '../primitives/hosts.js';
import { LIMITS } from '../primitives/limits.js';
import type { SecretKeys } from '../primitives/secrets.js';
import { withCopy } from './embedded/copy.js';
import { startEmbedded } from './embedded/embedded.js';
import { openEvents } from './events.js';
import { PrismaClient } from './generated/prisma/client.js';
import { migrateQueue } from './jobs.js';
import { createReadPool, type ReadClock } from './limited-reads.js';
import { migrate } from './migrate.js';
import { explainOpenFailure } from './open-failures.js';
import { createPool } from './pool.js';
import { watchReadiness } from './readiness.js';
import { loadSecretKeys } from './secret-keys.js';
import { SILENCE_MS } from './silent-sessions.js';
import { type TeamStore, teamStores } from './team-store.js';

export type DatabaseLocation = ({ url: string } | { dataDir: string }) & { secretKeys: SecretKeys };

export interface Database {
  pool: Pool;
  /** For the reads of operations. */
  readPool: Pool;
  /** Sees every team. It is for authentication and for managing users, teams and keys. */
  prisma: PrismaClient;
  storeOf(teamId: string): TeamStore;
  secretKeys: SecretKeys;
  /** Whether this process is the only one that can be using the database. */
  isEmbedded: boolean;
  /** Lends a pool on which one long transaction can read everything, and hold nobody up. */
  withSnapshotPool(work: (pool: Pool) => Promise<void>): Promise<void>;
  /** Throws while the database is out of reach or takes no writes. */
  requireReady(): Promise<void>;
  close(): Promise<void>;
}

interface Backend {
  config: PoolConfig;
  settings?: string;
  /** What differs for the connections of `readPool`. */
  reads: { config?: PoolConfig; settings?: string; clock?: ReadClock };
  stop(): Promise<void>;
}

const CONNECT_TIMEOUT_MS = 10_000;
// The embedded database has one session, so a transaction may have to wait out another's long statement.
const TRANSACTION_PATIENCE_MS = 120_000;

/** `pg` takes these modes for verify-full, with a long warning. Saying so keeps that in its next version too. */
function withExplicitSslMode(url: string): string {
  if (/[?&]uselibpqcompat=true/.test(url)) return url;
  return url.replace(/(?<=[?&]sslmode=)(?:prefer|require|verify-ca)(?=&|$)/, 'verify-full');
}

function serverBackend(url: string): Backend {
  return {
    config: {
      connectionString: withExplicitSslMode(url),
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      application_name: 'glacis',
      // Otherwise a connection to a server that vanished in a failover would wait for ever.
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
    },
    // A server that stops taking a result would otherwise keep its transaction's locks.
    settings: `SET tcp_user_timeout = ${SILENCE_MS}`,
    reads: { settings: `SET statement_timeout = ${LIMITS.statementMs}` },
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
): Promise<{ backend: Backend; pool: Pool; close: () => Promise<void> }> {
  let backend: Backend | undefined;
  let pool: Pool | undefined;
  const close = async (): Promise<void> => {
    await pool?.end();
    await backend?.stop();
  };
  try {
    backend = 'url' in location ? serverBackend(location.url) : await startEmbedded(location.dataDir, onLost);
    pool = createPool({ ...backend.config, pipeline: true }, backend.settings);
    await prepare(pool);
    return { backend, pool, close };
  } catch (error) {
    await close();
    if (error instanceof GlacisError) throw error;
    throw new GlacisError(
      'UNAVAILABLE',
      `Cannot open ${describeLocation(location)}: ${explainOpenFailure(error)}`,
    );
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
  const { backend, pool, close } = await connect(location, onLost, async (opened) => {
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
  const readPool = createReadPool({ ...backend.config, ...backend.reads.config }, backend.reads.settings);
  const isEmbedded = 'dataDir' in location;
  return {
    pool,
    readPool,
    prisma,
    storeOf: teamStores({ pool, prisma, readPool, events, embeddedReadMs: backend.reads.clock, secretKeys }),
    secretKeys,
    isEmbedded,
    withSnapshotPool: (work) => (isEmbedded ? withCopy(pool, location.dataDir, work) : work(pool)),
    close: () => Promise.all([events.close(), readPool.end()]).then(close),
    requireReady: watchReadiness(pool),
  };
}

/** Where the database listens, if it does. */
export function endpointsOf(location: DatabaseLocation): Endpoint[] {
  if (!('url' in location)) return [];
  // The driver's own reading, since its query parameters and variables can move both.
  const { host, port } = new Client({ connectionString: withExplicitSslMode(location.url) });
  return host.startsWith('/') ? [{ host: '0.0.0.0', port }] : [{ host: normalizeHost(host) ?? host, port }];
}
