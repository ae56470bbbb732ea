import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { packagePath } from '../primitives/package-files.js';
import type { RunningServer } from '../server/server.js';
import { exitWith } from './output.js';
import { PAUSE_NOTICE } from './resume.js';

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** `isKeyGiven`: the operator chose the key, and has no need to see it in a log. */
function greeting(
  { url, publicUrl, firstKey, firstLink, isPaused }: RunningServer,
  isKeyGiven: boolean,
): string {
  const shownKey = isKeyGiven ? undefined : firstKey;
  // The paths are whole, so that the command works in any folder, and whether or not `glacis` is on the PATH.
  const command = [
    'node',
    packagePath('dist/cli/main.js'),
    'import',
    'findings',
    packagePath('examples/nuclei.jsonl'),
  ];
  const key = shownKey ?? (isKeyGiven ? '"$GLACIS_ADMIN_KEY"' : '"$GLACIS_API_KEY"');
  return [
    `Glacis is ready. GraphiQL: ${url}/graphql`,
    '',
    firstLink
      ? `Open the console with this link, which works once: ${firstLink}`
      : `The console is at ${publicUrl}. Sign in with your key, or with a link from \`glacis login\`.`,
    ...(isPaused ? ['', ...PAUSE_NOTICE] : []),
    ...(shownKey ? ['', `Your API key, shown only this once: ${shownKey}`] : []),
    '',
    'Import the sample findings, or your own nuclei output in their place:',
    `  GLACIS_URL=${shellWord(url)} GLACIS_API_KEY=${key} ${command.map(shellWord).join(' ')}`,
    ...(firstKey ? [] : ['', 'Lost your key? Stop the server and run `glacis key recover`.']),
  ].join('\n');
}

async function serve({ jobs }: { jobs: boolean }): Promise<void> {
  // The server is loaded only here, so that the client commands start without its weight.
  const settings = (await import('../server/settings.js')).readSettings(process.env);
  if (!jobs && 'dataDir' in settings.database)
    throw new Error('--no-jobs needs DATABASE_URL: no worker can share the embedded database.');
  const server = await (
    await import('../server/server.js')
  ).startServer(settings, exitWith, { runsJobs: jobs });
  // Left alone, V8 lets garbage pile up to four times what is in use, as it does in a long export.
  setFlagsFromString('--heap-growing-percent=40');
  console.log(greeting(server, settings.adminKey !== undefined));
  closeOnSignal(() => server.close());
}

export function closeOnSignal(close: () => Promise<void>): void {
  // Under `npm start`, one Ctrl-C arrives twice.
  let closing: Promise<void> | undefined;
  const stop = (): void => {
    closing ??= close().then(() => process.exit(0), exitWith);
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
}

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the server, on the embedded database or on DATABASE_URL')
    .option('--no-jobs', 'leave retests, scans and other jobs to `glacis worker`')
    .action(serve);
}
