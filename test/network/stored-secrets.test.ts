import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { loadSecretKeys } from '../../src/db/secret-keys.js';
import { decrypt, encrypt, shownPart } from '../../src/primitives/secrets.js';
import { readSettings } from '../../src/server/settings.js';
import { encryptStoredSecrets } from '../../src/server/stored-secrets.js';
import { listen, socksProxy } from '../engine/support/servers.js';
import { createClient } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { serveInProcess } from '../support/in-process.js';
import { emptyDatabase, newDatabase, newFolder, serveForTest } from '../support/instances.js';
import { allowLoopback, PRACTICE_TEMPLATE, practiceMatch, practiceSite } from '../support/practice.js';
import { GLACIS, run } from '../support/processes.js';
import { match } from '../support/records.js';
import { uploadTemplates } from '../support/templates.js';

const newKey = () => randomBytes(32).toString('base64');
const SIGNING_SECRET = newKey();
const SECRETS = ['tunnel-password', 'proxy-password', 'secret-path', SIGNING_SECRET];
const glacis = (args, env) =>
  run([...GLACIS, ...args], { env: { GLACIS_PORT: '0', ...env }, cwd: newFolder() });

async function mutate(client, call, selection = '') {
  const { userErrors, ...payload } = await client.graphql(
    `mutation { ${call} { ${selection} userErrors { message } } }`,
  );
  if (userErrors.length > 0) throw new Error(userErrors[0].message);
  return payload;
}

async function withServer(env, work) {
  const server = await serveInProcess(env);
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}

/** A stopped instance with a secret of each kind, a retest in its queue and a message still to be sent. */
async function instanceWithSecrets(env) {
  const [target, tunnel, proxy] = [
    await practiceSite(),
    await socksProxy('u:tunnel-password'),
    await socksProxy('u:proxy-password'),
  ];
  const calls = [];
  const receiver = await listen(
    createServer((request, response) => {
      void text(request).then((body) => {
        calls.push([request.url, new Webhook(SIGNING_SECRET).verify(body, request.headers).type]);
        return response.end();
      });
    }),
  );
  const urls = {
    tunnel: `socks5://u:tunnel-password@127.0.0.1:${tunnel.port}`,
    proxy: `socks5://u:proxy-password@127.0.0.1:${proxy.port}`,
    webhook: `${receiver.url}/secret-path`,
  };
  return withServer(env, async (server) => {
    const client = createClient(server);
    await allowLoopback(client);
    await uploadTemplates(client, PRACTICE_TEMPLATE);
    const made = {
      ...(await mutate(
        client,
        `tunnelCreate(input: {name: "office", url: "${urls.tunnel}"})`,
        'tunnel { id }',
      )),
      ...(await mutate(
        client,
        `webhookCreate(input: {name: "chat", url: "${urls.webhook}", secret: "${SIGNING_SECRET}", events: [FINDING_CREATED]})`,
        'webhook { id }',
      )),
      ...(await mutate(
        client,
        `scanCreate(input: {name: "weekly", targets: ["${target.url}"], templates: ["practice-debug-page"], proxy: "${urls.proxy}", isDeferred: true})`,
        'scan { id }',
      )),
    };
    await client.importFindings([practiceMatch(target.url)]);
    await mutate(client, `findingsRetest(filter: {isLive: true}, options: {proxy: "${urls.proxy}"})`);
    return { ...made, key: server.key, urls, calls, proxy };
  });
}

async function backUp(env) {
  const path = join(newFolder(), 'backup.gz');
  expect(await glacis(['backup', path], env)).toMatchObject({ code: 0 });
  const content = gunzipSync(readFileSync(path)).toString();
  return { path, content, inClear: SECRETS.filter((secret) => content.includes(secret)) };
}

const retestsOf = async (client) => (await client.graphql('{ retests { nodes { verdict reason } } }')).nodes;

async function expectSecretsToWork(client, { tunnel, scan, calls }) {
  expect(await mutate(client, `tunnelCheck(id: "${tunnel.id}")`, 'tunnel { isHealthy }')).toEqual({
    tunnel: { isHealthy: true },
  });
  await mutate(client, `scanRun(id: "${scan.id}")`);
  await expect
    .poll(() => client.graphql(`{ scan(id: "${scan.id}") { status latestExecution { matchedCount } } }`))
    .toEqual({ status: 'FINISHED', latestExecution: { matchedCount: 1 } });
  await expect.poll(() => calls).toContainEqual(['/secret-path', 'finding.created']);
}

test('a secret opens only with its key, and not once its shown part is changed', () => {
  const [key, other] = [randomBytes(32), randomBytes(32)];
  const stored = encrypt([key], 'pa$$ 🦊', 'socks5://u@a:1');
  expect([decrypt([other, key], stored), shownPart(stored)]).toEqual(['pa$$ 🦊', 'socks5://u@a:1']);
  expect(encrypt([key], 'pa$$ 🦊', 'socks5://u@a:1')).not.toBe(stored);
  expect([decrypt([other], stored), decrypt([key], stored.replace('@a:', '@b:'))]).toEqual([
    undefined,
    undefined,
  ]);
});

test('a data folder makes a private key once, unless one is set', () => {
  const [dataDir, given] = [newFolder(), [randomBytes(32)]];
  expect([loadSecretKeys({ dataDir, secretKeys: given }), readdirSync(dataDir)]).toEqual([given, []]);
  const own = loadSecretKeys({ dataDir, secretKeys: [] });
  expect(statSync(join(dataDir, 'secret.key')).mode & 0o777).toBe(0o600);
  expect(loadSecretKeys({ dataDir, secretKeys: given })).toEqual([...given, ...own]);
});

test.each(['short', `${newKey()},x`, randomBytes(32).toString('hex')])(
  'a malformed key is refused unquoted (%#)',
  (key) => {
    expect(() => readSettings({ GLACIS_SECRET_KEY: key })).toThrow(
      /^GLACIS_SECRET_KEY must be 32 bytes in base64, as from `openssl rand -base64 32`, or several such keys with commas between\.$/,
    );
  },
);

test("a release's clear secrets are encrypted at the first start, and follow a new key", async () => {
  const [first, second] = [newKey(), newKey()];
  const env = { ...(await newDatabase()), GLACIS_SECRET_KEY: first };
  const made = await instanceWithSecrets(env);
  await withServer(env, ({ database: { pool } }) =>
    pool.query(`
      UPDATE tunnel SET url = '${made.urls.tunnel}'; UPDATE retest SET proxy_url = '${made.urls.proxy}';
      UPDATE webhook SET url = '${made.urls.webhook}', secret = '${SIGNING_SECRET}';
      UPDATE scan SET plan = jsonb_set(plan, '{route,proxyUrl}', '"${made.urls.proxy}"') WHERE plan IS NOT NULL`),
  );
  expect((await backUp(env)).inClear).toEqual(SECRETS);
  await withServer(env, () => {});
  expect((await backUp(env)).inClear).toEqual([]);

  await expect(serveInProcess({ ...env, GLACIS_SECRET_KEY: second })).rejects.toThrow(
    /another key\. Set GLACIS_SECRET_KEY=/,
  );
  await withServer({ ...env, GLACIS_SECRET_KEY: `${second}, ${first}` }, () => {});
  const client = createClient({
    url: (await serveForTest({ ...env, GLACIS_SECRET_KEY: second })).url,
    key: made.key,
  });
  await expect.poll(() => retestsOf(client)).toMatchObject([{ verdict: 'STILL_PRESENT' }]);
  await expectSecretsToWork(client, made);
});

test.runIf(POSTGRES_URL)(
  'PostgreSQL without a key refuses each kind of secret, takes what holds none, and does not start on one',
  () =>
    withServer({ GLACIS_SECRET_KEY: '' }, async (server) => {
      const client = createClient(server);
      await allowLoopback(client);
      await client.importFindings([match('127.0.0.1')]);
      for (const call of [
        'tunnelCreate(input: {name: "a", url: "socks5://u:p@127.0.0.1:9"})',
        'webhookCreate(input: {name: "a", url: "http://127.0.0.1:8/", format: SLACK, events: [LEAK_CREATED]})',
        'findingsRetest(filter: {isLive: true}, options: {proxy: "u:p@127.0.0.1:9"})',
        'scanCreate(input: {targets: ["127.0.0.1:8"], proxy: "u:p@127.0.0.1:9"})',
      ])
        await expect(mutate(client, call), call).rejects.toThrow(
          'GLACIS_SECRET_KEY=$(openssl rand -base64 32)',
        );
      await mutate(client, 'tunnelCreate(input: {name: "a", url: "socks5://u@127.0.0.1:9"})');
      await server.database.pool.query(`UPDATE tunnel SET url = 'socks5://u:p@127.0.0.1:9'`);
      await expect(encryptStoredSecrets(server.database)).rejects.toThrow('GLACIS_SECRET_KEY=$(openssl');
    }),
);

test('a restored copy sends nothing until it is resumed, and says so at every start', async () => {
  const source = await newDatabase();
  const made = await instanceWithSecrets(source);

  const key =
    source.GLACIS_SECRET_KEY ?? readFileSync(join(source.GLACIS_DATA_DIR, 'secret.key'), 'utf8').trim();
  const { path, content, inClear } = await backUp(source);
  expect([inClear, content.includes(key)]).toEqual([[], false]);

  const target = { ...(await emptyDatabase()), GLACIS_SECRET_KEY: key };
  const notice = expect.stringMatching(/paused.*glacis key list.*glacis resume/s);
  expect((await glacis(['restore', path], target)).stdout).toEqual(notice);
  const first = await serveForTest(target);
  await first.stop();
  const server = await serveForTest(target);
  expect([first.output.stdout, server.output.stdout]).toEqual([notice, notice]);

  const client = createClient({ url: server.url, key: made.key });
  for (const call of [
    `tunnelCheck(id: "${made.tunnel.id}")`,
    `scanRun(id: "${made.scan.id}")`,
    'findingsRetest(filter: {isLive: true})',
  ])
    await expect(mutate(client, call), call).rejects.toThrow('glacis resume');
  expect(await (await client.withMember('ADMIN')).cli(['resume'])).toMatchObject({ code: 1 });
  expect([
    await client.graphql('{ isPaused }'),
    await retestsOf(client),
    made.calls,
    made.proxy.asked,
  ]).toEqual([true, [{ verdict: null, reason: null }], [], []]);

  expect(await client.cli(['resume'])).toMatchObject({ code: 0, stdout: 'Outgoing work is resumed.\n' });
  await expect.poll(() => retestsOf(client)).toMatchObject([{ verdict: 'STILL_PRESENT' }]);
  await expectSecretsToWork(client, made);
  expect(await server.stop()).toMatchObject({ code: 0, stderr: '' });
  expect(await glacis(['resume'], target)).toMatchObject({ stdout: 'Nothing was paused.\n' });
});

test('a restore without the key names the secrets, and entering them again makes all work', async () => {
  const source = await newDatabase();
  const made = await instanceWithSecrets(source);
  const target = { ...(await emptyDatabase()), GLACIS_SECRET_KEY: '' };
  const { stdout } = await glacis(['restore', (await backUp(source)).path, '--json'], target);
  expect(JSON.parse(stdout).lostSecrets).toEqual(
    ['tunnel "office"', 'webhook "chat"', 'scan "weekly"', 'retests that were waiting'].map((name) =>
      expect.stringContaining(name),
    ),
  );
  await withServer(target, async ({ url }) => {
    expect(await createClient({ url, key: made.key }).graphql('{ tunnels { url } }')).toEqual([
      { url: made.urls.tunnel.replace(':tunnel-password', '') },
    ]);
  });
  expect(await glacis(['resume'], target)).toMatchObject({ stdout: 'Outgoing work is resumed.\n' });

  const client = createClient({
    url: (await serveForTest({ ...target, GLACIS_SECRET_KEY: newKey() })).url,
    key: made.key,
  });
  await expect
    .poll(() => retestsOf(client))
    .toEqual([{ verdict: 'INCONCLUSIVE', reason: expect.stringContaining('cannot decrypt') }]);
  await expect(mutate(client, `tunnelCheck(id: "${made.tunnel.id}")`)).rejects.toThrow('tunnelSetUrl');
  await expect
    .poll(() => client.graphql('{ webhooks { deliveries { nodes { failure } } } }'))
    .toEqual([{ deliveries: { nodes: [{ failure: expect.stringContaining('webhookSetUrl') }] } }]);
  expect([made.calls, made.proxy.asked]).toEqual([[], []]);

  await mutate(
    client,
    `webhookSetUrl(id: "${made.webhook.id}", url: "${made.urls.webhook}", secret: "${SIGNING_SECRET}")`,
  );
  await mutate(client, `tunnelSetUrl(id: "${made.tunnel.id}", url: "${made.urls.tunnel}")`);
  await mutate(client, `scanSetProxy(id: "${made.scan.id}", proxy: "${made.urls.proxy}")`);
  await client.importFindings([match('new.example.com')]);
  await expectSecretsToWork(client, made);
});
