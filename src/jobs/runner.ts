import { setTimeout as sleep } from 'node:timers/promises';
import { runTaskList, type TaskList } from 'graphile-worker';
import type { Database } from '../db/database.js';
import { retryDuringOutage } from '../db/failures.js';
import { beat, queueOptions, type JobPayload } from '../db/jobs.js';
import { failInterruptedImports } from '../domain/imports/receipts.js';
import { runRetest } from '../domain/retests/run-retest.js';
import { deliver } from '../domain/webhooks/deliver.js';
import { log } from '../primitives/log.js';
import { INVENTORY_JOBS, INVENTORY_TICKS } from './inventory-jobs.js';
import type { Job, JobHandlers, Tick } from './job.js';

const retest = ({ database, teamId, id, attempt, signal }: Job): Promise<void> =>
  runRetest(database.storeOf(teamId), id, { attempt, signal });

/** Each has slots of its own, so that no amount of bulk work makes a person wait for one retest. */
const LANES: { slots: number; handlers: JobHandlers; pollInterval?: number }[] = [
  { slots: 8, handlers: { retest } },
  { slots: 16, handlers: { 'bulk-retest': retest, ...INVENTORY_JOBS } },
  {
    slots: 8,
    pollInterval: 4000,
    handlers: {
      webhook: ({ database, teamId, id, signal }) => deliver(database.storeOf(teamId), id, signal),
    },
  },
];

function toTasks(database: Database, handlers: JobHandlers): TaskList {
  const tasks: TaskList = {};
  for (const [kind, handle] of Object.entries(handlers)) {
    tasks[kind] = (payload, { job, abortSignal: signal }) => {
      let attempt = job.attempts;
      // Failing now would not do: the queue could not record that either, and would leave the job locked.
      return retryDuringOutage(async () => {
        // Only once the database is back does it count as another attempt.
        if (attempt > job.attempts) await database.pool.query('SELECT 1');
        return handle({ ...(payload as JobPayload), database, attempt: attempt++, signal });
      }, signal);
    };
  }
  return tasks;
}

async function repeat(database: Database, tick: Tick, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await tick.run(database).catch((err: unknown) => log.warn({ err }, 'periodic work failed'));
    await sleep(tick.everyMs, undefined, { signal }).catch(() => {});
  }
}

/** Runs queued jobs and periodic work. Returns what stops it. */
export async function startJobs(database: Database): Promise<() => Promise<void>> {
  const { pool, isEmbedded } = database;
  // No other process can be using an embedded database, so whatever is locked in it was a dead one's.
  if (isEmbedded) await beat(pool, [], true);
  const runners = LANES.map(({ slots, handlers, pollInterval = 15_000 }) =>
    runTaskList(
      // New jobs are announced. Polling only finds those whose retry has come due.
      {
        ...queueOptions(pool),
        concurrency: slots,
        pollInterval,
        noHandleSignals: true,
        gracefulShutdownAbortTimeout: 1000,
      },
      toTasks(database, handlers),
      pool,
    ),
  );
  const ticks: Tick[] = [
    {
      everyMs: 5000,
      run: () =>
        beat(
          pool,
          runners.map(({ id }) => id),
        ),
    },
    { everyMs: 60_000, run: () => failInterruptedImports(database, false) },
    ...INVENTORY_TICKS,
  ];
  const stopping = new AbortController();
  const ticking = ticks.map((tick) => repeat(database, tick, stopping.signal));

  return async () => {
    stopping.abort();
    await Promise.all([...ticking, ...runners.map(async (runner) => runner.gracefulShutdown())]);
  };
}
