import { Logger, runMigrations, type SharedOptions } from 'graphile-worker';
import type { Pool } from 'pg';
import { log } from '../primitives/log.js';
import { sql, TEAM } from './sql.js';
import type { TeamTransaction } from './team-store.js';

/** Ids only: the rows say what is to be done, and nothing secret lies in the queue. */
export interface JobPayload {
  teamId: string;
  id: string;
}

/** Jobs outlast a release, in the database and in backups, so a kind keeps its name. */
export type JobKind =
  | 'retest'
  | 'bulk-retest'
  | 'retest-callbacks'
  | 'execution-slice'
  | 'schedule'
  | 'webhook'
  | 'summary'
  | 'feed-sync'
  | 'verify'
  | 'baseline'
  | 'end-acceptances'
  | 'review'
  | 'priorities'
  | 'rekey-findings';

interface JobOptions {
  /** A lower one runs first. */
  priority?: number;
  runAt?: Date;
  /** It replaces a waiting job of the same kind and id. */
  isUnique?: boolean;
  /** Jobs of this kind run one at a time, across all servers. */
  isSerial?: boolean;
}

/** One job for each id, which exists exactly if the transaction commits. */
export async function enqueue(
  tx: TeamTransaction,
  kind: JobKind,
  ids: readonly string[],
  { priority = 0, runAt, isUnique, isSerial }: JobOptions = {},
): Promise<void> {
  if (ids.length === 0) return;
  await tx.query(sql`
    SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
      SELECT (${kind}::text, json_build_object('teamId', ${TEAM}::text, 'id', id), ${isSerial ? kind : null}::text, ${runAt}::timestamptz,
        NULL, ${isUnique ? `${kind} ` : null}::text || id, ${priority}::smallint, ARRAY[${TEAM}::text])::graphile_worker.job_spec
      FROM unnest(${ids}::text[]) id))`);
}

export function queueOptions(pool: Pool): SharedOptions {
  return {
    pgPool: pool,
    logger: new Logger(() => (level, message) => {
      if (['error', 'warning'].includes(level)) log.warn(`job queue: ${message}`);
    }),
  };
}

export function migrateQueue(pool: Pool): Promise<void> {
  return runMigrations(queueOptions(pool));
}

const DEAD_AFTER = '30 seconds';

/**
 * Says that these runners are alive, and frees the jobs of those that have fallen silent. The queue itself
 * would wait four hours. With `areOthersDead`, it frees them all at once.
 */
export async function beat(pool: Pool, runnerIds: string[], areOthersDead = false): Promise<void> {
  await pool.query(
    `WITH alive AS (
       INSERT INTO job_runner SELECT unnest($1::text[]), now() ON CONFLICT (id) DO UPDATE SET seen_at = now()
     ), gone AS (DELETE FROM job_runner WHERE seen_at < now() - $2::interval AND id <> ALL($1))
     SELECT graphile_worker.force_unlock_workers(array_agg(DISTINCT locked_by)),
            pg_notify('jobs:insert', json_build_object('count', count(*))::text)
     FROM graphile_worker.jobs
     WHERE locked_at < now() - $2::interval AND locked_by <> ALL($1)
       AND locked_by NOT IN (SELECT id FROM job_runner WHERE seen_at >= now() - $2::interval)
     HAVING count(*) > 0`,
    [runnerIds, areOthersDead ? '0' : DEAD_AFTER],
  );
}

export async function listHeldJobs(pool: Pool, runnerIds: string[]): Promise<string[]> {
  const { rows } = await pool.query<{ id: string }>(
    'SELECT id FROM graphile_worker._private_jobs WHERE locked_by = ANY($1)',
    [runnerIds],
  );
  return rows.map(({ id }) => id);
}

/** The queue itself can only free all of a runner's jobs at once. */
export async function freeJobs(pool: Pool, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await pool.query(
    `WITH freed AS (
       UPDATE graphile_worker._private_jobs SET locked_at = NULL, locked_by = NULL WHERE id = ANY($1) RETURNING job_queue_id
     ), queues AS (
       UPDATE graphile_worker._private_job_queues SET locked_at = NULL, locked_by = NULL
       WHERE id IN (SELECT job_queue_id FROM freed))
     SELECT pg_notify('jobs:insert', json_build_object('count', count(*))::text) FROM freed`,
    [ids],
  );
}
