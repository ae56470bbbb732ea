import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { serverAudits } from 'graphql-http';
import { createClient as createSocketClient } from 'graphql-ws';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { newTeam, toLines } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { GLACIS, launch } from '../support/processes.js';
import { hosts, match } from '../support/records.js';

let team;

beforeAll(async () => {
  team = await newTeam();
});

test.each(['/graphql', '/subgraph'])('%s passes every audit of GraphQL over HTTP', async (path) => {
  const audits = serverAudits({
    url: team.url + path,
    fetchFn: (url, init = {}) => fetch(url, { ...init, headers: { ...init.headers, ...team.headers } }),
  });
  const results = await Promise.all(audits.map(({ fn }) => fn()));
  expect(results).toHaveLength(61);
  expect(
    results.filter(({ status }) => status !== 'ok').map(({ name, reason }) => `${name}: ${reason}`),
  ).toEqual([]);
});

test.each(['h2c', 'TLS/1.2'])(
  'an offer to upgrade to %s is ignored, and the connection stays usable',
  async (protocol) => {
    const own = await newTeam();
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    onTestFinished(() => agent.destroy());
    async function send(method, path, body = undefined) {
      const headers = {
        ...own.headers,
        Connection: 'Upgrade, HTTP2-Settings',
        Upgrade: protocol,
        'HTTP2-Settings': 'AAMAAABk',
        'Content-Type': 'application/json',
      };
      const sending = request(own.url + path, { method, headers, agent }).end(body);
      const [response] = await once(sending, 'response');
      return {
        status: response.statusCode,
        isReused: sending.reusedSocket,
        body: JSON.parse(await text(response)),
      };
    }
    expect(await send('GET', '/v1/scans')).toMatchObject({ status: 200 });
    const lines = toLines(hosts(30).map((host) => match(host, { response: 'x'.repeat(20_000) })));
    expect(await send('POST', '/v1/scans/import', lines)).toMatchObject({ status: 200, isReused: true });
    for (const path of ['/graphql', '/subgraph'])
      expect(await send('POST', path, '{"query": "{ findings { totalCount } }"}')).toEqual({
        status: 200,
        isReused: true,
        body: { data: { findings: { totalCount: 30 } } },
      });
  },
);

test('an idle connection is kept for longer than gateways and load balancers keep theirs', async () => {
  const { headers } = await fetch(`${team.url}/healthz`);
  expect(Number(/timeout=(\d+)/.exec(headers.get('keep-alive'))[1])).toBeGreaterThan(600);
});

test('a WebSocket to any other path is refused', async () => {
  const [error] = await once(new WebSocket(`${team.url.replace('http', 'ws')}/v1/scans`), 'error');
  expect(error.message).toContain('400');
});

test('a WebSocket that connects during a database outage is told to try again, and does', async () => {
  const server = await serveInProcess();
  onTestFinished(() => server.close());
  const outage = vi
    .spyOn(server.database.pool, 'query')
    .mockRejectedValue(Object.assign(new Error('The database is away.'), { code: 'ECONNREFUSED' }));
  const closeCodes = [];
  const socket = createSocketClient({
    url: `${server.url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { 'X-API-Key': server.key },
    retryWait: async () => outage.mockRestore(),
    on: { closed: ({ code }) => closeCodes.push(code) },
  });
  expect((await socket.iterate({ query: '{ viewer { role } }' }).next()).value).toEqual({
    data: { viewer: { role: 'ADMIN' } },
  });
  expect(closeCodes[0]).toBe(1013);
  await socket.dispose();
});

test('a command waits for a server that is starting, and its piped input arrives whole', async () => {
  const key = 'k'.repeat(40);
  const database = await newDatabase();
  // It holds the port, and answers as a starting Glacis does, until the command has begun to wait.
  const starting = createServer((_request, response) =>
    response.writeHead(503, { 'Retry-After': '1' }).end(),
  ).listen(0, '127.0.0.1');
  await once(starting, 'listening');
  const { port } = starting.address();
  const command = launch([...GLACIS, 'import', 'findings', '-'], {
    env: { GLACIS_URL: `http://127.0.0.1:${port}`, GLACIS_API_KEY: key },
  });
  onTestFinished(() => void command.child.kill());
  command.child.stdin.end(toLines(hosts(3).map((host) => match(host))));
  await expect.poll(() => command.output.stderr).toContain('Waiting for Glacis');
  await once(starting.close(), 'close');

  await serveForTest({ ...database, GLACIS_PORT: String(port), GLACIS_ADMIN_KEY: key });
  expect(await command.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('3 ') });
});
