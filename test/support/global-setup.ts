import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { openDatabase } from '../../src/db/database.js';
import { copyDatabase, databasePrefix, onPostgres, POSTGRES_URL } from './databases.js';
import { serve } from './processes.js';

/** The two databases that every other one is copied from. */
async function createOriginals(scratch) {
  if (POSTGRES_URL) {
    await onPostgres(`CREATE DATABASE ${databasePrefix(scratch)}empty`);
  } else {
    mkdirSync(join(scratch, 'empty'));
    await (await PGlite.create(join(scratch, 'empty/postgres'))).close();
  }
  const { DATABASE_URL: url, GLACIS_DATA_DIR: dataDir } = await copyDatabase(scratch, 'empty', 'migrated');
  const database = await openDatabase({ ...(url ? { url } : { dataDir }), secretKeys: [] }, (error) => {
    throw error;
  });
  await database.close();
}

/** Starts the one server that most tests share. Each of them works in a team of its own. */
export default async function setUp(project) {
  const scratch = mkdtempSync(join(tmpdir(), 'glacis-test-'));
  await createOriginals(scratch);
  const server = await serve(await copyDatabase(scratch, 'migrated'));
  project.provide('scratch', scratch);
  project.provide('server', { url: server.url, key: server.key });

  return async () => {
    const { stderr } = await server.stop();
    if (POSTGRES_URL) {
      const databases = await onPostgres(
        `SELECT datname FROM pg_database WHERE starts_with(datname, '${databasePrefix(scratch)}')`,
      );
      for (const { datname } of databases) await onPostgres(`DROP DATABASE ${datname} WITH (FORCE)`);
    }
    rmSync(scratch, { recursive: true, force: true });
    // The tests of faults restart PostgreSQL under it.
    if (stderr !== '' && project.name !== 'faults') {
      process.exitCode = 1;
      console.error(`No test should make the shared server log a fault:\n${stderr}`);
    }
  };
}
