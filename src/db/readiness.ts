import type { Pool } from 'pg';
import { batched } from './batching.js';
import { isWriteRefusal } from './failures.js';
import { inTransaction } from './pool.js';

/** Four megabytes: more than a failed write leaves free. */
const TRIAL_WRITE = `
  CREATE UNLOGGED TABLE glacis_trial_write AS SELECT repeat('x', 1000) FROM generate_series(1, 4000);
  DROP TABLE glacis_trial_write`;

/**
 * Returns a check that throws during an outage. PostgreSQL does not tell how much room it has, so from the
 * moment that it refuses a write, the check is a write, until one succeeds.
 */
export function watchReadiness(pool: Pool): () => Promise<void> {
  let hasRefusedWrite = false;
  const watched = new WeakSet<object>();
  pool.on('acquire', ({ connection }) => {
    if (watched.has(connection)) return;
    watched.add(connection);
    connection.on('errorMessage', (error) => (hasRefusedWrite ||= isWriteRefusal(error)));
  });
  const tryWriting = batched(async () => {
    await inTransaction(pool, (client) => client.query(TRIAL_WRITE));
    hasRefusedWrite = false;
  });
  return async () => {
    await (hasRefusedWrite ? tryWriting(pool, undefined) : pool.query('SELECT 1'));
  };
}
