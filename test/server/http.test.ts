import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { createClient as createSocketClient } from 'graphql-ws';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { ROUTES } from '../../src/rest/routes.js';
import { newTeam } from '../support/client.js';
import { hosts, match } from '../support/records.js';
import { tarGz, zip } from '../support/templates.js';

let team;

beforeAll(async () => {
  team = await newTeam();
  await team.importFindings(hosts(50).map((name) => match('a.example.com', { 'template-id': name })));
});

test('GraphiQL needs no key, comes compressed, and may load nothing from elsewhere', async () => {
  const response = await fetch(`${team.url}/graphql`, { headers: { Accept: 'text/html' } });
  expect(response.headers.get('content-encoding')).toBe('gzip');
  expect(response.headers.get('content-security-policy')).toContain("default-src 'self'");
  const page = await response.text();
  expect(page).toContain('AssetsWithOpenCriticalFindings');
  expect(page.slice(0, 2000) + page.slice(-2000)).not.toMatch(/(?:src|href)="https?:/);
});

test('/openapi.json describes every route, and its references resolve', async () => {
  const text = await (await fetch(`${team.url}/openapi.json`)).text();
  const { paths, components } = JSON.parse(text);
  expect(Object.values(paths).flatMap((methods) => Object.keys(methods))).toHaveLength(ROUTES.length);
  const referenced = new Set([...text.matchAll(/"\$ref":"([^"]+)"/g)].map(([, reference]) => reference));
  expect(referenced).toEqual(
    new Set(Object.keys(components.schemas).map((name) => `#/components/schemas/${name}`)),
  );
  const parameters = Object.fromEntries(
    paths['/v1/scans/results'].get.parameters.map(({ name, schema }) => [name, schema]),
  );
  expect(parameters).toMatchObject({
    limit: { type: 'integer', maximum: 1000, default: 100 },
    is_ticket: { type: 'boolean' },
    time: { enum: expect.arrayContaining(['last_day']) },
  });
});

test.each(['/v1/scans', '/v1/nothing', '/v1/scans/results/export', '/graphql?query={__typename}'])(
  '%s answers with the id of its request',
  async (path) => {
    const response = await fetch(team.url + path, { headers: { ...team.headers, 'X-Request-Id': 'ours' } });
    expect(response.headers.get('x-request-id')).toBe('ours');
    await response.body.cancel();
  },
);

test.each(['/healthz', '/readyz'])('%s needs no key', async (path) => {
  expect((await fetch(team.url + path)).status).toBe(200);
});

test('a query sent by GET needs a key like any other', async () => {
  const url = `${team.url}/graphql?query=${encodeURIComponent('{ findings { totalCount } }')}`;
  expect((await fetch(url)).status).toBe(401);
  expect(await (await fetch(url, { headers: team.headers })).json()).toEqual({
    data: { findings: { totalCount: 50 } },
  });
});

test('an unknown route, and a NUL in an id, are plain 404s', async () => {
  expect(await team.request('GET', '/v1/nothing')).toMatchObject({
    status: 404,
    body: { code: 'NOT_FOUND' },
  });
  expect(await team.request('GET', '/v1/scans/a%00b')).toMatchObject({ status: 404 });
});

const nested = (levels, size = 1) =>
  `{ findings(first: ${size}) { nodes { ${`asset { findings(first: ${size}) { nodes { `.repeat(levels)} id ${'} } } '.repeat(levels)} } } }`;

describe('limits', () => {
  test.each([
    ['depth', nested(4), /depth limit of 12/],
    [
      'nesting',
      `{ findings(filter: ${'['.repeat(4900)}${']'.repeat(4900)}) { totalCount } }`,
      /nested far over the limit/,
    ],
    ['nested fields', '{ a '.repeat(3000), /nested far over the limit/],
    [
      'aliases',
      `{ ${hosts(101)
        .map((_, index) => `a${index}: viewer { role }`)
        .join(' ')} }`,
      /Aliases limit of 100/,
    ],
    ['tokens', `{ viewer { ${'role '.repeat(10_001)} } }`, /Token limit of 10000/],
    ['rows', nested(2, 50), /limit of 100,000 rows/],
  ])('a query over the limit on %s is refused', async (_what, query, message) => {
    const { data, errors } = await team.tryGraphql(query);
    expect(errors.map((error) => error.message)).toEqual([expect.stringMatching(message)]);
    expect(Boolean(data)).toBe(false);
  });

  test('deeply nested variables are refused as bad input', async () => {
    const filter = `${'{"asset":{"findings":'.repeat(20_000)}{}${'}}'.repeat(20_000)}`;
    const body = `{"query": "query ($f: FindingFilter) { findings(filter: $f) { totalCount } }", "variables": {"f": ${filter}}}`;
    const reply = await team.request('POST', '/graphql', body, { 'Content-Type': 'application/json' });
    expect(reply.body.errors).toMatchObject([{ extensions: { code: 'INVALID_INPUT' } }]);
  });

  test.each([
    ['POST', '/graphql', 11 * 2 ** 20],
    ['PATCH', '/v1/scans/vulns', 11 * 2 ** 20],
    ['POST', '/v2/template/user/upload', 65 * 2 ** 20],
    ['POST', '/v1/scans/import', 9 * 2 ** 30],
  ])('%s %s refuses %i bytes before they are sent', async (method, path, length) => {
    const sending = request(team.url + path, {
      method,
      headers: { ...team.headers, 'Content-Length': length },
      agent: false,
    });
    const response = await new Promise((resolve) => sending.on('response', resolve).flushHeaders());
    sending.on('error', () => {}).destroy();
    expect(response.statusCode).toBe(413);
  });

  test('a body that does not say its length is refused as it passes the limit', async () => {
    const body = new Blob([' '.repeat(11 * 2 ** 20)]).stream();
    expect(await team.request('PATCH', '/v1/scans/vulns', body)).toMatchObject({
      status: 413,
      body: { message: expect.stringContaining('10 MB') },
    });
  });

  test('a client that sends all of an oversize body before it reads still gets the refusal', async () => {
    const sending = request(`${team.url}/v1/scans/vulns`, { method: 'PATCH', headers: team.headers });
    const [[response]] = await Promise.all([
      once(sending, 'response'),
      once(sending.end(Buffer.alloc(20 * 2 ** 20, ' ')), 'finish'),
    ]);
    expect(response.resume().statusCode).toBe(413);
  });

  test('a body of unknown length is read when it is within the limit, even after a byte order mark', async () => {
    const body = new Blob(['\uFEFF{"host": ["a.example.com"]}']).stream();
    expect(await team.rest('POST', '/v1/scans/results/export', body)).toHaveLength(50);
  });

  test('a compressed JSON body is not unpacked', async () => {
    const body = gzipSync(`${' '.repeat(50 * 2 ** 20)}{}`);
    expect(
      await team.request('PATCH', '/v1/scans/vulns', body, { 'Content-Encoding': 'gzip' }),
    ).toMatchObject({
      status: 400,
      body: { message: 'The body is not valid JSON.' },
    });
  });

  test.each([tarGz, zip])('an archive of private templates is limited once unpacked (%#)', async (pack) => {
    const files = Object.fromEntries(hosts(9).map((name) => [`${name}.yaml`, '#'.repeat(8 * 2 ** 20 - 1)]));
    expect(await team.request('POST', '/v1/import/templates', await pack(files))).toMatchObject({
      status: 413,
      body: { message: expect.stringContaining('64 MB after decompression') },
    });
  });
});

describe('WebSockets', () => {
  function connect(connectionParams) {
    const client = createSocketClient({
      url: `${team.url.replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams,
      retryAttempts: 0,
      lazyCloseTimeout: 60_000,
    });
    onTestFinished(() => client.terminate());
    return async (query) => (await client.iterate({ query }).next()).value;
  }

  test('take the key and team in connectionParams, under the same limits', async () => {
    const ask = connect(team.headers);
    expect(await ask('{ findings { totalCount } }')).toEqual({ data: { findings: { totalCount: 50 } } });
    await expect(ask(nested(4))).rejects.toMatchObject([{ message: expect.stringMatching(/depth limit/) }]);
    expect((await ask('{ findings(first: 1001) { totalCount } }')).errors).toMatchObject([
      { extensions: { code: 'INVALID_INPUT' } },
    ]);
  });

  test('are closed by a message over the limit', async () => {
    const ask = connect(team.headers);
    await expect(ask(`{ __typename } #${' '.repeat(11 * 2 ** 20)}`)).rejects.toMatchObject({ code: 1009 });
  });

  test('are closed without a key', async () => {
    await expect(connect({})('{ __typename }')).rejects.toMatchObject({ code: 4403 });
  });

  test('stop answering once their key is revoked', async () => {
    const member = await team.withMember('VIEWER');
    const ask = connect({ authorization: `Bearer ${member.key}` });
    const { id } = (await ask('{ apiKeys { id } }')).data.apiKeys[0];
    await member.graphql(`mutation { apiKeyRevoke(id: "${id}") { apiKey { id } } }`);
    await expect(ask('{ findings { totalCount } }')).rejects.toMatchObject([
      { extensions: { code: 'UNAUTHENTICATED' } },
    ]);
  });
});
