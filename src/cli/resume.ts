import type { Command } from 'commander';
import { graphql } from './client.js';
import { onDatabaseOrServer } from './database-or-server.js';
import { exitWith, report } from './output.js';

export const REVIEW_KEYS =
  'Review its keys with `glacis key list`: those revoked since the backup work again, and members removed since are back.';

export const PAUSE_NOTICE = [
  'Outgoing work is paused, since this is a restored copy: no retest, scan, webhook or feed sync runs.',
  REVIEW_KEYS,
  'Once the original has stopped, run `glacis resume`.',
];

async function resume(_options: unknown, command: Command): Promise<void> {
  const wasPaused = await onDatabaseOrServer(
    async (settings) => (await import('../server/maintenance.js')).resumeDatabase(settings, exitWith),
    async () =>
      (
        await graphql<{ wasPaused: boolean }>(
          command,
          'mutation { instanceResume { wasPaused userErrors { message } } }',
        )
      ).wasPaused,
  );
  report(command, { wasPaused }, [wasPaused ? 'Outgoing work is resumed.' : 'Nothing was paused.']);
}

export function addResumeCommand(program: Command): void {
  program
    .command('resume')
    .description('let a restored instance retest, scan, call webhooks and sync feeds again')
    .action(resume);
}
