// Every operation that takes an asset filter is held to one model of what it selects.
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { createGroup, download } from '../support/inventory.js';
import { holds } from '../support/properties.js';
import { day, pluck } from '../support/records.js';
import { template, uploadTemplates } from '../support/templates.js';

const ASSETS = [
  'example.com',
  'a_b.example.com',
  'axb.example.com',
  'badexample.com',
  'example.org',
  '192.0.2.7',
]
  .flatMap((host) => [81, 8443].map((port) => ({ host, port })))
  .map(({ host, port }, index) => ({
    host,
    port,
    url: `https://${host}:${port}`,
    a: [host === '192.0.2.7' ? host : `198.51.100.${index * 20}`],
    status_code: [200, 403, 500][index % 3],
    content_length: index % 4,
    title: ['Login', '100% up', 'Home'][(index >> 1) % 3],
    tech: [['Nginx:1.25'], ['PHP', 'Nginx'], undefined, ['PHP']][index % 4],
    cname: index % 5 === 0 ? ['edge.example.net'] : undefined,
    favicon: index % 3 === 0 ? '-12' : undefined,
    screenshot_path: index % 2 === 0 ? 'page.png' : undefined,
    timestamp: index < 8 ? day(index + 1) : undefined,
  }));

/** A key, a value, and what that should select. */
const CONDITIONS = [
  ['domain', ['Example.COM'], ({ host }) => /(^|\.)example\.com$/.test(host)],
  ['host', 'BADexample.com , example.org', ({ host }) => ['badexample.com', 'example.org'].includes(host)],
  ['port', '81', ({ port }) => port === 81],
  ['ip', '198.51.100.0/25, 192.0.2.7', ({ a }) => Number(a[0].split('.')[3]) < 128],
  ['status_code', '200 ,403', ({ status_code }) => status_code < 500],
  ['content_length', '0,3', ({ content_length }) => content_length % 3 === 0],
  ['title', 'login, 100% UP', ({ title }) => title !== 'Home'],
  ['technologies', 'NGINX', ({ tech }) => String(tech).includes('Nginx')],
  ['cname', 'Edge.example.net', ({ cname }) => cname],
  ['labels', 'prod', ({ port }) => port === 8443],
  ['search', 'A_B', ({ host }) => host.includes('a_b')],
  ['search', '%', () => false],
  [
    'custom_filter',
    encodeURIComponent('title:"0% u" OR port:>100'),
    ({ title, port }) => title === '100% up' || port > 100,
  ],
  ['is_tech', true, ({ tech }) => tech],
  ['is_favicon', true, ({ favicon }) => favicon],
  ['is_screenshot', true, ({ screenshot_path }) => screenshot_path],
  ['is_new', true, ({ timestamp }) => !timestamp],
  ['only_dns', true, ({ host }) => host !== '192.0.2.7'],
  ['only_ip', true, ({ host }) => host === '192.0.2.7'],
  ['time', 'last_day', ({ timestamp }) => !timestamp],
  ['start_date', '2026-03-04', ({ timestamp }) => !timestamp || timestamp >= day(4)],
  ['end_date', '2026-03-06', ({ timestamp }) => timestamp <= day(6)],
];

let server, team;

beforeAll(async () => {
  // It runs no jobs, so its scans choose their targets and contact none.
  server = await serveInProcess();
  team = await newTeam(server);
  await uploadTemplates(team, template('git-config'));
});

afterAll(() => server.close());

async function scanTargets(filters) {
  const { body } = await team.request('POST', '/v1/scans', {
    templates: ['git-config'],
    asset_filters: filters,
  });
  if (!body.id) return body.message.startsWith('No asset is selected') ? [] : [body.message];
  const subjects = await server.database
    .storeOf(team.teamId)
    .prisma.executionSubject.findMany({ where: { execution: { scanId: body.id } } });
  return subjects.map(({ subject }) => subject.replace('https://', ''));
}

const listed = async (path) => pluck((await team.get(`/v1/asset/enumerate/${path}`)).data, 'name');

async function selectsAlike(conditions) {
  await team.importAssets(ASSETS);
  await team.rest('PATCH', '/v1/asset/labels?update_type=replace', { filters: { port: '81' }, labels: [] });
  await team.rest('PATCH', '/v1/asset/labels?update_type=replace', {
    filters: { port: '8443' },
    labels: ['Prod'],
  });
  const filters = Object.fromEntries(conditions);
  const query = new URLSearchParams(filters).toString();
  const expected = ASSETS.filter((asset) => conditions.every(([, , selects]) => selects(asset))).map(
    ({ host, port }) => `${host}:${port}`,
  );

  const selections = {
    list: await listed(`contents?${query}`),
    group: await listed(`${await createGroup(team, filters)}/contents`),
    export: (await download(team, `/v1/asset/enumerate/export?format=raw&${query}`)).split('\n').slice(0, -1),
    scan: await scanTargets(filters),
  };
  const buckets = (await team.get(`/v1/asset/enumerate/filters?group_by=host&${query}`)).data;
  expect(buckets.flatMap(({ value, count }) => Array(count).fill(value)).toSorted()).toEqual(
    expected.map((name) => name.split(':')[0]).toSorted(),
  );
  await team.rest('PATCH', '/v1/asset/labels', { filters, labels: ['picked'] });
  selections.label = await listed('contents?labels=picked');
  await team.rest('DELETE', '/v1/asset', { filters });
  const left = await listed('contents');
  selections.delete = ASSETS.map(({ host, port }) => `${host}:${port}`).filter(
    (name) => !left.includes(name),
  );
  for (const [operation, names] of Object.entries(selections))
    expect(names.toSorted(), operation).toEqual(expected.toSorted());
}

test('a filter selects the same assets in every operation', async () => {
  const combinations = fc.uniqueArray(fc.constantFrom(...CONDITIONS), {
    minLength: 2,
    maxLength: 3,
    selector: ([key]) => key.replace(/^only_.*/, 'only'),
  });
  for (const condition of CONDITIONS) await selectsAlike([condition]);
  await holds(fc.asyncProperty(combinations, selectsAlike), 25);
  expect(await team.count('assetGroups')).toBe(CONDITIONS.length + 25);
}, 180_000);
