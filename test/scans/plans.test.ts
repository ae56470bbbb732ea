import { beforeEach, expect, test } from 'vitest';
import { heldSite, site, socksProxy } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { createGroup, ended, loopbackProbe } from '../support/inventory.js';
import { allowLoopback, practiceMatch, practiceSite } from '../support/practice.js';
import { pluck } from '../support/records.js';
import { template, uploadTemplates } from '../support/templates.js';

let team;

beforeEach(async () => {
  team = await newTeam();
  await allowLoopback(team);
  await uploadTemplates(team, template('git-config'));
});

const create = (input) =>
  team.graphql(
    'mutation ($input: ScanInput!) { scanCreate(input: $input) { scan { id } userErrors { code field } } }',
    { input: { templates: ['git-config'], ...input } },
  );
const exposed = () => site({ '/.git/config': '[core]' });

test('an excluded target is not contacted, whether it was listed, selected or redirected to', async () => {
  const [scanned, listed, selected] = [await exposed(), await exposed(), await exposed()];
  const redirecting = await site({
    '/.git/config': { status: 302, headers: { Location: `${listed.url}/.git/config` } },
  });
  await uploadTemplates(
    team,
    template(
      'git-config',
      {},
      {
        http: [
          {
            path: ['{{BaseURL}}/.git/config'],
            redirects: true,
            matchers: [{ type: 'word', words: ['[core]'] }],
          },
        ],
      },
    ),
  );
  await team.importAssets([loopbackProbe(selected)]);
  const { scan } = await create({
    targets: [
      scanned.url,
      `${scanned.url}/old/shop`,
      listed.url,
      redirecting.url,
      'https://www.stranger.invalid',
    ],
    assetFilter: { hosts: [selected.address] },
    excludedTargets: [`${listed.url}/`, selected.address, `${scanned.url}/old`, '*.STRANGER.invalid'],
  });
  expect(await ended(team, scan.id)).toMatchObject({ checkCount: 2, matchedCount: 1 });
  expect([listed.urls(), selected.urls()]).toEqual([[], []]);
});

test.each([['127.0.0.0/8'], ['127.0.0.1'], ['no such/thing'], ['127.0.0.1/99']])(
  'a scan is refused when %s is excluded and that leaves nothing, or means nothing',
  async (excluded) => {
    const { userErrors } = await create({ targets: [(await exposed()).url], excludedTargets: [excluded] });
    expect([userErrors[0].code, await team.count('scans')]).toEqual(['INVALID_INPUT', 0]);
  },
);

test('a target out of scope refuses the scan wherever it stands, and a refused scan saves no template', async () => {
  const inScope = Array.from({ length: 150 }, (_, index) => `http://127.0.0.1:9/${index}`);
  const privateTemplates = [{ source: template('brought-along') }];
  for (const [code, input] of [
    ['OUT_OF_SCOPE', { targets: ['127.0.0.2:9', ...inScope] }],
    ['OUT_OF_SCOPE', { targets: [...inScope, '127.0.0.2:9'] }],
    ['INVALID_INPUT', { assetFilter: { labels: ['none'] } }],
    ['INVALID_INPUT', { assetFilter: { hosts: [], ports: [9] }, targets: inScope }],
    ['INVALID_INPUT', { assetFilter: { ports: [9] }, enumerationIds: [], targets: inScope }],
    ['INVALID_INPUT', { cveId: ' ', targets: inScope }],
    ['NOT_FOUND', { assetFilter: { enumerationId: 'a'.repeat(20) }, targets: inScope }],
    ['INVALID_TEMPLATE', { targets: inScope, privateTemplates: [...privateTemplates, { source: 'id: [' }] }],
  ]) {
    expect(
      (await create({ privateTemplates, isDeferred: code !== 'INVALID_INPUT', ...input })).userErrors,
    ).toMatchObject([{ code }]);
  }
  expect(await team.count('templates(filter: {scope: PRIVATE})')).toBe(1);
  await create({ targets: inScope, privateTemplates, isDeferred: true });
  expect(await team.count('templates(filter: {scope: PRIVATE})')).toBe(2);
});

test('a scan says which of its groups and templates have been deleted, and runs the rest', async () => {
  const sites = [await exposed(), await exposed()];
  await team.importAssets(sites.map((each) => loopbackProbe(each)));
  await uploadTemplates(team, template('other'));
  const [kept, lost] = await Promise.all(sites.map(({ address }) => createGroup(team, { host: address })));
  const { scan } = await create({
    enumerationIds: [kept, lost],
    templates: ['git-config', 'other'],
    isDeferred: true,
  });
  await team.graphql(
    `mutation { assetGroupDelete(id: "${lost}") { deletedCount } templateDelete(id: "other") { deletedCount } }`,
  );
  await team.rest('POST', `/v1/scans/${scan.id}/rescan`);
  expect(await ended(team, scan.id)).toMatchObject({
    matchedCount: 1,
    problems: [
      expect.stringContaining(`${lost} has been deleted`),
      expect.stringContaining('"other" has been deleted'),
    ],
  });
});

test('a stopped scan shows as stopped', async () => {
  const { scan } = await create({ targets: [(await heldSite()).url] });
  expect(await team.graphql(`mutation { scanStop(id: "${scan.id}") { scan { status } } }`)).toEqual({
    scan: { status: 'STOPPED' },
  });
  expect(await team.count('scans(filter: {statuses: [FAILED]})')).toBe(0);
});

test('running an imported scan again leaves its count of records', async () => {
  const { id } = await team.importFindings([practiceMatch((await practiceSite()).url)]);
  await team.rest('POST', `/v1/scans/${id}/rescan`);
  await ended(team, id);
  expect((await team.get(`/v1/scans/${id}`)).total_scan).toBe(1);
});

test("a refresh goes through the tunnel that it was given, or else through that of the asset's findings", async () => {
  const [proxy, page] = [
    await socksProxy(),
    await site({ '/': '<title>Caf&eacute; &ndash; R&amp;D &#x2713;</title>', '/.git/config': '[core]' }),
  ];
  const { tunnel } = await team.graphql(
    `mutation { tunnelCreate(input: {name: "office", url: "socks5://127.0.0.1:${proxy.port}"}) { tunnel { id } } }`,
  );
  const { id } = await team.importAssets([loopbackProbe(page)]);
  async function connectionsThroughTunnel(route = undefined) {
    const before = proxy.asked.length;
    await team.graphql(
      `mutation ($route: RefreshRoute) { enumerationRefresh(id: "${id}", route: $route) { userErrors { code } } }`,
      { route },
    );
    expect(await ended(team, id, 'enumeration')).toMatchObject({ matchedCount: 1 });
    return proxy.asked.length - before;
  }
  expect([
    await connectionsThroughTunnel({ tunnelId: tunnel.id }),
    await connectionsThroughTunnel(),
    await connectionsThroughTunnel({ isDirect: true }),
  ]).toEqual([1, 1, 0]);
  await ended(team, (await create({ targets: [page.url], tunnelId: tunnel.id })).scan.id);
  expect(await connectionsThroughTunnel()).toBe(1);
  expect(pluck(await team.assets('title'), 'title')).toEqual(['Café – R&D ✓']);
});
