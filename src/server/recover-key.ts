import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../db/database.js';
import { recoverOperatorKey } from '../domain/access/first-operator.js';
import { GlacisError } from '../primitives/errors.js';
import type { Settings } from './settings.js';

/** Whoever can open the database may have an operator's key. */
export async function recoverKey(
  { database: location }: Settings,
  email: string | undefined,
  onLost: (error: Error) => void,
): Promise<{ email: string; secret: string }> {
  if ('dataDir' in location && !existsSync(join(location.dataDir, 'postgres'))) {
    throw new GlacisError(
      'NOT_FOUND',
      `There is no database in ${location.dataDir}. Set GLACIS_DATA_DIR or DATABASE_URL.`,
    );
  }
  const database = await openDatabase(location, onLost);
  try {
    return await recoverOperatorKey(database, email);
  } finally {
    await database.close();
  }
}
