import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { openDurablePGlite } from '../../src/db/embedded/durable-pglite.js';
import { createMaintenance } from '../../src/db/embedded/maintenance.js';
import { POSTGRES_URL } from '../support/databases.js';
import { newDatabase } from '../support/instances.js';

describe.skipIf(POSTGRES_URL)('the embedded database', () => {
  let database;

  beforeAll(async () => {
    database = await openDurablePGlite((await newDatabase()).GLACIS_DATA_DIR);
    await database.exec('CREATE TABLE sample (text text)');
  });

  afterAll(() => database.close());

  const valueOf = async (query) => Object.values((await database.query(query)).rows[0])[0];

  test('syncs each commit to the disk', async () => {
    const fsync = vi.spyOn(fs, 'fsyncSync');
    syncBuiltinESMExports();
    for (let commit = 0; commit < 10; commit += 1) await database.exec(`INSERT INTO sample VALUES ('a')`);
    expect(fsync.mock.calls.length).toBeGreaterThanOrEqual(10);
    fsync.mockRestore();
    syncBuiltinESMExports();
  });

  test('is vacuumed, analysed and checkpointed by its maintenance', async () => {
    await database.exec(`INSERT INTO sample SELECT repeat('x', 1000) FROM generate_series(1, 70000)`);
    const logBytes = () =>
      valueOf('SELECT (pg_current_wal_lsn() - redo_lsn)::float8 FROM pg_control_checkpoint()');
    expect(await logBytes()).toBeGreaterThan(64 * 2 ** 20);
    await createMaintenance(database)();
    expect(
      await valueOf(`SELECT reltuples > 60000 AND relallvisible > 0 FROM pg_class WHERE relname = 'sample'`),
    ).toBe(true);
    expect(await logBytes()).toBeLessThan(2 ** 20);
  });
});
