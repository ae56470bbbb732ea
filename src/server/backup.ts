// Backup and restore on the database itself, for the command line.
import { existsSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { dump } from '../db/backup/dump.js';
import { tooNew, verifyBackup, type Contents } from '../db/backup/format.js';
import { load } from '../db/backup/load.js';
import { describeLocation, withUnmigrated } from '../db/database.js';
import { latestMigration } from '../db/migrate.js';
import { GlacisError } from '../primitives/errors.js';
import type { Settings } from './settings.js';

export { verifyBackup };

/** It migrates nothing, so a new release can back up an old one's database. Returns what was backed up. */
export async function backUpDatabase(
  { database: location }: Settings,
  file: FileHandle,
  onLost: (error: Error) => void,
): Promise<string> {
  if ('dataDir' in location && !existsSync(join(location.dataDir, 'postgres'))) {
    throw new GlacisError(
      'NOT_FOUND',
      `There is no database in ${location.dataDir}. Set GLACIS_DATA_DIR or DATABASE_URL, or GLACIS_URL and GLACIS_API_KEY.`,
    );
  }
  await withUnmigrated(location, onLost, (pool) => dump(pool, file));
  return describeLocation(location);
}

export async function restoreDatabase(
  { database: location }: Settings,
  path: string,
  onLost: (error: Error) => void,
): Promise<Contents & { target: string; leftOut: string[] }> {
  // The whole file is checked first, so that a bad one does not even create a data folder.
  const contents = await verifyBackup(path);
  if (contents.migration > latestMigration()) throw tooNew();
  const leftOut = await withUnmigrated(location, onLost, (pool) => load(pool, path, contents.migration));
  return { ...contents, target: describeLocation(location), leftOut };
}
