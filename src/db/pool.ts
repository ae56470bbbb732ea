import { Pool, type PoolClient, type PoolConfig } from 'pg';
import { log } from '../primitives/log.js';

// Prisma's driver adapter reads every time as UTC. Compiling a plan costs more than our queries take.
const SESSION_SETTINGS = `SET TIME ZONE 'UTC'; SET DateStyle = 'ISO'; SET jit = off`;

/** `settings` are statements that each connection starts with. */
export function createPool(config: PoolConfig, settings = ''): Pool {
  const pool = new Pool({
    // Four connections only listen.
    max: 16,
    ...config,
    // oxlint-disable-next-line typescript/no-misused-promises -- the pool does await it, whatever its types say
    onConnect: async (client) => {
      await client.query(`${SESSION_SETTINGS}; ${settings}`);
    },
  });
  // A connection that breaks while in use fails its query. Unheard, the event would also end the process.
  pool.on('connect', (client) => client.on('error', () => {}));
  pool.on('error', (err) => log.warn({ err }, 'an idle database connection broke'));
  return pool;
}

export async function inTransaction<Result>(
  pool: Pool,
  work: (client: PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    const result = await work(client);
    await client.query('COMMIT');
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, and works whatever state the connection is in.
    client.release(true);
    throw error;
  }
}
