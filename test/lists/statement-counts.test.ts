import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { createGroup } from '../support/inventory.js';
import { hosts, match, probe } from '../support/records.js';

let server, team;

beforeAll(async () => {
  server = await serveInProcess();
  team = await newTeam(server);
  for (let run = 0; run < 6; run += 1) {
    const some = hosts(25, `run${run}-`);
    await team.importFindings(
      some.flatMap((host) => ['a', 'b'].map((name) => match(host, { 'template-id': `${name}${run}` }))),
    );
    const { id } = await team.importAssets(some.map((host) => probe(host)));
    await createGroup(team, { enumeration_id: id });
  }
  await team.setStatus({ isLive: true }, 'TRIAGED');
});

afterAll(() => server.close());

// Each count includes the one statement that checks the key.
test.each([
  ['only a total', 2, 'findings(first: SIZE) { totalCount }'],
  ['a page', 3, 'findings(first: SIZE) { nodes { id name } pageInfo { endCursor } }'],
  [
    'findings with their asset and priority',
    7,
    'findings(first: SIZE) { totalCount nodes { priority tags cveIds asset { host title } } }',
  ],
  [
    'findings with evidence, history and scans',
    11,
    'findings(first: SIZE) { edges { node { evidence { response } latestScan { name } history { nodes { to user { email } } } scans { nodes { id } } } } }',
  ],
  [
    'assets, findings and assets again',
    9,
    'assets(first: SIZE) { nodes { body findings { totalCount nodes { asset { title liveFindingCount findings { totalCount } } } } } }',
  ],
  [
    'scans with findings and receipts',
    9,
    'scans(first: SIZE) { nodes { summary { findingCount } findings(first: SIZE) { nodes { id } } receipts { nodes { user { email } } } } }',
  ],
  [
    'enumerations with assets',
    8,
    'enumerations(first: SIZE, filter: {isStanding: false}) { nodes { summary { assetCount } assets(first: SIZE) { nodes { latestEnumeration { name } } } } }',
  ],
  ['groups with their sizes', 5, 'assetGroups(first: SIZE) { nodes { assetCount newAssetCount } }'],
  [
    'buckets with their details',
    3,
    'assetBuckets(groupBy: HOST, first: SIZE) { nodes { count technologyCount cpe } }',
  ],
  [
    'new assets with their history',
    6,
    'changes(since: "2026-01-01") { newAssets(first: SIZE) { nodes { history { nodes { asset { name } } } } } }',
  ],
])('%s costs %i statements, whatever the page size', async (_what, expected, query) => {
  for (const size of ['1', '5', '300']) {
    expect(
      await server.countStatements(() => team.graphql(`{ ${query.replaceAll('SIZE', size)} }`)),
      `size ${size}`,
    ).toBe(expected);
  }
});

test.each([
  ['/v1/scans/results?', 9],
  ['/v1/scans/results?asset_metadata=true&', 13],
  ['/v1/asset/enumerate/contents?', 7],
  ['/v1/scans?', 7],
])('GET %s costs %i statements, whatever the page size', async (path, expected) => {
  for (const limit of [1, 300])
    expect(await server.countStatements(() => team.get(`${path}limit=${limit}`))).toBe(expected);
});

test('a batch of an import costs the same whatever its size', async () => {
  const cost = (count) =>
    server.countStatements(() => team.importFindings(hosts(count, `n${count}-`).map((host) => match(host))));
  // The first also stores the template's definition.
  await cost(2);
  expect(await cost(60)).toBe(await cost(1));
});
