import type { FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Pool, PoolClient } from 'pg';
import { GlacisError } from '../../primitives/errors.js';
import { packageVersion } from '../../primitives/package-files.js';
import { appliedMigration } from '../migrate.js';
import { inTransaction } from '../pool.js';
import { hasUsers, listSequences, listTables } from './catalog.js';
import { BATCH_BYTES, encode, FORMAT, type Part } from './format.js';
import { SELECT_JOBS } from './queue.js';

// Values travel as text, whose spelling must not depend on how a server is configured.
const SNAPSHOT = `
  SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
  SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL IntervalStyle = 'iso_8601'`;

const MAX_ROWS_A_FETCH = 250;
// Speed counts for more than the last few percent.
const GZIP_LEVEL = 3;

async function* fetchRows(client: PoolClient, query: string): AsyncGenerator<Part> {
  await client.query(`DECLARE backup NO SCROLL CURSOR FOR ${query}`);
  for (let count = 10; ;) {
    const rows = (await client.query<{ line: string }>(`FETCH ${count} FROM backup`)).rows.map(
      ({ line }) => line,
    );
    if (rows.length === 0) break;
    yield { rows };
    // Fewer at a time where rows are large.
    const meanLength = rows.reduce((sum, row) => sum + row.length, 0) / rows.length;
    count = Math.min(MAX_ROWS_A_FETCH, Math.ceil(BATCH_BYTES / meanLength));
  }
  await client.query('CLOSE backup');
}

async function* readSnapshot(client: PoolClient): AsyncGenerator<Part> {
  await client.query(SNAPSHOT);
  const migration = await appliedMigration(client);
  if (migration === 0 || !(await hasUsers(client))) {
    throw new GlacisError(
      'NOT_FOUND',
      'Glacis has never run on this database, so there is nothing to back up.',
    );
  }
  const tables = await listTables(client);
  // Holds off a migration, and no reader or writer.
  await client.query(`LOCK ${tables.map(({ sql }) => sql).join()} IN ACCESS SHARE MODE`);

  yield { header: { ...FORMAT, migration, release: packageVersion(), createdAt: new Date().toISOString() } };
  for (const table of tables) {
    yield { table: table.name, columns: table.columns.map(({ name }) => name) };
    const values = table.columns.map(({ sql }) => `${sql}::text COLLATE "C"`).join();
    yield* fetchRows(client, `SELECT to_json(ARRAY[${values}])::text AS line FROM ${table.sql}`);
  }
  // Sequences ignore snapshots. They only go up, so they are past every number in the rows above.
  for (const { name, sql } of await listSequences(client)) {
    const { rows } = await client.query<{ value: string; isCalled: boolean }>(
      `SELECT last_value::text AS value, is_called AS "isCalled" FROM ${sql}`,
    );
    for (const state of rows) yield { sequence: name, ...state };
  }
  yield { queue: 'jobs' };
  yield* fetchRows(client, SELECT_JOBS);
}

/** Writes one snapshot of the whole instance. It takes a file, since a transaction must wait on no network. */
export async function dump(pool: Pool, file: FileHandle, signal?: AbortSignal): Promise<void> {
  await inTransaction(pool, (client) =>
    pipeline(
      encode(readSnapshot(client)),
      createGzip({ level: GZIP_LEVEL, chunkSize: 256 * 1024 }),
      async (chunks: AsyncIterable<Buffer>) => {
        for await (const chunk of chunks) await file.appendFile(chunk);
      },
      { signal },
    ),
  );
}
