import { readdirSync } from 'node:fs';
import type pg from 'pg';
import Postgrator from 'postgrator';
import { GlacisError } from '../primitives/errors.js';
import { packagePath } from '../primitives/package-files.js';
import { inTransaction } from './pool.js';

const OLDEST_POSTGRESQL = 15;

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

/** All or nothing, and one server at a time. */
export async function migrate(pool: pg.Pool): Promise<void> {
  const folder = packagePath('migrations');
  await inTransaction(pool, async (client) => {
    await requireSuitableServer(client);
    await client.query(`SELECT pg_advisory_xact_lock(hashtextextended('glacis migrations', 0))`);
    const postgrator = new Postgrator({
      driver: 'pg',
      // The folder's own name must not be read as a pattern.
      migrationPattern: `${folder.replaceAll('\\', '/').replaceAll(/[*?()[\]{}]/g, '\\$&')}/*.sql`,
      schemaTable: 'glacis_migration',
      execQuery: (statement) => client.query(statement),
    });
    if ((await postgrator.getDatabaseVersion()) > readdirSync(folder).length) {
      throw new GlacisError(
        'UNAVAILABLE',
        'This database was written by a newer Glacis. Upgrade to open it.',
      );
    }
    await postgrator.migrate();
  });
}
