import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../db/database.js';
import { isPaused } from '../domain/network/pause.js';
import { log } from '../primitives/log.js';
import type { JobSettings } from './handlers.js';
import { startRunners } from './runner.js';

const LOOK_EVERY_MS = 1000;

/** On a paused instance, outgoing jobs stay in the queue until it is resumed. Returns what stops the jobs. */
export async function startJobs(database: Database, settings: JobSettings): Promise<() => Promise<void>> {
  // Only a restore pauses, and it needs an empty database, so a running instance never becomes paused.
  if (!(await isPaused(database))) return startRunners(database, settings, false);
  let stop: (() => Promise<void>) | undefined = await startRunners(database, settings, true);
  const stopping = new AbortController();

  async function restartOnResume({ signal }: AbortController): Promise<void> {
    while (await sleep(LOOK_EVERY_MS, true, { signal }).catch(() => false)) {
      try {
        if (await isPaused(database)) continue;
        await stop?.();
        stop = undefined;
        stop = await startRunners(database, settings, false);
        return;
      } catch (err) {
        log.warn({ err }, 'outgoing work could not be resumed yet');
      }
    }
  }
  const watching = restartOnResume(stopping);
  return async () => {
    stopping.abort();
    await watching;
    await stop?.();
  };
}
