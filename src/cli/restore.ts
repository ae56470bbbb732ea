import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { plural } from '../primitives/text.js';
import { exitWith, report, warn } from './output.js';
import { PAUSE_NOTICE, REVIEW_KEYS } from './resume.js';

const LOST_SECRETS =
  "These secrets were encrypted with a key that is not set. Enter them again, or restore anew with GLACIS_SECRET_KEY set to the original's key (secret.key in an embedded database's folder):";

async function restore(path: string, { resume }: { resume?: boolean }, command: Command): Promise<void> {
  // It is read twice, which a pipe does not allow.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file at ${path}.`);
  const settings = (await import('../server/settings.js')).readSettings(process.env);
  const restored = await (
    await import('../server/maintenance.js')
  ).restoreDatabase(settings, path, !resume, exitWith);
  const { leftOut, lostSecrets, rowCount, createdAt, target } = restored;
  if (leftOut.length > 0) warn(`Left out tables that are not Glacis's own: ${leftOut.join(', ')}.`);
  report(command, { ...restored, isPaused: !resume }, [
    `Restored the backup of ${createdAt} (${plural(rowCount, 'row')}) into ${target}.`,
    ...(lostSecrets.length > 0 ? [LOST_SECRETS, ...lostSecrets.map((name) => `  ${name}`)] : []),
    'Start it with `glacis serve`.',
    ...(resume ? [REVIEW_KEYS] : PAUSE_NOTICE),
  ]);
}

export function addRestoreCommand(program: Command): void {
  program
    .command('restore <file>')
    .description('load a backup into a new GLACIS_DATA_DIR or an empty DATABASE_URL')
    .option('--resume', 'start unpaused, as for a move: the original must have stopped')
    .action(restore);
}
