import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { heldSite } from '../engine/support/servers.js';
import { createClient, toLines } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { smallDisk } from '../support/disks.js';
import { newDatabase, newFolder, serveForTest } from '../support/instances.js';
import { allowLoopback, practiceMatch } from '../support/practice.js';
import { freePort, GLACIS, launch, run } from '../support/processes.js';
import { hosts, match } from '../support/records.js';

const FULL = { status: 503, body: { code: 'UNAVAILABLE', message: expect.stringContaining('disk is full') } };

/** About two megabytes that do not compress. */
const bulky = (prefix) =>
  hosts(100, prefix).map((host) => match(host, { response: randomBytes(20_000).toString('base64') }));

async function readiness({ url }) {
  const response = await fetch(`${url}/readyz`);
  return { status: response.status, body: await response.json() };
}

/** Returns how many findings were acknowledged. */
async function importUntilRefused(client) {
  for (let round = 0; ; round += 1) {
    const reply = await client.request('POST', '/v1/scans/import', toLines(bulky(`round${round}-`)));
    if (reply.status === 200) continue;
    expect(reply).toMatchObject(FULL);
    return round * 100;
  }
}

async function expectReadsToWork(client, acknowledged) {
  const count = await client.count('findings');
  expect(count).toBeGreaterThanOrEqual(acknowledged);
  expect(await client.get('/v1/scans/results/export')).toHaveLength(count);
  expect((await fetch(`${client.url}/healthz`)).status).toBe(200);
}

async function expectRecovery(client) {
  await expect.poll(() => readiness(client)).toMatchObject({ status: 200 });
  expect(await client.importFindings(bulky('after'))).toMatchObject({ created: 100 });
}

describe.skipIf(POSTGRES_URL)('the embedded database', () => {
  async function onSmallDisk() {
    const [disk, { GLACIS_DATA_DIR }] = [await smallDisk(160), await newDatabase()];
    await run([...disk.enter, 'cp', '-r', GLACIS_DATA_DIR, `${disk.folder}/data`]);
    const env = { GLACIS_DATA_DIR: `${disk.folder}/data`, GLACIS_ADMIN_KEY: 'a-key-for-this-test' };
    // Its log is on that disk too.
    const command = [...disk.enter, 'sh', '-c', 'exec "$@" 2>>"$0"', `${disk.folder}/log`, ...GLACIS];
    return { disk, start: () => serveForTest(env, { command }) };
  }

  test('says that it has filled its disk, serves reads even after a restart, and goes on once there is room', async () => {
    const { disk, start } = await onSmallDisk();
    const server = await start();
    disk.fill(40);
    const acknowledged = await importUntilRefused(createClient(server));
    expect(await readiness(server)).toMatchObject(FULL);
    await expectReadsToWork(createClient(server), acknowledged);
    expect(await server.stop()).toMatchObject({ code: 0 });

    const restarted = createClient(await start());
    expect(await readiness(restarted)).toMatchObject(FULL);
    await expectReadsToWork(restarted, acknowledged);
    disk.free();
    await expectRecovery(restarted);
  });

  test('comes through a disk that something else fills to the last byte, and so does a retest', async () => {
    const [{ disk, start }, site] = [await onSmallDisk(), await heldSite()];
    const client = createClient(await start());
    await allowLoopback(client);
    await client.importFindings([practiceMatch(site.url)]);
    const [{ id }] = await client.findings('id');
    await client.graphql(`mutation { findingRetest(id: "${id}") { retest { id } } }`);
    await expect.poll(() => site.requests).toHaveLength(1);

    await client.importFindings(bulky('before'));
    disk.fill();
    site.release();
    expect(await importUntilRefused(client)).toBe(0);
    expect(await client.tryGraphql('mutation { teamCreate(name: "More") { team { id } } }')).toMatchObject({
      errors: [{ message: FULL.body.message, extensions: { code: 'UNAVAILABLE' } }],
    });
    expect(await readiness(client)).toMatchObject(FULL);
    await expectReadsToWork(client, 101);
    disk.free();
    await expect.poll(() => client.findings('status', { ids: [id] })).toEqual([{ status: 'FIXED' }]);
    await expectRecovery(client);
  });
});

/** Its log is on another disk: without room for that, PostgreSQL stops, which is an outage like any other. */
async function startPostgresOn(disk) {
  const programs = dirname(/\S*pg_ctl/.exec(process.env.TEST_PG_CTL)[0]);
  // PostgreSQL refuses to run as root.
  const asUser = [...disk.enter, 'unshare', '--map-user=nobody'];
  const [data, port] = [`--pgdata=${disk.folder}/data`, await freePort()];
  const options = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C.UTF-8', '--no-sync'];
  expect(
    await run([...asUser, `${programs}/initdb`, data, `--waldir=${newFolder()}`, ...options]),
  ).toMatchObject({ code: 0 });
  const settings = ['-h', '127.0.0.1', '-p', String(port), '-k', '', '-c', 'fsync=off'];
  const postgres = launch([...asUser, `${programs}/postgres`, '-D', `${disk.folder}/data`, ...settings]);
  onTestFinished(async () => {
    postgres.child.kill('SIGQUIT');
    await postgres.ended;
  });
  await expect.poll(() => postgres.output.stderr).toContain('ready to accept connections');
  return `postgres://postgres@127.0.0.1:${port}/postgres`;
}

test.runIf(process.env.TEST_PG_CTL)(
  "PostgreSQL's full disk is named, reads go on, and writes once there is room",
  async () => {
    const disk = await smallDisk(64);
    const client = createClient(await serveForTest({ DATABASE_URL: await startPostgresOn(disk) }));
    disk.fill(6);
    const acknowledged = await importUntilRefused(client);
    expect(await readiness(client)).toMatchObject(FULL);
    await expectReadsToWork(client, acknowledged);
    disk.free();
    await expectRecovery(client);
  },
);
