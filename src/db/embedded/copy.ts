// The embedded database has one session, which a snapshot's transaction would keep for its whole length. So a
// snapshot is read from a copy, made by PostgreSQL's protocol for base backups while others go on working.
import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Pool } from 'pg';
import { codeOf } from '../../primitives/errors.js';
import { createPool } from '../pool.js';
import { COPY_FOLDER, startEmbedded } from './embedded.js';

const LOG_FOLDER = 'pg_wal';
/** Their contents come later, or belong to the running database alone. */
const LEFT_EMPTY = new Set([LOG_FOLDER, 'pg_replslot', 'pgsql_tmp']);

/** A file may be deleted meanwhile. The log makes up for that, as for any other change. */
function unlessGone(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}

async function copyFolder(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const entry of (await readdir(from, { withFileTypes: true }).catch(unlessGone)) ?? []) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (LEFT_EMPTY.has(entry.name)) await mkdir(target);
    else if (entry.isDirectory()) await copyFolder(source, target);
    else await copyFile(source, target, constants.COPYFILE_FICLONE).catch(unlessGone);
  }
}

async function copyCluster(pool: Pool, from: string, to: string): Promise<void> {
  await pool.query(`SELECT pg_backup_start('glacis', true)`);
  let label: string;
  try {
    await copyFolder(from, to);
  } finally {
    const { rows } = await pool.query<{ labelfile: string }>('SELECT labelfile FROM pg_backup_stop(false)');
    label = rows[0]?.labelfile ?? '';
  }
  await writeFile(join(to, 'backup_label'), label);
  await copyFolder(join(from, LOG_FOLDER), join(to, LOG_FOLDER));
}

/** Keeps the log that is written during the work. */
async function keepingLog(pool: Pool, work: () => Promise<void>): Promise<void> {
  await pool.query(`SELECT pg_create_physical_replication_slot('backup', true)`);
  await work().finally(() => pool.query(`SELECT pg_drop_replication_slot('backup')`));
}

const oneAtATime = pLimit(1);

export function withCopy(pool: Pool, dataDir: string, work: (copy: Pool) => Promise<void>): Promise<void> {
  const folder = join(dataDir, COPY_FOLDER);
  return oneAtATime(async () => {
    try {
      await keepingLog(pool, () => copyCluster(pool, join(dataDir, 'postgres'), join(folder, 'postgres')));
      // If it is lost, its statements fail, and so does the work.
      const copy = await startEmbedded(folder, () => {}, { isCopy: true });
      const copyPool = createPool(copy.config);
      await work(copyPool).finally(() => copyPool.end().then(() => copy.stop()));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}
