import { beforeAll, expect, test } from 'vitest';
import { createGroup } from '../support/inventory.js';
import { importLeaks, leak, newLeakTeam } from '../support/leaks.js';
import { match, probe } from '../support/records.js';

let team;

beforeAll(async () => {
  team = await newLeakTeam();
  await team.importFindings(
    ['a.example.com', 'b.example.com'].map((host) => match(host, { info: { severity: 'low' } })),
  );
  await team.importAssets([probe('a.example.com', { a: ['192.0.2.1'] })]);
  await importLeaks(team, [leak('ana@example.com')]);
});

const CHANGES = {
  Finding: [
    'findingsDelete(filter: $filter)',
    'findingsSetStatus(filter: $filter, status: FIXED)',
    'findingsLabel(filter: $filter, labels: ["x"])',
    'findingsRetest(filter: $filter)',
  ],
  Asset: ['assetsDelete(filter: $filter)', 'assetsLabel(filter: $filter, labels: ["x"])'],
  Leak: ['leaksDelete(filter: $filter)', 'leaksSetStatus(filter: $filter, status: FIXED)'],
};

const everything = async () =>
  (
    await team.tryGraphql(
      '{ findings { nodes { status labels } } assets { nodes { labels } } leaks { nodes { status } } retests { totalCount } }',
    )
  ).data;

async function refusalsOf(type, filter) {
  const before = await everything();
  const refusals = [];
  for (const change of CHANGES[type]) {
    const { userErrors } = await team.graphql(
      `mutation ($filter: ${type}Filter!) { ${change} { userErrors { message } } }`,
      { filter },
    );
    refusals.push(userErrors[0]?.message);
  }
  expect(await everything()).toEqual(before);
  return [...new Set(refusals)];
}

test.each([
  ['Finding', 'hosts', { hosts: [], severities: ['LOW'] }],
  ['Finding', 'search', { search: ' ', severities: ['LOW'] }],
  ['Finding', 'asset', { asset: {}, severities: ['LOW'] }],
  ['Finding', 'labels', { asset: { labels: [], ports: [443] } }],
  ['Finding', 'firstSeen', { firstSeen: { from: null }, severities: ['LOW'] }],
  ['Asset', 'query', { query: '', ports: [443] }],
  ['Asset', 'severities', { findings: { severities: [] }, ports: [443] }],
  ['Leak', 'usernames', { usernames: [], statuses: ['UNFIXED'] }],
])('a change of %ss refuses an empty %s', async (type, field, filter) => {
  expect(await refusalsOf(type, filter)).toEqual([expect.stringContaining(`${field} is empty`)]);
});

test.each([
  ['Finding', { ids: [], severities: ['LOW'] }],
  ['Finding', { scanId: '', severities: ['LOW'] }],
  ['Asset', { hosts: [''], ports: [443] }],
  ['Leak', { ids: [], statuses: ['UNFIXED'] }],
])('a change of %ss by %j selects nothing', async (type, filter) => {
  expect(await refusalsOf(type, filter)).toEqual([undefined]);
});

test.each([
  ['Finding', {}],
  ['Finding', { asset: { query: '*' } }],
  ['Finding', { firstSeen: { from: '1970-01-01' } }],
  ['Finding', { lastSeen: { from: '1990-01-01', to: '2999-01-01' }, priorities: [1, 2, 3, 4] }],
  ['Finding', { severities: ['UNKNOWN', 'INFO', 'LOW', 'MEDIUM', 'HIGH', 'CRITICAL'] }],
  ['Finding', { asset: { ips: ['0.0.0.0/0'] } }],
  ['Asset', { query: 'created_at:>1970 OR port:80' }],
  ['Asset', { query: 'last_seen_at:<2999 vulnerabilities:>=0 ip:0.0.0.0/0' }],
  ['Asset', { seenWithinDays: 36_500 }],
  ['Asset', { findings: { firstSeen: { from: '1970-01-01' } } }],
  ['Leak', { imported: { from: '1970-01-01' } }],
  ['Leak', { statuses: ['FIXED', 'UNFIXED'] }],
])('a change of %ss by %j, which is all of them, is refused', async (type, filter) => {
  expect(await refusalsOf(type, filter)).toEqual([expect.stringContaining('would select everything')]);
});

test('a group that holds everything is no way past the guard', async () => {
  const enumerationId = await createGroup(team, { custom_filter: '*' });
  expect(await refusalsOf('Finding', { asset: { enumerationId } })).toEqual([
    expect.stringContaining('would select everything'),
  ]);
});
