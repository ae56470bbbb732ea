import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { run, type RunnerOptions, type Task, type TaskList, type WorkerEvents } from 'graphile-worker';
import type { Database } from '../db/database.js';
import { retryDuringOutage } from '../db/failures.js';
import { beat, type JobPayload, queueOptions } from '../db/jobs.js';
import { log } from '../primitives/log.js';
import type { FeedSettings } from './feed-sync-run.js';
import { type Job, jobHandlers, type Lane, OUTGOING_JOBS, sweep } from './handlers.js';

/** New jobs are announced. Polling only finds those whose time, or whose retry, has come. */
const LANES: Record<Lane, RunnerOptions> = {
  single: { concurrency: 8, pollInterval: 15_000, parsedCronItems: [] },
  bulk: { concurrency: 16, pollInterval: 15_000, parsedCronItems: [] },
  timed: { concurrency: 8, pollInterval: 4000, crontab: '* * * * * sweep ?jobKey=sweep&max=3' },
};

const HEARTBEAT_MS = 5000;

function toTask(database: Database, handle: (job: Job) => Promise<void>): Task {
  return (payload, { job, abortSignal: signal }) => {
    const { teamId, id } = payload as JobPayload;
    let attempt = job.attempts;
    // Failing now would not do: the queue could not record that either, and would leave the job locked.
    return retryDuringOutage(async () => {
      // Only once the database is back does it count as another attempt.
      if (attempt > job.attempts) await database.pool.query('SELECT 1');
      return handle({ database, store: database.storeOf(teamId), id, attempt: attempt++, signal });
    }, signal);
  };
}

/** This alone is no job, since it is what frees the jobs of a server that has died. */
async function keepBeating({ pool }: Database, runnerIds: string[], signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await beat(pool, runnerIds).catch((err: unknown) => log.warn({ err }, 'the heartbeat failed'));
    await sleep(HEARTBEAT_MS, undefined, { signal }).catch(() => {});
  }
}

/** Returns what stops them. */
export async function startRunners(
  database: Database,
  feeds: FeedSettings,
  isPaused: boolean,
): Promise<() => Promise<void>> {
  // No other process can be using an embedded database, so whatever is locked in it was a dead one's.
  if (database.isEmbedded) await beat(database.pool, [], true);

  const tasks: Record<Lane, TaskList> = {
    single: {},
    bulk: {},
    timed: {
      sweep: (_payload, { abortSignal }) => retryDuringOutage(() => sweep(database, feeds), abortSignal),
    },
  };
  for (const [kind, handler] of Object.entries(jobHandlers(feeds)))
    if (!isPaused || !OUTGOING_JOBS.has(kind))
      tasks[handler.lane][kind] = toTask(database, (job) => handler.run(job));

  const runnerIds: string[] = [];
  const events = new EventEmitter() as WorkerEvents;
  events.on('pool:create', ({ workerPool }) => runnerIds.push(workerPool.id));
  const options = {
    ...queueOptions(database.pool),
    events,
    noHandleSignals: true,
    gracefulShutdownAbortTimeout: 1000,
  };
  const runners = await Promise.all(
    (Object.keys(LANES) as Lane[]).map((lane) => run({ ...options, ...LANES[lane] }, tasks[lane])),
  );
  await runners[0]?.addJob('sweep', {}, { jobKey: 'sweep', maxAttempts: 3 });

  const stopping = new AbortController();
  const beating = keepBeating(database, runnerIds, stopping.signal);
  return async () => {
    stopping.abort();
    await Promise.all([beating, ...runners.map((runner) => runner.stop())]);
  };
}
