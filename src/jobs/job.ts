import type { Database } from '../db/database.js';
import type { JobPayload } from '../db/jobs.js';

export interface Job extends JobPayload {
  database: Database;
  /** From 1. A job runs again if it throws or its process dies, so it must be safe to repeat. */
  attempt: number;
  /** The server is stopping: throw, and the job goes on elsewhere or after the restart. */
  signal: AbortSignal;
}

/** By the kind that `enqueue` was given. */
export type JobHandlers = Record<string, (job: Job) => Promise<void>>;

/** Runs at the start and then again and again, on every server. */
export interface Tick {
  everyMs: number;
  run(database: Database): Promise<void>;
}
