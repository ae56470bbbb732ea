import { codeOf } from '../primitives/errors.js';
import type { Settings } from '../server/settings.js';

const setting = (name: string): string | undefined => process.env[name]?.trim() || undefined;

/** Works on the database if it can be opened, and else asks the server. */
export async function onDatabaseOrServer<Result>(
  onDatabase: (settings: Settings) => Promise<Result>,
  onServer: () => Promise<Result>,
): Promise<Result> {
  const key = setting('GLACIS_API_KEY');
  const isDatabaseNamed = setting('DATABASE_URL') ?? setting('GLACIS_DATA_DIR');
  if (key && setting('GLACIS_URL') && !isDatabaseNamed) return onServer();

  const settings = (await import('../server/settings.js')).readSettings(process.env);
  try {
    return await onDatabase(settings);
  } catch (error) {
    const isInUse = codeOf(error) === 'CONFLICT';
    if (key && (isInUse || (codeOf(error) === 'NOT_FOUND' && !isDatabaseNamed))) return onServer();
    if (!isInUse) throw error;
    throw new Error(
      "A running server holds the data folder. Set GLACIS_URL and an operator's GLACIS_API_KEY, or stop it.",
      { cause: error },
    );
  }
}
