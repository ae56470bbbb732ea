import type { Command } from 'commander';
import { exitWith } from './output.js';
import { closeOnSignal } from './serve.js';

async function work(): Promise<void> {
  const settings = (await import('../server/settings.js')).readSettings(process.env);
  closeOnSignal(await (await import('../server/background.js')).startWorker(settings, exitWith));
  console.log('The worker is ready.');
}

export function addWorkerCommand(program: Command): void {
  program
    .command('worker')
    .description('run retests, scans and other jobs from DATABASE_URL, and serve nothing')
    .action(work);
}
