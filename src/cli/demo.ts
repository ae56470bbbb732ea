import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { packagePath } from '../primitives/package-files.js';
import { fillDemo } from './demo-data.js';
import { exitWith } from './output.js';
import { closeOnSignal, shellWord } from './serve.js';

async function demo(): Promise<void> {
  const [{ readSettings }, { startServer }, { startPracticeSite }, { presetGraphiql }] = await Promise.all([
    import('../server/settings.js'),
    import('../server/server.js'),
    import('../server/practice-site.js'),
    import('../server/graphiql.js'),
  ]);
  const folder = mkdtempSync(join(tmpdir(), 'glacis-demo-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  // No other setting is read: its page holds the key, so it must stay on loopback and off any real database.
  const settings = readSettings({
    GLACIS_PORT: process.env.GLACIS_PORT,
    GLACIS_DATA_DIR: folder,
    GLACIS_SCOPE: '127.0.0.1',
  });
  const server = await startServer(settings, exitWith);
  const site = await startPracticeSite();
  const key = server.firstKey ?? '';
  presetGraphiql(key);
  await fillDemo(server.url, key, site.url);

  console.log(
    [
      `The demo is ready. GraphiQL: ${server.url}/graphql`,
      `Practice site, which you can fix and expose again: ${site.url}`,
      `Its key, which GraphiQL has already: ${key}`,
      '',
      "Run GraphiQL's Retest tab after each of these steps on the practice site:",
      '  1. Change nothing. The finding is still present.',
      '  2. Press "Put it behind a firewall". The retest is inconclusive and says why, and the finding stays open.',
      '  3. Press "Take the firewall away", then "Fix it". The finding is fixed.',
      '',
      'Or retest from a second terminal:',
      `  export GLACIS_URL=${server.url} GLACIS_API_KEY=${key}`,
      `  node ${shellWord(packagePath('dist/cli/main.js'))} retest templates=practice-debug-page`,
      '',
      'Ctrl-C ends the demo and deletes its data.',
    ].join('\n'),
  );
  closeOnSignal(() => site.close().then(() => server.close()));
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('run a throwaway instance with invented data and a practice site')
    .action(demo);
}
