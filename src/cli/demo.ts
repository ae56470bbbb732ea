import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { fillDemo } from './demo-data.js';
import { exitWith } from './output.js';
import { closeOnSignal } from './serve.js';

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
      'Run the Retest tab, fix the site, and run it again. Ctrl-C ends the demo and deletes its data.',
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
