import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createClient, toLines } from '../support/client.js';
import { onPostgres } from '../support/databases.js';
import { serveInProcess } from '../support/in-process.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import {
  allowLoopback,
  base64,
  PRACTICE_TEMPLATE,
  practiceMatch,
  practiceSite,
} from '../support/practice.js';
import { run } from '../support/processes.js';
import { hosts, match } from '../support/records.js';

const RESTARTS = 20;
const PG_CTL = process.env.TEST_PG_CTL;

const control = (action) => run(['sh', '-c', `${PG_CTL} ${action}`], { cwd: '/' });

/** Does the work again and again, until the function that it returns is called. */
function keepDoing(work) {
  const over = new AbortController();
  const working = (async () => {
    for (let round = 0; !over.signal.aborted; round += 1) {
      await work(round);
      await sleep(50);
    }
  })();
  working.catch(() => {});
  const stop = () => (over.abort(), working);
  onTestFinished(() => stop().catch(() => {}));
  return stop;
}

describe.runIf(PG_CTL)('on PostgreSQL', () => {
  test(`${RESTARTS} restarts under load end no process, lose nothing, and fail no retest`, async () => {
    const [env, site] = [await newDatabase(), await practiceSite()];
    const server = await serveForTest(env);
    const client = createClient(server);
    const query = (statement) => onPostgres(statement, env.DATABASE_URL);
    await allowLoopback(client);
    await client.importFindings(
      Array.from({ length: 40 }, (_, index) =>
        practiceMatch(site.url, {
          'template-id': `page-${index}`,
          'template-encoded': base64(PRACTICE_TEMPLATE.replace('practice-debug-page', `page-${index}`)),
        }),
      ),
    );

    const outcomes = new Set();
    const acknowledged = [];
    const ask = async (document) => {
      const { errors = [] } = await client.tryGraphql(document);
      for (const { extensions } of errors) outcomes.add(extensions.code);
    };
    const stops = [
      () => ask('mutation { findingsRetest(filter: {hosts: ["127.0.0.1"]}) { userErrors { code } } }'),
      () =>
        ask(
          '{ scans(first: 5) { nodes { receipts { nodes { user { email } } } } } findings(first: 5) { nodes { tags } } }',
        ),
      async (round) => {
        const names = hosts(5, `round${round}-`);
        const { status, body } = await client.request(
          'POST',
          '/v1/scans/import',
          toLines(names.map((host) => match(host))),
        );
        if (status === 200) acknowledged.push(...names);
        else outcomes.add(body.code);
      },
    ].map(keepDoing);

    const countFinished = async () =>
      (await query(`SELECT count(*)::int FROM retest WHERE status = 'FINISHED'`))[0].count;
    for (let restart = 0; restart < RESTARTS; restart += 1) {
      // Every restart meets retests under way.
      const before = await countFinished();
      await expect.poll(countFinished).toBeGreaterThan(before);
      await control(`stop --mode ${restart % 2 ? 'immediate' : 'fast'}`);
      expect(await control('start')).toMatchObject({ code: 0 });
    }
    await Promise.all(stops.map((stop) => stop()));

    await expect
      .poll(() => query(`SELECT id FROM graphile_worker.jobs WHERE task_identifier LIKE '%retest'`))
      .toEqual([]);
    const faults = server.output.stderr.split('\n').filter((line) => line.includes('a request failed'));
    expect(
      [...outcomes],
      [...new Set(faults.map((line) => JSON.parse(line).err.message))].join('\n'),
    ).toEqual(['UNAVAILABLE']);
    expect(await query('SELECT DISTINCT verdict, reason FROM retest')).toEqual([
      { verdict: 'STILL_PRESENT', reason: null },
    ]);
    expect(acknowledged).not.toEqual([]);
    expect((await query('SELECT host FROM finding')).map(({ host }) => host)).toEqual(
      expect.arrayContaining(acknowledged),
    );
    const { code, stderr } = await server.stop();
    expect([code, stderr.split('\n').filter((line) => line && !line.startsWith('{'))]).toEqual([0, []]);
  });

  test('an outage at the turn of a minute does not end the cron, and a job that was handed over unseen is run', async () => {
    const turn = new Date('2020-01-01T00:01:00Z').getTime();
    vi.setSystemTime(turn - 1000);
    onTestFinished(() => void vi.useRealTimers());
    const server = await serveInProcess({ GLACIS_LOG_LEVEL: 'error' }, { runsJobs: true });
    onTestFinished(() => server.close());
    const rows = async (statement) => (await server.database.pool.query(statement)).rows;
    await expect.poll(() => rows('SELECT id FROM job_runner')).not.toEqual([]);
    await rows(`SELECT graphile_worker.add_job('retest', '{"teamId": "gone", "id": "gone"}');
      UPDATE graphile_worker._private_jobs SET locked_at = now(), locked_by = (SELECT min(id) FROM job_runner) WHERE payload->>'id' = 'gone'`);

    await control('stop --mode immediate');
    vi.setSystemTime(turn + 1000);
    await sleep(2000);
    await control('start');
    await expect
      .poll(() =>
        rows(`SELECT last_execution FROM graphile_worker._private_known_crontabs WHERE identifier = 'sweep'`),
      )
      .toEqual([{ last_execution: expect.any(Date) }]);
    await expect.poll(() => rows('SELECT task_identifier FROM graphile_worker.jobs')).toEqual([]);
  });
});
