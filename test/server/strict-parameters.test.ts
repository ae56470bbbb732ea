// A change must never be wider than was asked, so no route that makes one drops a parameter.
import { beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../../src/rest/routes.js';
import { newTeam } from '../support/client.js';
import { createGroup } from '../support/inventory.js';
import { match, probe } from '../support/records.js';

const filters = { port: 443 };
const timing = { scan_frequency: 'daily' };

/** What each route requires. The others take an empty body. */
const REQUIRED = {
  deleteAssets: { filters },
  labelAssets: { filters, labels: ['a'] },
  createAssetGroup: { filters },
  updateAssetGroup: { filters },
  setFindingStatus: { severity: ['medium'], vuln_status: 'fixed' },
  labelFindings: { ids: ['a'] },
  renameScan: { name: 'a' },
  renameEnumeration: { name: 'a' },
  deleteScans: { scan_ids: ['a'] },
  renameTunnel: { id: 'a', name: 'a' },
  setLeakStatus: { leakid: 'a', status: 'fixed' },
  uploadTemplates: { templates: [] },
  shareTemplate: { template_id: 'a', share_type: 'unlisted' },
  updateShare: { share_type: 'unlisted' },
  setScanSchedule: { scan_id: 'a', ...timing },
  setEnumerationSchedule: { enumeration_id: 'a', ...timing },
};
const REQUIRED_QUERY = { deleteScanSchedule: 'scan_id=a', deleteEnumerationSchedule: 'enumeration_id=a' };

const CHANGING = ROUTES.filter(({ method, operationId }) => method !== 'GET' && operationId !== 'getLeak');
const pathOf = ({ path, operationId }) =>
  `${path.replace(/\{\w+\}/, 'a')}?${REQUIRED_QUERY[operationId] ?? ''}`;
const refusal = (param) => ({ status: 400, body: { code: 'INVALID_INPUT', param } });

let team, group;

beforeAll(async () => {
  team = await newTeam();
  await team.importAssets([probe('a.example.com')]);
  await team.importFindings([match('a.example.com')]);
  group = await createGroup(team, { host: 'a.example.com' });
});

async function expectNothingChanged() {
  expect(await team.findings('status asset { labels }')).toEqual([{ status: 'OPEN', asset: { labels: [] } }]);
  expect(await team.count('scans')).toBe(1);
  expect((await team.get('/v1/asset/enumerate?enum_type=group')).data).toMatchObject([
    { asset_group_filters: { host: 'a.example.com' } },
  ]);
}

test.each(CHANGING)('$method $path refuses an unknown query parameter, even a blank one', async (route) => {
  for (const value of ['true', '']) {
    expect(
      await team.request(route.method, `${pathOf(route)}&dry-run=${value}`, REQUIRED[route.operationId]),
    ).toMatchObject(refusal('dry-run'));
  }
  await expectNothingChanged();
});

test.each(CHANGING.filter(({ upload }) => !upload))('$method $path refuses an unknown key', async (route) => {
  const body = { ...REQUIRED[route.operationId], dryRun: null };
  expect(await team.request(route.method, pathOf(route), body)).toMatchObject(refusal('dryRun'));
  await expectNothingChanged();
});

test.each([
  ['DELETE /v1/asset', { filters: { ...filters, hots: 'b' } }, 'filters.hots'],
  ['DELETE /v1/asset', '{"filters": {"port": 443, "__proto__": "b"}}', 'filters.__proto__'],
  ['DELETE /v1/asset?host=b.example.com', { filters }, 'host'],
  ['DELETE /v1/asset?dry_run=', { filters }, 'dry_run'],
  ['DELETE /v1/asset?dry_run', { filters }, 'dry_run'],
  ['PATCH /v1/asset/labels?update_type=%20', { filters, labels: ['a'] }, 'update_type'],
  ['POST /v1/scans', { asset_filters: { ...filters, hots: 'b' } }, 'asset_filters.hots'],
  ['POST /v1/scans', { enumeration_ids: [{ id: 'a', filters }] }, 'enumeration_ids.filters'],
  ['POST /v1/scans', { private_templates: [{ contents: 'a', tags: 'b' }] }, 'private_templates.tags'],
  ['POST /v1/scans', { asset_filters: filters, enumeration_ids: [] }, 'enumeration_ids'],
  ['POST /v1/scans', { asset_filters: filters, cve_id: '' }, 'cve_id'],
  ['POST /v1/scans', { templates: ['http/'], template_query: ' ' }, 'template_query'],
  ['POST /v1/scans', { templates: [], template_query: 'tags:cve' }, 'templates'],
  [
    'POST /v2/template/user/upload',
    { templates: [{}, { ai_meta: { model: 'a' } }] },
    'templates.ai_meta.model',
  ],
  ['POST /v1/template/share', { ...REQUIRED.shareTemplate, ttl: '' }, 'ttl'],
])('%s refuses %j', async (line, body, param) => {
  const [method, path] = line.split(' ');
  expect(await team.request(method, path, body)).toMatchObject(refusal(param));
  await expectNothingChanged();
});

test.each([
  ['host', ''],
  ['host', ' , '],
  ['hosts', ['', ' ']],
  ['domain', []],
  ['title', ['']],
  ['search', ' '],
  ['enumeration_id', ''],
  ['custom_filter', '%20'],
])('an asset filter with %s as %j is refused by every route that takes one', async (key, value) => {
  const blank = { ...filters, [key]: value };
  for (const { method, path, name = 'filters', ...more } of [
    { method: 'DELETE', path: '/v1/asset' },
    { method: 'PATCH', path: '/v1/asset/labels', labels: ['a'] },
    { method: 'POST', path: '/v1/asset/enumerate/group' },
    { method: 'PATCH', path: `/v1/asset/enumerate/group/${group}?update_type=replace` },
    { method: 'POST', path: '/v1/scans', name: 'asset_filters', schedule_only: true },
  ]) {
    expect(await team.request(method, path, { [name]: blank, ...more }), path).toMatchObject(
      refusal(`${name}.${key}`),
    );
  }
  await expectNothingChanged();
});

test('a route that takes no body accepts an empty object', async () => {
  const { id } = await team.importAssets([]);
  expect((await team.request('DELETE', `/v1/asset/enumerate/${id}`, {})).status).toBe(200);
});

test('a route that only reads ignores what is unknown or blank', async () => {
  expect((await team.get('/v1/scans/results?isSignedIn=true&host=&severity=,')).total_results).toBe(1);
  expect((await team.request('POST', '/v1/leaks/info?os=linux', { leakid: 'a', more: 1 })).status).toBe(404);
});
