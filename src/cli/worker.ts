import type { Command } from 'commander';
import { exitWith } from './output.js';
import { PAUSE_NOTICE } from './resume.js';
import { closeOnSignal } from './serve.js';

async function work(): Promise<void> {
  const settings = (await import('../server/settings.js')).readSettings(process.env);
  const { isPaused, close } = await (await import('../server/background.js')).startWorker(settings, exitWith);
  closeOnSignal(close);
  console.log(['The worker is ready.', ...(isPaused ? PAUSE_NOTICE : [])].join('\n'));
}

export function addWorkerCommand(program: Command): void {
  program
    .command('worker')
    .description('run retests, scans and other jobs from DATABASE_URL, and serve nothing')
    .action(work);
}
