// Several real processes on one PostgreSQL.
import { describe, expect, onTestFinished, test } from 'vitest';
import { heldSite } from '../engine/support/servers.js';
import { createClient, toLines } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { emptyDatabase, serveForTest } from '../support/instances.js';
import { allowLoopback, practiceMatch } from '../support/practice.js';
import { GLACIS, launch, outputWith, run } from '../support/processes.js';
import { match, openUpload } from '../support/records.js';
import { TRANSPORTS } from '../support/subscriptions.js';

async function startWorker(env) {
  const worker = launch([...GLACIS, 'worker'], { env });
  onTestFinished(async () => {
    worker.child.kill();
    await worker.ended;
  });
  await outputWith(worker, 'ready');
  return worker;
}

/** Two replicas that run no jobs, and a retest asked of the first, whose target answers once it is released. */
async function startWithRetest() {
  const env = await emptyDatabase();
  const servers = await Promise.all([1, 2].map(() => serveForTest(env, { args: ['--no-jobs'] })));
  const [first, second] = servers.map(({ url }) =>
    createClient({ url, key: servers.find(({ key }) => key).key }),
  );
  const target = await heldSite();
  await allowLoopback(first);
  await first.importFindings([practiceMatch(target.url)]);
  const [{ id }] = await first.findings('id');
  const retest = async () =>
    (await first.graphql(`mutation { findingRetest(id: "${id}") { retest { id } } }`)).retest.id;
  const query = `subscription { retestCompleted(id: "${await retest()}") { verdict finding { history { totalCount } } } }`;
  const subscriptions = await Promise.all(
    Object.values(TRANSPORTS).map((subscribe) => subscribe(second, query)),
  );
  const heard = () => Promise.all(subscriptions.map(({ ended, events }) => ended.then(() => events)));
  return { env, servers, first, second, target, heard, id };
}

const FIXED_ONCE = [
  { data: { retestCompleted: { verdict: 'NOT_REPRODUCED', finding: { history: { totalCount: 1 } } } } },
];

describe.runIf(POSTGRES_URL)('on PostgreSQL', () => {
  test("a killed worker's retest finishes on another, once, and a subscriber on another replica hears of it", async () => {
    const { env, target, heard } = await startWithRetest();
    expect(target.requests).toEqual([]);
    const doomed = await startWorker(env);
    await expect.poll(() => target.requests).toHaveLength(1);
    await startWorker(env);
    doomed.child.kill('SIGKILL');
    await doomed.ended;
    target.release();
    expect(await heard()).toEqual([FIXED_ONCE, FIXED_ONCE]);
    // The killed run, and then one retest: three runs and a look at the root.
    expect(target.requests).toHaveLength(5);
  });

  test.runIf(process.env.TEST_PG_CTL)(
    'while it restarts requests get 503, and a waiting subscriber still hears afterwards',
    async () => {
      const control = async (action) =>
        expect(await run(['sh', '-c', `${process.env.TEST_PG_CTL} ${action}`], { cwd: '/' })).toMatchObject({
          code: 0,
        });
      const { env, first, second, target, heard, id } = await startWithRetest();
      await startWorker(env);
      await expect.poll(() => target.requests).toHaveLength(1);

      await control('stop --mode fast');
      try {
        // The check ends while there is nowhere to put its verdict.
        target.release();
        expect(await first.request('GET', '/v1/scans')).toMatchObject({
          status: 503,
          body: { code: 'UNAVAILABLE' },
        });
        expect((await second.request('POST', '/graphql', { query: '{ viewer { role } }' })).status).toBe(503);
        expect([
          (await fetch(`${first.url}/readyz`)).status,
          (await fetch(`${first.url}/healthz`)).status,
        ]).toEqual([503, 200]);
      } finally {
        await control('start');
      }
      expect(await heard()).toEqual([FIXED_ONCE, FIXED_ONCE]);
      expect((await first.rest('POST', `/v1/scans/${id}/retest`, {})).results.verdict).toBe('not_reproduced');
    },
  );
});

test('SIGTERM lets an upload under way finish, and takes no new request', async () => {
  const server = await serveForTest(await emptyDatabase());
  const [client, upload] = [createClient(server), openUpload()];
  const receipt = client.importFindings(upload.body);
  upload.write(toLines([match('a.example.com')]));
  await expect.poll(() => client.count('findings')).toBe(1);

  const stopped = server.stop('SIGTERM');
  await expect
    .poll(() =>
      fetch(`${server.url}/healthz`).then(
        () => 'answered',
        () => 'refused',
      ),
    )
    .toBe('refused');
  upload.write(toLines([match('b.example.com')]));
  await upload.end();
  expect(await receipt).toMatchObject({ created: 2 });
  expect(await stopped).toMatchObject({ code: 0, stderr: '' });
});
