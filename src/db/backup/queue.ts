// The queue's tables belong to its library and change with it, so a backup holds the jobs and not the tables.
import type { PoolClient } from 'pg';

/** The view of jobs has all but their payloads. Locks are left behind, since their holders are. */
export const SELECT_JOBS = `
  SELECT to_json(ARRAY[
    j.task_identifier, p.payload::text, j.run_at::text, j.priority::text, j.max_attempts::text, j.queue_name, j.key,
    j.attempts::text
  ])::text AS line
  FROM graphile_worker.jobs j JOIN graphile_worker._private_jobs p USING (id) ORDER BY id`;

/** `rows` is a JSON array of what `SELECT_JOBS` gave. */
export async function insertJobs(client: PoolClient, rows: string): Promise<void> {
  const added = await client.query(
    `SELECT job.id, r->>7 AS attempts FROM jsonb_array_elements($1::jsonb) r,
     graphile_worker.add_job(r->>0, (r->>1)::json, run_at => (r->>2)::timestamptz, priority => (r->>3)::int,
                             max_attempts => (r->>4)::int, queue_name => r->>5, job_key => r->>6) job`,
    [rows],
  );
  // Only by its attempts does a job know that work marked as running is its own. Each has at least one left.
  await client.query(
    `UPDATE graphile_worker._private_jobs j SET attempts = least(was.attempts, j.max_attempts - 1)
     FROM json_to_recordset($1::json) was (id bigint, attempts int) WHERE j.id = was.id AND was.attempts > 0`,
    [JSON.stringify(added.rows)],
  );
}
