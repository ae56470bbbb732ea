import type { Pool } from 'pg';
import { log } from '../primitives/log.js';

/** Work in a transaction waits on no network, so a server that says nothing for this long is frozen or cut off. */
export const SILENCE_MS = 15_000;
const LOOK_EVERY_MS = 2000;

// PostgreSQL's own `idle_in_transaction_session_timeout` misses a server that stopped halfway through sending a batch.
const END_SILENT_BLOCKERS = `
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE datname = current_database() AND usename = current_user
    AND application_name = current_setting('application_name')
    AND wait_event = 'ClientRead' AND state_change < now() - $1 * interval '1 millisecond'
    AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE wait_event_type = 'Lock')`;

/** While the work lasts, rolls back the transactions of silent servers whose locks anyone is waiting for. */
export async function endingSilentBlockers<Result>(pool: Pool, work: Promise<Result>): Promise<Result> {
  const look = async (): Promise<void> => {
    try {
      const { rowCount } = await pool.query(END_SILENT_BLOCKERS, [SILENCE_MS]);
      if (rowCount) log.warn('rolled back the transaction of a server that had fallen silent');
    } catch (err) {
      log.warn({ err }, 'could not look for silent servers');
    }
    timer?.refresh();
  };
  let timer: NodeJS.Timeout | undefined = setTimeout(() => void look(), LOOK_EVERY_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    timer = undefined;
  }
}
