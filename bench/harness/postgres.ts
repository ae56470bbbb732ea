// A PostgreSQL server of the benchmark's own, on loopback.
import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { freePort, start } from './processes.js';

/** Keep docs/performance.md in step. */
const SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  log_min_messages: 'fatal',
  shared_buffers: '2GB',
  work_mem: '32MB',
  max_wal_size: '8GB',
  random_page_cost: '1.1',
};

const NOBODY = 65_534;
const DEBIAN_HOME = '/usr/lib/postgresql';

function programsFolder(): string {
  if (process.env.PG_BIN) return process.env.PG_BIN;
  const newest = existsSync(DEBIAN_HOME) ? Math.max(...readdirSync(DEBIAN_HOME).map(Number)) : undefined;
  if (!newest) throw new Error('Install PostgreSQL, or set PG_BIN to the folder that has initdb.');
  return `${DEBIAN_HOME}/${newest}/bin`;
}

export async function query<Row extends pg.QueryResultRow>(url: string, statement: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(statement)).rows;
  } finally {
    await client.end();
  }
}

export interface Postgres extends AsyncDisposable {
  version: string;
  urlOf(database: string): string;
  /** Replaces the database with an empty one, or with a copy of another. Returns its URL. */
  recreate(database: string, original?: string): Promise<string>;
}

export async function startPostgres(folder: string): Promise<Postgres> {
  const programs = programsFolder();
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: '/' } : undefined;
  if (!existsSync(folder)) {
    mkdirSync(folder);
    if (user) chownSync(folder, NOBODY, NOBODY);
    const options = ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale', 'C.UTF-8'];
    execFileSync(join(programs, 'initdb'), options, user);
  }
  const port = await freePort();
  const urlOf = (database: string): string => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const settings = Object.entries({ ...SETTINGS, port }).flatMap(([name, value]) => [
    '-c',
    `${name}=${value}`,
  ]);
  const server = await start(
    [join(programs, 'postgres'), '-D', folder, ...settings],
    { ...user, stdio: 'ignore' },
    () => query(urlOf('postgres'), 'SELECT 1'),
  );
  const [about] = await query<{ server_version: string }>(urlOf('postgres'), 'SHOW server_version');
  return {
    ...server,
    version: about?.server_version ?? '',
    urlOf,
    async recreate(database, original = 'template1') {
      await query(urlOf('postgres'), `DROP DATABASE IF EXISTS ${database} WITH (FORCE)`);
      await query(urlOf('postgres'), `CREATE DATABASE ${database} TEMPLATE ${original} STRATEGY FILE_COPY`);
      return urlOf(database);
    },
  };
}
