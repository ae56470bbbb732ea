import { readdirSync } from 'node:fs';
import type pg from 'pg';
import Postgrator from 'postgrator';
import { GlacisError } from '../primitives/errors.js';
import { packagePath } from '../primitives/package-files.js';
import { inTransaction } from './pool.js';

const OLDEST_POSTGRESQL = 15;

export const MIGRATION_TABLE = 'glacis_migration';

async function requireSuitableServer(client: pg.PoolClient): Promise<void> {
  const { rows } = await client.query<{ major: number; encoding: string }>(
    `SELECT current_setting('server_version_num')::int / 10000 AS major,
            current_setting('server_encoding') AS encoding`,
  );
  const { major = 0, encoding } = rows[0] ?? {};
  if (major < OLDEST_POSTGRESQL) {
    throw new GlacisError('UNAVAILABLE', `PostgreSQL ${OLDEST_POSTGRESQL} or later is needed, not ${major}.`);
  }
  if (encoding !== 'UTF8') {
    throw new GlacisError('UNAVAILABLE', `The database's encoding must be UTF8, not ${encoding}.`);
  }
}

export function latestMigration(): number {
  return readdirSync(packagePath('migrations')).length;
}

function postgratorOn(client: pg.PoolClient): Postgrator {
  const folder = packagePath('migrations');
  return new Postgrator({
    driver: 'pg',
    // The folder's own name must not be read as a pattern.
    migrationPattern: `${folder.replaceAll('\\', '/').replaceAll(/[*?()[\]{}]/g, '\\$&')}/*.sql`,
    schemaTable: MIGRATION_TABLE,
    execQuery: (statement) => client.query(statement),
  });
}

/** The number of the last migration applied, or 0. A database that is newer than this program is refused. */
export async function appliedMigration(client: pg.PoolClient): Promise<number> {
  const applied = await postgratorOn(client).getDatabaseVersion();
  if (applied > latestMigration()) {
    throw new GlacisError('UNAVAILABLE', 'This database was written by a newer Glacis. Upgrade to open it.');
  }
  return applied;
}

/** Keeps every other process from migrating until the transaction ends. Returns the last migration applied. */
export async function lockMigrations(client: pg.PoolClient): Promise<number> {
  await requireSuitableServer(client);
  await client.query(`SELECT pg_advisory_xact_lock(hashtextextended('glacis migrations', 0))`);
  return appliedMigration(client);
}

/** For a transaction that has called `lockMigrations`. */
export async function applyMigrations(client: pg.PoolClient, upTo = latestMigration()): Promise<void> {
  await postgratorOn(client).migrate(String(upTo));
}

/** All or nothing, and one server at a time. */
export async function migrate(pool: pg.Pool): Promise<void> {
  await inTransaction(pool, async (client) => {
    await lockMigrations(client);
    await applyMigrations(client);
  });
}
