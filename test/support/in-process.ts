import { readFileSync } from 'node:fs';
import { vi } from 'vitest';
import { startServer } from '../../src/server/server.js';
import { readSettings } from '../../src/server/settings.js';
import { newDatabase } from './instances.js';
import { projectPath } from './processes.js';

// V8 shares a module's compiled code within a process, for as long as anything holds that module.
globalThis.heldDatabaseCode ??= new WebAssembly.Module(
  readFileSync(projectPath('node_modules/@electric-sql/pglite/dist/pglite.wasm')),
);

/** A server in the test's own process, whose statements can be counted while it runs no jobs. */
export async function serveInProcess(env = {}, { runsJobs = false } = {}) {
  const settings = readSettings({ GLACIS_PORT: '0', ...(await newDatabase()), ...env });
  const server = await startServer(
    settings,
    (error) => {
      throw error;
    },
    { runsJobs },
  );

  let statementCount = 0;
  let refusedValue;
  const watched = new WeakSet();
  const watch = (connection) => {
    if (watched.has(connection)) return;
    watched.add(connection);
    const query = connection.query.bind(connection);
    connection.query = (...args) => {
      statementCount += 1;
      return refusedValue && String(args[0].values ?? args[1]).includes(refusedValue)
        ? query('SELECT 1 / 0', ...args.filter((each) => typeof each === 'function'))
        : query(...args);
    };
  };
  server.database.pool.on('acquire', watch);
  server.database.readPool.on('acquire', watch);

  return {
    ...server,
    key: server.firstKey,
    async countStatements(work) {
      statementCount = 0;
      await work();
      return statementCount;
    },
    /** Holds back the reply to the nth read from now until the work is done. Returns what calls it off. */
    afterStatements(count, work) {
      const pool = Object(server.database.readPool);
      const query = pool.query.bind(pool);
      // oxlint-disable-next-line typescript/no-misused-promises -- the spy is typed by the overload that takes a callback
      const spy = vi.spyOn(pool, 'query').mockImplementation(async (...args) => {
        const isTheOne = --count === 0;
        const result = await query(...args);
        if (isTheOne) await work();
        return result;
      });
      return () => spy.mockRestore();
    },
    /** From now on, every statement that is given this value fails. */
    failStatementsWith(value) {
      refusedValue = value;
    },
  };
}
