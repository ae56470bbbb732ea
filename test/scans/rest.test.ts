import { beforeEach, expect, test } from 'vitest';
import { newTeam, toLines } from '../support/client.js';
import { match, miss, pluck } from '../support/records.js';

let team;

beforeEach(async () => {
  team = await newTeam();
});

const CLIENT_QUERY = 'os=linux&arch=amd64&go_version=go1.24&v=v3.4.0&machine_id=abc&utm_source=unknown';

test("the scanners' upload protocol works with an uploading key, `none` as the team, and an empty chunk", async () => {
  const scanner = await team.withKey({ access: 'UPLOAD', isPinned: true });
  const send = (method, path, body) =>
    scanner.request(method, path, body, { 'X-Team-Id': 'none', Accept: 'application/json' });

  const scan = await send(
    'POST',
    `/v1/scans/import?${CLIENT_QUERY}&name=weekly`,
    toLines([match('a.example.com')]),
  );
  expect(scan).toMatchObject({
    status: 200,
    body: { id: expect.stringMatching(/^[a-z\d]{20}$/), message: 'Read 1 record: 1 created.' },
  });
  expect(await send('PATCH', `/v1/scans/${scan.body.id}/import?${CLIENT_QUERY}`, '')).toMatchObject({
    status: 200,
    body: { id: scan.body.id, read: 0 },
  });
  expect(
    await send('PATCH', `/v1/scans/${'a'.repeat(20)}/import`, toLines([match('b.example.com')])),
  ).toMatchObject({ status: 404 });

  const assets = await send('POST', `/v1/assets?${CLIENT_QUERY}&name=probe`, 'a.example.com\n');
  expect(assets.body).toMatchObject({ name: 'probe', upload_status: 'success' });
  await send('PATCH', `/v1/assets/${assets.body.asset_id}/contents?upload_type=append`, 'b.example.com\n');
  expect(await team.get(`/v1/asset/enumerate/${assets.body.asset_id}/contents`)).toMatchObject({
    total_results: 2,
  });
});

test('scans are listed, read, renamed and deleted', async () => {
  const records = [
    match('a.example.com'),
    match('b.example.com', { info: { severity: 'high' } }),
    miss('c.example.com'),
  ];
  const ids = [];
  for (const name of ['Weekly', 'daily', 'Ad hoc'])
    ids.push((await team.rest('POST', `/v1/scans/import?name=${name}`, toLines(records))).id);
  const names = async (query = '') => pluck((await team.get(`/v1/scans?${query}`)).data, 'name');

  expect(await names()).toEqual(['Ad hoc', 'daily', 'Weekly']);
  expect(await names('search=LY&sort_desc=name&status=finished')).toEqual(['Weekly', 'daily']);
  expect(await names('status=failed')).toEqual([]);
  await team.rest('PATCH', `/v1/scans/${ids[0]}`, { name: 'Monthly' });
  expect(await team.get(`/v1/scans/${ids[0]}`)).toMatchObject({
    scan_id: ids[0],
    name: 'Monthly',
    status: 'finished',
    progress: 100,
    total_scan: 3,
    total_result: 2,
    total_target: 2,
    total_template: 1,
    severity: { high: 1, medium: 1, low: 0 },
  });
  expect(await team.request('PATCH', `/v1/scans/${ids[0]}`, { name: ' ' })).toMatchObject({
    status: 400,
    body: { param: 'name' },
  });

  expect(await team.rest('DELETE', `/v1/scans/${ids[0]}`)).toMatchObject({ ok: true });
  expect(await team.request('DELETE', '/v1/scans', { scan_ids: [] })).toMatchObject({
    status: 400,
    body: { param: 'scan_ids' },
  });
  expect(await team.rest('DELETE', '/v1/scans', { scan_ids: ids.slice(1) })).toMatchObject({ ok: true });
  expect(await names()).toEqual([]);
  expect(await team.get('/v1/scans/results')).toMatchObject({ total_results: 2 });
});

test('enumerations are listed, renamed and deleted', async () => {
  await team.importFindings([match('c.example.net')]);
  await team.importAssets(['a.example.com']);
  const { id } = await team.importAssets(['a.example.com', 'b.example.org']);
  await team.rest('PATCH', `/v1/asset/enumerate/${id}`, { name: 'Renamed' });

  expect(
    (await team.get('/v1/asset/enumerate?search=renamed&enum_type=uploaded&status=finished')).data,
  ).toMatchObject([
    {
      id,
      name: 'Renamed',
      enumeration_type: 'uploaded',
      root_domains: ['example.com', 'example.org'],
      total_assets: 2,
      new_assets: 1,
    },
  ]);
  expect((await team.get('/v1/asset/enumerate?enum_type=standing')).data).toMatchObject([
    { total_assets: 1 },
  ]);
  await team.rest('DELETE', `/v1/asset/enumerate/${id}`);
  expect(await team.request('GET', `/v1/asset/enumerate/${id}/contents`)).toMatchObject({ status: 404 });
  expect(await team.count('assets')).toBe(3);
});
