// The suite runs on the embedded database, or on the PostgreSQL server that TEST_DATABASE_URL names.
import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';

export const POSTGRES_URL = process.env.TEST_DATABASE_URL;

export const SECRET_KEY = Buffer.alloc(32, 'for tests').toString('base64');

export async function onPostgres(statement, connectionString = POSTGRES_URL) {
  const client = new Client({ connectionString });
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}

/** Names the databases of one run after its scratch folder, so that it can find them again to drop. */
export const databasePrefix = (scratch) => `glacis_test_${Buffer.from(scratch.slice(-6)).toString('hex')}_`;

/** The settings for a copy of `from`, which is "empty" or "migrated". Making either anew takes far longer. */
export async function copyDatabase(scratch, from, name = randomUUID().slice(0, 8)) {
  if (!POSTGRES_URL) {
    cpSync(join(scratch, from), join(scratch, name), { recursive: true });
    return { GLACIS_DATA_DIR: join(scratch, name) };
  }
  const prefix = databasePrefix(scratch);
  await onPostgres(`CREATE DATABASE ${prefix}${name} TEMPLATE ${prefix}${from}`);
  const url = new URL(POSTGRES_URL);
  url.pathname = prefix + name;
  return { DATABASE_URL: url.href, GLACIS_SECRET_KEY: SECRET_KEY };
}
