import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkerEvents } from 'graphile-worker';
import type { Pool } from 'pg';
import { beat, freeJobs, listHeldJobs } from '../db/jobs.js';
import { log } from '../primitives/log.js';

const HEARTBEAT_MS = 5000;

interface Runners {
  ids: string[];
  runningJobIds: Set<string>;
}

export function watchRunners(events: WorkerEvents): Runners {
  const runners: Runners = { ids: [], runningJobIds: new Set() };
  events.on('pool:create', ({ workerPool }) => runners.ids.push(workerPool.id));
  events.on('job:start', ({ job }) => runners.runningJobIds.add(job.id));
  events.on('job:complete', ({ job }) => runners.runningJobIds.delete(job.id));
  return runners;
}

/**
 * This alone is no job, since it is what frees the jobs of a server that has died. It also frees those that this
 * server holds without knowing, because an outage swallowed the reply that handed them over.
 */
export async function keepBeating(
  pool: Pool,
  { ids, runningJobIds }: Runners,
  signal: AbortSignal,
): Promise<void> {
  let unknownBefore = new Set<string>();
  while (!signal.aborted) {
    try {
      await beat(pool, ids);
      const unknown = (await listHeldJobs(pool, ids)).filter((id) => !runningJobIds.has(id));
      // At one beat, a job may only be on its way in or out.
      await freeJobs(
        pool,
        unknown.filter((id) => unknownBefore.has(id)),
      );
      unknownBefore = new Set(unknown);
    } catch (err) {
      unknownBefore.clear();
      log.warn({ err }, 'the heartbeat failed');
    }
    await sleep(HEARTBEAT_MS, undefined, { signal }).catch(() => {});
  }
}
