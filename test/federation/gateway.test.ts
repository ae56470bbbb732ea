import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';
import { createYoga } from 'graphql-yoga';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { createGateway } from '../../examples/federation/gateway.js';
import { createClient, newTeam, onSubgraph } from '../support/client.js';
import { allowLoopback, practiceMatch, practiceSite } from '../support/practice.js';
import { launch, outputWith, projectPath } from '../support/processes.js';
import { hosts, match, pluck } from '../support/records.js';
import { TRANSPORTS } from '../support/subscriptions.js';

const OWNERS = '{ owners { name assets { name findings { nodes { templateSlug } } } } }';
const VERDICT = '{ verdict finding { status contact asset { owner { name } } } }';

let example, url, shop;

const through = ({ key, teamId }) => createClient({ url, key, teamId });
const codesOf = ({ errors }) => errors.map(({ extensions }) => extensions?.code);
const launchExample = (env, ...args) =>
  launch([process.execPath, 'examples/federation/main.js', ...args], {
    env: { GATEWAY_PORT: '0', ...env },
  });

beforeAll(async () => {
  example = launchExample({ GLACIS_URL: inject('server').url });
  url = /Gateway: (\S+)\/graphql/.exec(await outputWith(example, '/graphql\n'))[1];
  shop = await newTeam();
  await shop.importFindings([
    match('shop.example.com', { response: 'raw' }),
    match('unowned.example.com', { 'template-id': 'worst', info: { name: 'Worst', severity: 'critical' } }),
  ]);
  await shop.importAssets(['mail.example.com']);
});

afterAll(async () => {
  example.child.kill();
  await example.ended;
});

test('goes from Glacis to owners', async () => {
  expect(await through(shop).findings('asset { host owner { name } }')).toEqual([
    { asset: { host: 'shop.example.com', owner: { name: 'Storefront' } } },
    { asset: { host: 'unowned.example.com', owner: null } },
  ]);
  expect(await through(shop).assets('port owner { name }', { hosts: ['mail.example.com'] })).toEqual([
    { port: null, owner: { name: 'Platform' } },
  ]);
});

test("goes from owners to the assets of the caller's team, and gives null for one that it lacks", async () => {
  const [ours, theirs] = await Promise.all(
    [shop, await newTeam()].map((team) => through(team).tryGraphql(OWNERS)),
  );
  const shopAsset = { name: 'shop.example.com:443', findings: { nodes: [{ templateSlug: 'git-config' }] } };
  expect(ours.data.owners).toEqual([
    { name: 'Storefront', assets: [shopAsset, null] },
    { name: 'Platform', assets: [null, { name: 'mail.example.com', findings: { nodes: [] } }] },
  ]);
  const message = 'Cannot return null for non-nullable field Asset.name.';
  expect(ours.errors).toMatchObject([
    { message, path: ['owners', 0, 'assets', 1, 'name'] },
    { message, path: ['owners', 1, 'assets', 0, 'name'] },
  ]);
  expect(pluck(theirs.data.owners, 'assets').flat()).toEqual([null, null, null, null]);
});

test('keeps an asset that Glacis lacks if only nullable fields are asked of it', async () => {
  const [storefront] = await through(shop).graphql('{ owners { assets { host title } } }');
  expect(storefront.assets[1]).toEqual({ host: 'search.example.com', title: null });
});

test('gives another subgraph the fields that it requires', async () => {
  expect(await through(shop).findings('contact')).toEqual([
    { contact: 'storefront@example.com' },
    { contact: 'pager@example.com' },
  ]);
});

test("holds a viewer to a viewer's limits, and gives a caller without a key nothing", async () => {
  const viewer = through(await shop.withMember('VIEWER'));
  const responses = (client) => client.findings('evidence { response }', { hosts: ['shop.example.com'] });
  expect(await Promise.all([through(shop), viewer].map(responses))).toEqual([
    [{ evidence: [{ response: 'raw' }] }],
    [{ evidence: [{ response: null }] }],
  ]);
  for (const query of [
    '{ leaks { totalCount } }',
    'mutation { findingsRetest(filter: {isLive: true}) { retestCount } }',
  ])
    expect(codesOf(await viewer.tryGraphql(query))).toContain('FORBIDDEN');

  const keyless = await through({ teamId: shop.teamId }).tryGraphql(OWNERS);
  expect(codesOf(keyless)).toContain('UNAUTHENTICATED');
  expect(pluck(keyless.data.owners, 'assets').flat()).toEqual([null, null, null, null]);
});

test.each(Object.keys(TRANSPORTS))(
  "runs a subscription over %s with the caller's key, joined to owners",
  async (transport) => {
    const [team, site] = [await newTeam(), await practiceSite()];
    await allowLoopback(team);
    await team.importFindings([practiceMatch(site.url)]);
    const follow = (client) =>
      TRANSPORTS[transport](through(client), `subscription { retestCompleted ${VERDICT} }`);
    const [ours, theirs] = [await follow(await team.withMember('VIEWER')), await follow(shop)];

    await through(team).graphql('mutation { findingsRetest(filter: {isLive: true}) { retestCount } }');
    const finding = {
      status: 'OPEN',
      contact: 'platform@example.com',
      asset: { owner: { name: 'Platform' } },
    };
    await expect
      .poll(() => ours.events)
      .toEqual([{ data: { retestCompleted: { verdict: 'STILL_PRESENT', finding } } }]);
    expect(theirs.events).toEqual([]);

    const keyless = await follow({});
    await keyless.ended;
    expect(JSON.stringify(keyless.events)).toContain('UNAUTHENTICATED');
  },
);

async function listen(app) {
  const server = createServer(app).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test('a page of 10,000 references works, with a list under each', async () => {
  const team = await newTeam();
  const names = hosts(50);
  await team.importFindings(names.map((host) => match(host)));
  const page = [...names, ...Array.from({ length: 9950 }, (_, index) => `absent${index}.example.org`)];
  const typeDefs = parse(`
    extend schema @link(url: "https://specs.apollo.dev/federation/v2.6", import: ["@key"])
    type Query { page: [Asset]! }
    type Asset @key(fields: "host port", resolvable: false) { host: String! port: Int }`);
  const resolvers = { Query: { page: () => page.map((host) => ({ host, port: 443 })) } };
  const { sdl } = await onSubgraph(team).graphql('{ _service { sdl } }');
  const gateway = createGateway([
    { name: 'glacis', typeDefs: parse(sdl), url: `${team.url}/subgraph` },
    {
      name: 'page',
      typeDefs,
      url: `${await listen(createYoga({ schema: buildSubgraphSchema({ typeDefs, resolvers }) }))}/graphql`,
    },
  ]);
  onTestFinished(() => gateway.dispose());

  const client = createClient({ ...team, url: await listen(gateway) });
  const { data } = await client.tryGraphql(
    '{ page { liveFindingCount findings { totalCount nodes { host } } } }',
  );
  expect(data.page).toHaveLength(10_000);
  expect(data.page.filter(Boolean)).toEqual(
    names.map((host) => ({ liveFindingCount: 1, findings: { totalCount: 1, nodes: [{ host }] } })),
  );
});

test('one command starts the demo behind it, and ends both', async () => {
  const demo = launchExample({ GLACIS_PORT: '0' }, '--demo');
  onTestFinished(() => void demo.child.kill());
  const greeting = await outputWith(demo, '/graphql GLACIS_API_KEY=');
  const [, gatewayUrl, key] = /GATEWAY=(\S+)\/graphql GLACIS_API_KEY=(\S+)/.exec(greeting);
  const retest = readFileSync(projectPath('graphql/examples/retest.graphql'), 'utf8').replace(
    'isRegression',
    'asset { owner { name } }',
  );
  expect((await createClient({ url: gatewayUrl, key }).graphql(retest)).retests).toMatchObject([
    { completed: { verdict: 'STILL_PRESENT', finding: { asset: { owner: { name: 'Platform' } } } } },
  ]);
  demo.child.kill('SIGINT');
  expect(await demo.ended).toMatchObject({ code: 0, stderr: '' });
  await expect(fetch(/GraphiQL: (\S+)/.exec(greeting)[1])).rejects.toThrow('fetch failed');
});
