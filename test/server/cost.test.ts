// What one request may cost. The caps on memory are in test/faults.
import { once } from 'node:events';
import { beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { newTeam, toLines } from '../support/client.js';
import { hosts, match, pluck, probe } from '../support/records.js';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const aliased = (count, field) => many(count, (index) => `a${index}: ${field}`).join(' ');
const refusal = (pattern) => [{ message: expect.stringMatching(pattern), extensions: { code: 'TOO_LARGE' } }];

let team;

beforeAll(async () => {
  team = await newTeam();
  await team.importFindings(
    many(30, (index) => match('a.example.com', { 'template-id': `t${index}`, response: 'é'.repeat(40_000) })),
  );
});

describe('before it runs', () => {
  const DEEP = 'assets(first: $n) { nodes { findings(first: $n) { nodes { asset { ...More } } } } }';
  const MORE = 'fragment More on Asset { findings(last: $n) { edges { node { id } } } }';

  test('an operation is priced by its pages, through variables, defaults and fragments', async () => {
    const query = `query ($n: Int = 1000) { ${DEEP} } ${MORE}`;
    expect(await team.tryGraphql(query)).toEqual({ errors: refusal(/1,001,001,000 rows.*cost limit/) });
    expect((await team.graphql(query, { n: 100 })).nodes).toHaveLength(1);
  });

  test('a count is no page', async () => {
    const counts = 'findings(first: 1000) { nodes { asset { findings(first: 1000) { totalCount } } } }';
    expect((await team.graphql(`{ assets(first: 1000) { nodes { ${counts} } } }`)).nodes).toHaveLength(1);
  });

  test('a variable counts at each use', async () => {
    const ask = (count) =>
      team.tryGraphql(
        `query ($d: [String!]) { ${aliased(count, 'assets(filter: { domains: $d }) { totalCount }')} }`,
        { d: [...hosts(9999), 'example.com'] },
      );
    expect((await ask(2)).data).toEqual({ a0: { totalCount: 1 }, a1: { totalCount: 1 } });
    expect((await ask(11)).errors).toEqual(refusal(/100,000 values/));
  });

  test('introspection cannot be multiplied by aliases', async () => {
    const { errors } = await team.tryGraphql(`{ __schema { ${aliased(11, 'types { name }')} } }`);
    expect(errors).toEqual(refusal(/10 aliases/));
  });

  test('a refused mutation changes nothing', async () => {
    const label = 'findingsLabel(filter: { hosts: $h }, labels: ["x"]) { changedCount }';
    const { errors } = await team.tryGraphql(`mutation ($h: [String!]) { ${aliased(11, label)} }`, {
      h: [...hosts(9999), 'a.example.com'],
    });
    expect(errors).toEqual(refusal(/cost limit/));
    expect(await team.findings('id', { labels: ['x'] })).toEqual([]);
  });
});

describe('an answer is refused', () => {
  const fanOut = (fields) => `{ findings { nodes { asset { findings { nodes { ${fields} } } } } } }`;

  test.each([
    ['evidence', fanOut('evidence { response }'), /limit of 48 MB/],
    ['long aliases', fanOut(`${'x'.repeat(60_000)}: id`), /limit of 48 MB/],
  ])('for the bytes of its %s', async (_what, query, message) => {
    expect(await team.tryGraphql(query)).toEqual({ data: null, errors: refusal(message) });
  });

  test('but a large one arrives whole', async () => {
    const { nodes } = await team.graphql(
      '{ findings { nodes { evidence { a: response b: response error } } } }',
    );
    const response = 'é'.repeat(40_000);
    expect(nodes).toEqual(many(30, () => ({ evidence: [{ a: response, b: response, error: null }] })));
  });

  test('but not for evidence that it leaves out', async () => {
    const { nodes } = await team.graphql(fanOut('evidence { request }'));
    expect(nodes[29].asset.findings.nodes[29].evidence).toEqual([
      { request: match('a.example.com').request },
    ]);
  });
});

describe('JSON with too many values', () => {
  const crowd = many(300_000, () => 0);

  test('is refused as a body', async () => {
    for (const [method, path] of [
      ['POST', '/graphql'],
      ['PATCH', '/v1/scans/vulns'],
    ]) {
      const { status, body } = await team.request(method, path, { variables: { crowd } });
      expect([status, JSON.stringify(body)]).toEqual([413, expect.stringContaining('250,000 JSON values')]);
    }
  });

  test('closes a WebSocket', async () => {
    const socket = new WebSocket(`${team.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'connection_init', payload: { crowd } }));
    expect((await once(socket, 'close')).join(' ')).toMatch(/^1009 .*250,000 JSON values/);
  });

  test('is rejected alone as a record, and what is inside a string does not count', async () => {
    const own = await newTeam();
    const lines = [
      match('a.test', { meta: { crowd } }),
      match('b.test', { response: '\\"{,'.repeat(300_000) }),
    ];
    expect(await own.importFindings(lines)).toMatchObject({
      created: 1,
      rejected: [{ line: 1, reason: 'the record is over the limit of 250,000 JSON values' }],
    });
  });
});

test('a row of leaks with too many cells is rejected alone', async () => {
  const rows = ['username,url', `a@example.com,${','.repeat(20_000)}`, 'b@example.com,https://example.com'];
  const own = await newTeam();
  await own.cli(['scope', 'add', 'example.com']);
  expect(await own.rest('POST', '/v1/import/leaks', toLines(rows))).toMatchObject({
    read: 2,
    rejected: [{ line: 2, reason: expect.stringContaining('10,000 cells') }],
  });
});

test('a host in XML with too many elements ends the import', async () => {
  const xml = `<nmaprun><host>${'<a/>'.repeat(600_000)}</host></nmaprun>`;
  expect((await team.request('POST', '/v1/assets', xml)).body.message).toMatch(/500,000 XML elements/);
});

test('a URL takes 1,000 hosts, and a far longer one is refused by name', async () => {
  const path = (count) => `/v1/scans/results?limit=1&hosts=a.example.com,${hosts(count).join()}`;
  expect((await team.get(path(1000))).total_results).toBe(30);
  expect(await team.request('GET', path(20_000))).toEqual({
    status: 431,
    body: { code: 'TOO_LARGE', message: expect.stringContaining('256 KB') },
  });
});

describe('a long list of values selects what a short one does', () => {
  let own;

  beforeAll(async () => {
    own = await newTeam();
    await own.importAssets([
      probe('example.com', { a: ['198.51.100.1'], tech: ['nginx:1.25.3'] }),
      probe('a.b.example.com', { a: ['192.0.2.7', '198.51.100.130'], tech: ['nginx:1.250'] }),
      probe('notexample.com', { aaaa: ['2001:db8::5'], cname: ['edge.example.net'] }),
      probe('com', { aaaa: ['fe80::1%eth0'] }),
    ]);
  });

  const domain = (index) => `${'x.'.repeat(index % 4)}d${index}.test`;
  const range = (index) =>
    index % 2 ? `10.${index}.0.0/${16 + (index % 17)}` : `fd00:${index}::/${32 + (index % 97)}`;

  test.each([
    ['domains', 'example.com', domain, 'a.b.example.com example.com'],
    ['domains', 'b.example.com', domain, 'a.b.example.com'],
    ['ips', '198.51.100.130/25', range, 'a.b.example.com'],
    ['ips', '198.51.100.1', range, 'example.com'],
    ['ips', '192.0.2.7', (index) => `10.0.0.${index}`, 'a.b.example.com'],
    ['ips', '2001:db8::/32', range, 'notexample.com'],
    ['ips', 'fe80::/10', range, 'com'],
    ['cnames', 'edge.example.net', domain, 'notexample.com'],
    ['technologies', 'nginx:1.25', (index) => `t:${index}`, 'example.com'],
  ])('%s: %s', async (field, value, filler, expected) => {
    for (const values of [[value], [...many(200, filler), value]])
      expect(pluck(await own.assets('host', { [field]: values }), 'host').join(' ')).toBe(expected);
  });
});

test('a large template is read in a thread, and one of too many tokens is refused', async () => {
  const own = await newTeam();
  const source = (words) =>
    `id: large\ninfo: {name: Large}\nhttp:\n- path: ["{{BaseURL}}"]\n  matchers: [{type: word, words: [${words}]}]\n`;
  const upload = (words) => own.rest('POST', '/v1/import/templates?filename=large.yaml', source(words));
  const words = many(5000, (index) => `word${index}`).join();
  expect(await upload(words)).toMatchObject({ created: 1 });
  expect(
    (
      await own.graphql(
        '{ templates(filter: { query: "id:large" }) { nodes { source retestability { isRetestable } } } }',
      )
    ).nodes,
  ).toEqual([{ source: source(words), retestability: { isRetestable: true } }]);
  expect(await upload('a,'.repeat(300_000))).toMatchObject({
    rejected: [{ reason: expect.stringContaining('YAML tokens') }],
  });
});
