import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { log } from '../../src/primitives/log.js';
import { createClient, newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { newDatabase } from '../support/instances.js';
import { GLACIS, run, serve } from '../support/processes.js';
import { TRANSPORTS } from '../support/subscriptions.js';

let server, operator;

beforeAll(async () => {
  server = await serve({ ...(await newDatabase()), GLACIS_RATE_LIMIT: '20', GLACIS_LOG_LEVEL: 'info' });
  operator = createClient(server);
});

afterAll(() => server.stop());

test('a key over its rate is told when to come back, over HTTP and WebSocket, and holds up no other key', async () => {
  const greedy = await operator.withKey();
  const replies = await Promise.all(
    Array.from({ length: 22 }, () => fetch(`${server.url}/v1/user`, { headers: greedy.headers })),
  );
  const refused = replies.filter(({ status }) => status === 429);
  expect(refused).toHaveLength(2);
  expect(Number(refused[0].headers.get('retry-after'))).toBeGreaterThan(0);
  expect(await refused[0].json()).toMatchObject({
    code: 'RATE_LIMITED',
    message: expect.stringContaining('20 requests a minute'),
  });
  expect((await greedy.tryGraphql('{ viewer { role } }')).errors).toMatchObject([
    { extensions: { code: 'RATE_LIMITED' } },
  ]);
  await expect(
    TRANSPORTS['graphql-ws'](greedy, 'subscription { retestCompleted { id } }'),
  ).rejects.toMatchObject([{ extensions: { code: 'RATE_LIMITED' } }]);
  expect(await operator.request('GET', '/v1/user')).toMatchObject({ status: 200 });
});

test('made-up keys share one allowance, and using it up locks out no real key', async () => {
  const replies = await Promise.all(
    Array.from({ length: 30 }, (_, index) =>
      fetch(`${server.url}/v1/user`, { headers: { 'X-API-Key': `made-up-${index}` } }),
    ),
  );
  expect([401, 429].map((code) => replies.filter(({ status }) => status === code).length)).toEqual([20, 10]);
  expect(await (await operator.withKey()).request('GET', '/v1/user')).toMatchObject({ status: 200 });
});

test('each request has an id and a log line, which holds no key, id or query', async () => {
  const response = await fetch(`${server.url}/v1/template/share/secret-id?fields=secret-query`, {
    headers: { ...operator.headers, 'X-Request-Id': 'from-the-proxy' },
  });
  expect(response.headers.get('x-request-id')).toBe('from-the-proxy');
  const lines = () =>
    server.output.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  await expect.poll(lines).toContainEqual(
    expect.objectContaining({
      requestId: 'from-the-proxy',
      route: '/v1/template/share/{template_id}',
      status: 404,
    }),
  );
  expect(server.output.stderr).not.toMatch(new RegExp(`secret|${server.key}`));
});

test("metrics are for an operator's key", async () => {
  const ask = (client) => fetch(`${server.url}/metrics`, { headers: client.headers });
  expect([(await ask({})).status, (await ask(await operator.withMember('ADMIN'))).status]).toEqual([
    401, 403,
  ]);
  const text = await (await ask(await operator.withKey({ access: 'READ' }))).text();
  expect(text).toContain(
    'glacis_http_request_duration_seconds_count{method="GET",route="/metrics",status="403"} 1',
  );
  expect(text).toContain('glacis_database_connections{state="open"}');
});

test('an internal fault is logged with its request id, and never described to the client', async () => {
  const broken = await serveInProcess();
  onTestFinished(() => broken.close());
  const logged = vi.spyOn(log, 'error').mockReturnValue();
  const team = await newTeam(broken);
  await broken.database.pool.query('ALTER TABLE finding RENAME TO mislaid');

  const rest = await team.request('GET', '/v1/scans/results', undefined, { 'X-Request-Id': 'rest' });
  const graphql = await team.request(
    'POST',
    '/graphql',
    { query: '{ findings { nodes { id } } }' },
    { 'X-Request-Id': 'graphql' },
  );
  expect([rest.status, rest.body.code, graphql.body.errors[0].extensions.code]).toEqual([
    500,
    'INTERNAL',
    'INTERNAL',
  ]);
  expect(JSON.stringify([rest, graphql])).not.toMatch(/relation|SELECT/);
  expect(logged.mock.calls.map(([{ requestId }]) => requestId)).toEqual(['rest', 'graphql']);
});

test('a worker refuses the embedded database', async () => {
  expect(await run([...GLACIS, 'worker'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs DATABASE_URL'),
  });
});
