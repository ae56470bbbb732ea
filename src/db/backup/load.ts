import type { Pool, PoolClient } from 'pg';
import { GlacisError } from '../../primitives/errors.js';
import { migrateQueue } from '../jobs.js';
import { applyMigrations, lockMigrations } from '../migrate.js';
import { inTransaction } from '../pool.js';
import { hasUsers, listForeignKeys, listSequences, listTables, type Table } from './catalog.js';
import { damaged, decode } from './format.js';
import { insertJobs } from './queue.js';

async function lockEmptyDatabase(client: PoolClient, migration: number): Promise<void> {
  const applied = await lockMigrations(client);
  const refuse = (reason: string): GlacisError =>
    new GlacisError('CONFLICT', `${reason}. Restore into a new GLACIS_DATA_DIR, or an empty DATABASE_URL.`);
  if (applied === 0 ? (await listTables(client)).length > 0 : await hasUsers(client)) {
    throw refuse('This database already holds data');
  }
  if (applied > migration) throw refuse('This database has the tables of a later release than the backup');
}

/** The file's names only pick among the catalog's. */
function insertionInto(table: Table, names: string[]): string {
  if (names.length !== table.columns.length || table.columns.some(({ name }) => !names.includes(name))) {
    throw damaged(`the columns of ${table.name} are not those of its migration`);
  }
  const values = table.columns.map(({ name, type }) => `(r->>${names.indexOf(name)})::${type}`);
  return `INSERT INTO ${table.sql} (${table.columns.map(({ sql }) => sql).join()}) OVERRIDING SYSTEM VALUE
          SELECT ${values.join()} FROM jsonb_array_elements($1::jsonb) r`;
}

async function insertParts(client: PoolClient, path: string, tables: Table[]): Promise<string[]> {
  const sequences = await listSequences(client);
  const awaited = new Set([...tables, ...sequences]);
  const leftOut: string[] = [];
  let insert: ((rows: string) => Promise<unknown>) | undefined;
  for await (const part of decode(path)) {
    if ('rows' in part) {
      await insert?.(`[${part.rows.join()}]`);
    } else if ('table' in part) {
      const table = tables.find(({ name }) => name === part.table);
      const statement = table && insertionInto(table, part.columns);
      insert = statement === undefined ? undefined : (rows) => client.query(statement, [rows]);
      // Someone's own table beside ours must not make every backup useless.
      if (table) awaited.delete(table);
      else leftOut.push(part.table);
    } else if ('sequence' in part) {
      const sequence = sequences.find(({ name }) => name === part.sequence);
      if (!sequence) continue;
      await client.query('SELECT setval($1::regclass, $2::bigint, $3)', [
        sequence.sql,
        part.value,
        part.isCalled,
      ]);
      awaited.delete(sequence);
    } else if ('queue' in part) {
      insert = (rows) => insertJobs(client, rows);
    }
  }
  const [missing] = awaited;
  if (missing) throw damaged(`${missing.name} is missing`);
  return leftOut;
}

/**
 * Loads a backup that was made at `migration` into an empty database, and migrates on from there. Returns
 * the names of the tables in the file that no migration makes. `finish` runs last, in the same transaction.
 */
export async function load(
  pool: Pool,
  path: string,
  migration: number,
  finish: (client: PoolClient) => Promise<void>,
): Promise<string[]> {
  // The empty tables are committed first: before PostgreSQL 17, no row may use a value that its own
  // transaction added to an enum. If the rest fails, they still count as an empty database.
  await inTransaction(pool, async (client) => {
    await lockEmptyDatabase(client, migration);
    await applyMigrations(client, migration);
  });
  await migrateQueue(pool);

  return inTransaction(pool, async (client) => {
    await lockEmptyDatabase(client, migration);
    const tables = await listTables(client);
    const foreignKeys = await listForeignKeys(client);
    const names = tables.map(({ sql }) => sql);
    await client.query(`LOCK ${names.join()}`);
    // A server that started a moment ago may have made its first user while we waited for that lock.
    await lockEmptyDatabase(client, migration);

    const run = async (statements: string[]): Promise<unknown> => client.query(statements.join(';'));
    // An owner may do all this, whereas switching foreign keys off takes a superuser.
    await run(foreignKeys.map(({ drop }) => drop));
    await run(names.map((name) => `ALTER TABLE ${name} DISABLE TRIGGER USER`));
    // Some migrations insert rows, which the backup has too.
    await client.query(`TRUNCATE ${names.join()}`);
    const leftOut = await insertParts(client, path, tables);
    await client.query(`ANALYZE ${names.join()}`);
    await run(names.map((name) => `ALTER TABLE ${name} ENABLE TRIGGER USER`));
    await run(foreignKeys.map(({ add }) => add));

    await applyMigrations(client);
    await finish(client);
    return leftOut;
  });
}
