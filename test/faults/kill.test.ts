import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withUnmigrated } from '../../src/db/database.js';
import { readSettings } from '../../src/server/settings.js';
import { createClient } from '../support/client.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { ended, latestExecution, startHeldScan } from '../support/inventory.js';
import { hosts, match, pluck } from '../support/records.js';

const ROUNDS = 20;
/** Of the imports that run side by side. The largest takes several batches. */
const SIZES = [1, 40, 1200];
const KEY = 'invented-key-for-the-rounds-of-kill9';

test(
  'twenty rounds of kill -9 during imports lose no acknowledged record',
  { timeout: 1_800_000 },
  async () => {
    const env = { ...(await newDatabase()), GLACIS_ADMIN_KEY: KEY };
    const acknowledged = [];

    for (let round = 0; round < ROUNDS; round++) {
      const server = await serveForTest(env);
      const client = createClient(server);
      const answers = SIZES.map(() => 0);
      let isKilled = false;
      const importing = SIZES.map(async (size, lane) => {
        for (;;) {
          const names = hosts(size, `r${round}-l${lane}-n${answers[lane]}-`);
          try {
            await client.importFindings(names.map((host) => match(host, { response: host })));
          } catch (error) {
            if (isKilled) return;
            throw error;
          }
          acknowledged.push(...names);
          answers[lane] += 1;
        }
      });
      // Each round waits for another lane's answer and then for another span, to die at another point of a write.
      await expect.poll(() => answers[round % SIZES.length], { interval: 5 }).toBeGreaterThan(0);
      await sleep(round * 23);
      isKilled = true;
      expect(await server.stop('SIGKILL')).toMatchObject({ code: null, stderr: '' });
      await Promise.all(importing);
    }

    const last = await serveForTest(env);
    const served = await createClient(last).count('findings');
    await last.stop();
    await withUnmigrated(readSettings(env).database, expect.unreachable, async (pool) => {
      const { rows: whole } = await pool.query(`
      SELECT f.host FROM finding f
      JOIN asset a USING (team_id, host, port)
      JOIN evidence e ON (e.team_id, e.finding_id) = (f.team_id, f.id) AND e.response = convert_to(f.host, 'UTF8')`);
      const stored = new Set(pluck(whole, 'host'));
      expect(acknowledged.filter((host) => !stored.has(host))).toEqual([]);

      // What was not acknowledged may be there too, but only whole, once, and counted by its receipt.
      const { rows: receipts } = await pool.query(
        `SELECT sum(created)::int AS created, count(*) FILTER (WHERE status <> 'FINISHED')::int AS cut FROM import_receipt`,
      );
      expect([whole.length, stored.size, receipts[0].created]).toEqual([served, served, served]);
      expect(receipts[0].cut).toBeGreaterThan(0);
    });
  },
);

test('a scan goes on after kill -9, and records each match once', async () => {
  const env = { ...(await newDatabase()), GLACIS_ADMIN_KEY: KEY };
  const doomed = await serveForTest(env);
  const { id, site } = await startHeldScan(createClient(doomed));
  const { doneCount } = await latestExecution(createClient(doomed), id);
  expect(doneCount).toBeGreaterThan(0);
  await doomed.stop('SIGKILL');
  site.release();

  const client = createClient(await serveForTest(env));
  expect(await ended(client, id)).toMatchObject({ status: 'FINISHED', doneCount: 300, matchedCount: 299 });
  expect(await client.count('findings')).toBe(299);
  const timesAsked = (base) => site.urls().filter((url) => url === `/${base}/.git/config`).length;
  expect([timesAsked(0), timesAsked('last')]).toEqual([1, 2]);
});
