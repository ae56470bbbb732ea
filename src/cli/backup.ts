import { randomUUID } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { type FileHandle, open, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { codeOf } from '../primitives/errors.js';
import { plural } from '../primitives/text.js';
import { connect } from './client.js';
import { onDatabaseOrServer } from './database-or-server.js';
import { exitWith, type GlobalOptions, report } from './output.js';

async function download(file: FileHandle, command: Command): Promise<string> {
  const content = await (await connect(command)).download('backup');
  await writeFile(file, content).catch((error: unknown) => {
    throw codeOf(error) === 'ECONNRESET' ? new Error('The backup broke off before its end.') : error;
  });
  return 'the running server';
}

/** A rename is on disk only once its folder is. Windows cannot open a folder for that. */
async function syncFolderOf(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
}

async function backup(path: string, _options: unknown, command: Command): Promise<void> {
  // Someone who names a team must not hand on a file with all the others in it.
  if (command.optsWithGlobals<GlobalOptions>().team !== undefined) {
    throw new Error('A backup holds every team. Leave out --team, or use `glacis export`.');
  }
  if (path === '' || path === '-' || statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    throw new Error('Name a file for the backup, not a folder or a stream.');
  }
  // The file has another name until it is whole, so that a failure never costs the last good backup.
  const draft = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const file = await open(draft, 'wx', 0o600).catch((error: unknown) => {
    throw new Error(`Cannot write in ${dirname(path)} (${codeOf(error)}).`);
  });
  process.once('exit', () => rmSync(draft, { force: true }));
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => exitWith('Stopped. No backup was made.'));

  const source = await onDatabaseOrServer(
    async (settings) => (await import('../server/maintenance.js')).backUpDatabase(settings, file, exitWith),
    () => download(file, command),
  );
  await file.sync();
  await file.close();
  const contents = await (await import('../server/maintenance.js')).verifyBackup(draft);
  await rename(draft, path);
  await syncFolderOf(path);
  report(command, { ...contents, file: path, source, bytes: statSync(path).size }, [
    `Backed up ${source} (${plural(contents.rowCount, 'row')}) to ${path}.`,
    'It holds evidence in clear: keep it private. Its secrets need GLACIS_SECRET_KEY, or secret.key from the data folder, which is not in it.',
  ]);
}

export function addBackupCommand(program: Command): void {
  program
    .command('backup <file>')
    .description('write the whole instance to one file; works while the server runs')
    .action(backup);
}
