import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { createClient } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { emptyDatabase, newFolder, serveForTest } from '../support/instances.js';
import { GLACIS, run } from '../support/processes.js';
import { hosts, match } from '../support/records.js';

const failedStart = (env) =>
  run([...GLACIS, 'serve'], {
    env: { GLACIS_PORT: '0', GLACIS_DATA_DIR: join(newFolder(), 'data'), ...env },
  });
const oneLine = (words) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^glacis: .*${words}.*\n$`)),
});

test('the first start prints a key and a command that works; later ones keep the data and the key to themselves', async () => {
  const env = POSTGRES_URL
    ? await emptyDatabase()
    : { GLACIS_DATA_DIR: join(newFolder(), "a user's [data]") };
  const first = await serveForTest(env);
  const pasted = await run(['sh', '-c', /^ +(GLACIS_URL=.*)$/m.exec(first.output.stdout)[1]], {
    cwd: newFolder(),
  });
  expect(pasted).toMatchObject({ code: 0, stdout: expect.stringContaining('5 created') });
  expect(await first.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });

  const recovered = await run([...GLACIS, 'key', 'recover'], { env });
  const second = await serveForTest(env);
  expect(second.output.stdout).not.toMatch(/[\da-f]{8}-[\da-f]{4}-/);
  for (const key of [first.key, recovered.stdout.trim()]) {
    expect(await createClient({ url: second.url, key }).count('findings')).toBe(5);
  }
});

test('settings give the first key, the scope and the names on the wire', async () => {
  const key = 'chosen-by-the-operator-0123456789abc';
  const server = await serveForTest({
    ...(await emptyDatabase()),
    GLACIS_ADMIN_KEY: key,
    GLACIS_SCOPE: 'Example.com, 192.0.2.0/24',
    GLACIS_WIRE_NAMES: 'vendor',
  });
  const client = createClient(server);
  expect(await client.graphql('{ scope { value } }')).toEqual([
    { value: 'example.com' },
    { value: '192.0.2.0/24' },
  ]);
  await client.importFindings([match('a.example.com', { issue_trackers: { tracker_d: { id: '1' } } })]);
  expect((await client.get('/v1/scans/results')).data[0].event[0].issue_trackers).toEqual({
    linear: { id: '1' },
  });
  expect(JSON.stringify(await server.stop())).not.toContain(key);
});

describe('a start that cannot work says why in one line', () => {
  test.each([
    [{ GLACIS_PORT: 'http' }, 'GLACIS_PORT'],
    [{ GLACIS_PORT: '70000' }, 'GLACIS_PORT'],
    [{ GLACIS_ADMIN_KEY: 'short' }, 'GLACIS_ADMIN_KEY'],
    [{ GLACIS_SCOPE: 'example.com,not a domain' }, 'GLACIS_SCOPE.*not a domain'],
    [{ GLACIS_WIRE_NAMES: 'other' }, 'GLACIS_WIRE_NAMES'],
    [{ DATABASE_URL: 'mysql://127.0.0.1/glacis' }, 'DATABASE_URL'],
  ])('%j', async (env, words) => {
    expect(await failedStart(env)).toEqual(oneLine(words));
  });

  test('a port that is taken', async () => {
    const { port } = new URL(inject('server').url);
    expect(await failedStart({ GLACIS_PORT: port })).toEqual(oneLine(`Port ${port} .*already in use`));
  });

  test('a database that hangs up, without showing its password', async () => {
    const rude = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => void rude.close());
    await once(rude, 'listening');
    const result = await failedStart({
      DATABASE_URL: `postgres://glacis:hunter2@127.0.0.1:${rude.address().port}/glacis`,
    });
    expect(result).toEqual(oneLine('Cannot open PostgreSQL at 127.0.0.1'));
    expect(result.stderr).not.toContain('hunter2');
  });

  test('a data folder that is a file', async () => {
    const file = join(newFolder(), 'file');
    writeFileSync(file, '');
    expect(await failedStart({ GLACIS_DATA_DIR: file })).toEqual(oneLine('Cannot open the database'));
  });

  test.skipIf(POSTGRES_URL)('a data folder in use, even by a process that is suspended', async () => {
    const env = await emptyDatabase();
    const server = await serveForTest(env);
    expect(await run([...GLACIS, 'key', 'recover'], { env })).toEqual(
      oneLine('in use by another Glacis process'),
    );
    process.kill(server.pid, 'SIGSTOP');
    const result = await failedStart(env);
    process.kill(server.pid, 'SIGCONT');
    expect(result).toEqual(oneLine('in use by another Glacis process'));
  });
});

test.runIf(POSTGRES_URL)(
  'servers that start together on one PostgreSQL make one operator, and import without duplicates',
  async () => {
    const env = await emptyDatabase();
    const servers = await Promise.all([serveForTest(env), serveForTest(env)]);
    const keys = servers.map(({ key }) => key).filter(Boolean);
    expect(keys).toHaveLength(1);
    const [first, second] = servers.map(({ url }) => createClient({ url, key: keys[0] }));
    const records = hosts(2100).map((host) => match(host));
    const receipts = await Promise.all([
      first.importFindings(records),
      second.importFindings(records.toReversed()),
    ]);
    expect([receipts[0].created + receipts[1].created, await first.count('findings')]).toEqual([2100, 2100]);
  },
);
