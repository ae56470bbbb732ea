import { EventEmitter, setMaxListeners } from 'node:events';
import { run, type RunnerOptions, type Task, type TaskList, type WorkerEvents } from 'graphile-worker';
import type { Database } from '../db/database.js';
import { ignoreWriteRefusal, retryDuringOutage } from '../db/failures.js';
import { beat, type JobPayload, queueOptions } from '../db/jobs.js';
import { type Job, jobHandlers, type JobSettings, type Lane, OUTGOING_JOBS, sweep } from './handlers.js';
import { keepBeating, watchRunners } from './heartbeat.js';
import { prune } from './prune.js';
import { queuePool } from './queue-pool.js';
import { teamShares } from './team-shares.js';

const CRONTAB = `
* * * * * sweep ?jobKey=sweep&max=3
17 * * * * prune ?jobKey=prune&max=3`;

const SLOTS: Record<Lane, number> = { single: 16, bulk: 32, timed: 16 };

/** New jobs are announced. Polling only finds those whose time, or whose retry, has come. */
const LANES: Record<Lane, RunnerOptions> = {
  single: { pollInterval: 15_000, parsedCronItems: [] },
  // The ends of bulk jobs share a statement. A serial job's successor would wait for that, and none is in this lane.
  bulk: { pollInterval: 15_000, parsedCronItems: [], preset: { worker: { completeJobBatchDelay: 50 } } },
  timed: { pollInterval: 4000, crontab: CRONTAB },
};

function toTask(database: Database, handle: (job: Job) => Promise<void>): Task {
  return (payload, { job, abortSignal: signal }) => {
    const { teamId, id } = payload as JobPayload;
    // All jobs of a lane share it.
    setMaxListeners(0, signal);
    let isRepeat = false;
    return retryDuringOutage(async () => {
      // A check is not sent again while its result could not be stored.
      if (isRepeat) await database.requireReady();
      // Outages are not the job's fault, so any number of them counts as one more attempt.
      const attempt = job.attempts + Number(isRepeat);
      isRepeat = true;
      return handle({ database, store: database.storeOf(teamId), id, attempt, signal });
    }, signal);
  };
}

/** Returns what stops them. */
export async function startRunners(
  database: Database,
  { feeds, lifetimes }: JobSettings,
  isPaused: boolean,
): Promise<() => Promise<void>> {
  // No other process can be using an embedded database, so whatever is locked in it was a dead one's.
  if (database.isEmbedded) await beat(database.pool, [], true).catch(ignoreWriteRefusal);

  const tasks: Record<Lane, TaskList> = {
    single: {},
    bulk: {},
    timed: {
      sweep: (_payload, { abortSignal }) => retryDuringOutage(() => sweep(database, feeds), abortSignal),
      prune: (_payload, { abortSignal }) =>
        retryDuringOutage(() => prune(database, lifetimes, abortSignal), abortSignal),
    },
  };
  const { single, bulk, timed } = SLOTS;
  const shares = { single: teamShares(single), bulk: teamShares(bulk), timed: teamShares(timed) };
  for (const [kind, handler] of Object.entries(jobHandlers(feeds)))
    if (!isPaused || !OUTGOING_JOBS.has(kind))
      tasks[handler.lane][kind] = shares[handler.lane].within(toTask(database, (job) => handler.run(job)));

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const events = new EventEmitter() as WorkerEvents;
  const watched = watchRunners(events);
  const options = {
    ...queueOptions(queuePool(database.pool, stopping.signal)),
    events,
    noHandleSignals: true,
    gracefulShutdownAbortTimeout: 1000,
  };
  const runners = await Promise.all(
    (Object.keys(LANES) as Lane[]).map((lane) =>
      run(
        {
          ...options,
          ...LANES[lane],
          concurrency: SLOTS[lane],
          forbiddenFlags: shares[lane].forbiddenFlags,
        },
        tasks[lane],
      ),
    ),
  );
  // Not awaited, since a full disk would hold up the start. If it fails, the cron makes up for it.
  for (const task of ['sweep', 'prune'])
    runners[0]?.addJob(task, {}, { jobKey: task, maxAttempts: 3 }).catch(() => {});

  const beating = keepBeating(database.pool, watched, stopping.signal);
  return async () => {
    stopping.abort();
    await Promise.all([beating, ...runners.map((runner) => runner.stop())]);
  };
}
