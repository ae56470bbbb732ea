import { beforeAll, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { day, hosts, match, pluck, probe } from '../support/records.js';

let team;

beforeAll(async () => {
  team = await newTeam();
  // Few distinct values, so that every order is full of ties.
  const all = hosts(23);
  await team.importFindings(
    all.map((host, index) =>
      match(host, {
        timestamp: day(1 + (index % 2)),
        info: { severity: ['low', 'critical', 'high'][index % 3] },
      }),
    ),
  );
  await team.importAssets(
    all.map((host, index) =>
      probe(
        host,
        index % 3
          ? { title: ['b', 'Ä'][index % 2], a: [`192.0.2.${9 + (index % 2)}`], content_length: index % 2 }
          : {},
      ),
    ),
  );
});

const PAGE =
  'totalCount pageInfo { hasNextPage hasPreviousPage startCursor endCursor } edges { cursor node { id } }';

const page = (field, args) => team.graphql(`{ ${field}(${args}) { ${PAGE} } }`);
const idsOf = ({ edges }) => edges.map(({ node }) => node.id);

async function walk(field, order, isForwards) {
  const ids = [];
  for (let cursor = null, hasMore = true; hasMore;) {
    const from = `${isForwards ? 'first: 5, after' : 'last: 5, before'}: ${JSON.stringify(cursor)}`;
    const found = await page(field, `orderBy: ${order}, ${from}`);
    ids[isForwards ? 'push' : 'unshift'](...idsOf(found));
    const { hasNextPage, hasPreviousPage, endCursor, startCursor } = found.pageInfo;
    [hasMore, cursor] = isForwards ? [hasNextPage, endCursor] : [hasPreviousPage, startCursor];
  }
  return ids;
}

test.each([
  ['findings', 'Finding'],
  ['assets', 'Asset'],
])('cursors give every row of %s once, in every order and both ways', async (field, type) => {
  const names = pluck(
    (await team.graphql(`{ __type(name: "${type}OrderField") { enumValues { name } } }`)).enumValues,
    'name',
  );
  const orders = names.map((name, index) => `[{field: ${name}, direction: ${index % 2 ? 'ASC' : 'DESC'}}]`);
  for (const order of [
    ...orders,
    '[{field: PORT}, {field: FIRST_SEEN, direction: DESC}, {field: UPDATED}]',
  ]) {
    const all = idsOf(await page(field, `orderBy: ${order}`));
    expect(new Set(all).size).toBe(23);
    expect(await walk(field, order, true), order).toEqual(all);
    expect(await walk(field, order, false), order).toEqual(all);
  }
});

test('offsets give the same pages as cursors, with the exact total', async () => {
  const all = idsOf(await page('findings', 'first: 1000'));
  const middle = await page('findings', 'first: 5, offset: 10');
  expect(middle).toMatchObject({ totalCount: 23, pageInfo: { hasNextPage: true, hasPreviousPage: true } });
  expect(idsOf(middle)).toEqual(all.slice(10, 15));
  expect(await page('findings', 'offset: 50')).toMatchObject({
    totalCount: 23,
    edges: [],
    pageInfo: { hasNextPage: false, endCursor: null },
  });
});

test('severities and addresses sort by what they mean, not as text', async () => {
  const severities = pluck(
    await team.findings('severity', {}, [{ field: 'SEVERITY', direction: 'DESC' }]),
    'severity',
  );
  expect([...new Set(severities)]).toEqual(['CRITICAL', 'HIGH', 'LOW']);
  expect([...new Set(pluck(await team.assets('ips', {}, [{ field: 'IP' }]), 'ips').flat())]).toEqual([
    '192.0.2.9',
    '192.0.2.10',
  ]);
});

test('a cursor outlives its row', async () => {
  const client = await newTeam();
  await client.importFindings(hosts(3).map((host) => match(host)));
  const first = await client.graphql(
    '{ findings(first: 1, orderBy: [{field: HOST}]) { nodes { id } pageInfo { endCursor } } }',
  );
  await client.rest('DELETE', '/v1/scans/vulns', { ids: pluck(first.nodes, 'id') });
  const rest = await client.graphql(
    `{ findings(after: "${first.pageInfo.endCursor}", orderBy: [{field: HOST}]) { nodes { host } } }`,
  );
  expect(pluck(rest.nodes, 'host')).toEqual(hosts(3).slice(1));
});

describe('a request that makes no sense is refused, naming the argument', () => {
  const errorOf = async (args) => (await team.tryGraphql(`{ findings(${args}) { nodes { id } } }`)).errors[0];

  test.each([
    ['first: 1001', 'first', 'limit of 1,000'],
    ['first: -1', 'first', 'negative'],
    ['first: 1, last: 1', 'last', 'not both'],
    ['after: "nonsense"', 'after', 'not a cursor'],
    ['offset: 1, after: "x"', 'offset', 'cannot be combined'],
    ['filter: {asset: {ips: ["10.0"]}}', 'ips', 'not an IP address'],
    ['filter: {asset: {findings: {asset: {isNew: true}}}}', 'filter', 'nested'],
    [`filter: {search: "${'x'.repeat(4001)}"}`, 'search', 'limit of 4,000'],
  ])('mistake %#', async (args, param, words) => {
    expect(await errorOf(args)).toMatchObject({
      message: expect.stringContaining(words),
      extensions: { code: 'INVALID_INPUT', param },
    });
  });

  test('a cursor of another order', async () => {
    const { pageInfo } = await page('findings', 'first: 1, orderBy: [{field: HOST}]');
    expect((await errorOf(`after: "${pageInfo.endCursor}"`)).extensions.param).toBe('after');
  });
});

test('findings filter by their asset, and assets by their findings', async () => {
  const critical = { severities: ['CRITICAL'], statuses: ['OPEN'] };
  const expected = hosts(23).filter((_host, index) => index % 3 === 1 && index % 2 === 0);
  expect(pluck(await team.findings('host', { ...critical, asset: { titles: ['B'] } }), 'host')).toEqual(
    expected,
  );
  expect(pluck(await team.assets('host', { titles: ['B'], findings: critical }), 'host')).toEqual(expected);
  expect(await team.assets('host', { hasLiveFindings: false })).toEqual([]);
});

test('a nested list is filtered, ordered and counted for each parent apart', async () => {
  const client = await newTeam();
  const at = (host, severities) =>
    severities.map((severity) => match(host, { 'template-id': severity, info: { severity } }));
  await client.importFindings([
    ...at('a.example.com', ['low', 'high', 'info']),
    ...at('b.example.com', ['info']),
    ...at('c.example.com', ['medium', 'critical']),
  ]);
  const assets = await client.assets(`all: findings { totalCount }
    worst: findings(first: 1, filter: {severities: [LOW, MEDIUM, HIGH, CRITICAL]}, orderBy: [{field: SEVERITY, direction: DESC}]) { totalCount nodes { severity } }`);
  expect(assets).toEqual([
    { all: { totalCount: 3 }, worst: { totalCount: 2, nodes: [{ severity: 'HIGH' }] } },
    { all: { totalCount: 1 }, worst: { totalCount: 0, nodes: [] } },
    { all: { totalCount: 2 }, worst: { totalCount: 2, nodes: [{ severity: 'CRITICAL' }] } },
  ]);
});

test('priority comes with its reasons', async () => {
  const client = await newTeam();
  const infos = [
    { severity: 'low', tags: ['KEV'] },
    { severity: 'critical' },
    { classification: { 'epss-score': 0.1 } },
    { severity: 'high', classification: { 'epss-score': 0.09 } },
    {},
  ];
  await client.importFindings(hosts(5).map((host, index) => match(host, { info: infos[index] })));
  expect(await client.findings('priority priorityReasons')).toEqual([
    { priority: 1, priorityReasons: [expect.stringContaining('KEV')] },
    { priority: 2, priorityReasons: ['The severity is critical.'] },
    { priority: 2, priorityReasons: ['The EPSS score is 0.1, as the scanner reported it.'] },
    { priority: 3, priorityReasons: ['The severity is high.'] },
    { priority: 4, priorityReasons: ['The severity is medium.'] },
  ]);
});
