// After a kill, the next start waits for the dead process's lock or heartbeat to lapse.
import { expect, test } from 'vitest';
import { heldSite } from '../engine/support/servers.js';
import { createClient, toLines } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { allowLoopback, practiceMatch } from '../support/practice.js';
import { hosts, match, openUpload } from '../support/records.js';

test('an acknowledged import survives kill -9, and one under way is not passed off as whole', async () => {
  const env = await newDatabase();
  const server = await serveForTest(env);
  const client = createClient(server);
  const upload = openUpload();
  const interrupted = client.importFindings(upload.body).catch(() => 'failed');
  upload.write(toLines([match('early.example.com')]));
  await expect.poll(() => client.count('findings')).toBe(1);
  await client.importFindings(hosts(1200).map((host) => match(host)));
  await server.stop('SIGKILL');
  expect(await interrupted).toBe('failed');

  const restarted = createClient({ url: (await serveForTest(env)).url, key: server.key });
  expect([await restarted.count('findings'), await restarted.count('assets')]).toEqual([1201, 1201]);
  // On PostgreSQL another server might be running it, so it is given some minutes of silence first.
  expect((await restarted.graphql('{ importReceipts { nodes { status created } } }')).nodes).toEqual([
    { status: 'FINISHED', created: 1200 },
    { status: POSTGRES_URL ? 'RUNNING' : 'FAILED', created: 1 },
  ]);
});

test.each(['SIGKILL', 'SIGTERM'])(
  'a retest interrupted by %s runs again after the restart',
  async (signal) => {
    const [env, slow] = [await newDatabase(), await heldSite()];
    const server = await serveForTest(env);
    const client = createClient(server);
    await allowLoopback(client);
    await client.importFindings([practiceMatch(slow.url)]);
    const [{ id }] = await client.findings('id');
    const { retest } = await client.graphql(`mutation { findingRetest(id: "${id}") { retest { id } } }`);
    await expect.poll(() => slow.requests).toHaveLength(1);
    await server.stop(signal);
    slow.release();

    const restarted = createClient({ url: (await serveForTest(env)).url, key: server.key });
    expect(
      await restarted.graphql(
        `{ retest(id: "${retest.id}") { completed { verdict finding { history { totalCount } } } } }`,
      ),
    ).toEqual({
      completed: { verdict: 'NOT_REPRODUCED', finding: { history: { totalCount: 1 } } },
    });
  },
);
