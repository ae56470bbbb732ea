import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { plural } from '../primitives/text.js';
import { exitWith, report, warn } from './output.js';

async function restore(path: string, _options: unknown, command: Command): Promise<void> {
  // It is read twice, which a pipe does not allow.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file at ${path}.`);
  const settings = (await import('../server/settings.js')).readSettings(process.env);
  const restored = await (await import('../server/maintenance.js')).restoreDatabase(settings, path, exitWith);
  const { leftOut, rowCount, createdAt, target } = restored;
  if (leftOut.length > 0) warn(`Left out tables that are not Glacis's own: ${leftOut.join(', ')}.`);
  report(command, restored, [
    `Restored the backup of ${createdAt} (${plural(rowCount, 'row')}) into ${target}.`,
    'Start it with `glacis serve`. The keys of that time work.',
  ]);
}

export function addRestoreCommand(program: Command): void {
  program
    .command('restore <file>')
    .description('load a backup into a new GLACIS_DATA_DIR or an empty DATABASE_URL')
    .action(restore);
}
