// The queue's tables belong to its library and change with it, so a backup holds the jobs and not the tables.
// Locks and attempts are left behind: a job that was running starts again.

/** The view of jobs has all but their payloads. */
export const SELECT_JOBS = `
  SELECT json_build_array(
    j.task_identifier, p.payload::text, j.run_at::text, j.priority::text, j.max_attempts::text, j.queue_name, j.key
  )::text AS line
  FROM graphile_worker.jobs j JOIN graphile_worker._private_jobs p USING (id) ORDER BY id`;

export const INSERT_JOBS = `
  SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
    SELECT (r->>0, (r->>1)::json, r->>5, (r->>2)::timestamptz, (r->>4)::smallint, r->>6, (r->>3)::smallint, NULL)::graphile_worker.job_spec
    FROM jsonb_array_elements($1::jsonb) r))`;
