// The suite runs on the embedded database, or on the PostgreSQL server that TEST_DATABASE_URL names.
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';

export const POSTGRES_URL = process.env.TEST_DATABASE_URL;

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

/** The settings for a database that no server has used. Creating a cluster takes seconds, so one is copied. */
export async function createDatabase(scratch) {
  if (!POSTGRES_URL) {
    const folder = mkdtempSync(join(scratch, 'data-'));
    cpSync(join(scratch, 'empty-cluster'), folder, { recursive: true });
    return { GLACIS_DATA_DIR: folder };
  }
  const url = new URL(POSTGRES_URL);
  url.pathname = databasePrefix(scratch) + randomUUID().slice(0, 8);
  await onPostgres(`CREATE DATABASE ${url.pathname.slice(1)}`);
  return { DATABASE_URL: url.href };
}
