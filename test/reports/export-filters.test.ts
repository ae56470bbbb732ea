import { mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { hosts, match, pluck } from '../support/records.js';

const STATUSES = ['OPEN', 'TRIAGED', 'FIX_IN_PROGRESS', 'FIXED', 'FALSE_POSITIVE', 'ACCEPTED_RISK'];

let team, scanId;

beforeAll(async () => {
  team = await newTeam();
  const names = hosts(STATUSES.length);
  scanId = (await team.importFindings(names.map((host) => match(host)))).id;
  for (const [index, status] of STATUSES.entries()) await team.setStatus({ hosts: [names[index]] }, status);
});

const EITHER_KIND = [
  ['hots', 'a.example.com', 400],
  ['host', '', 400],
  ['host', ',', 400],
  ['search', ' ', 400],
  ['hosts', 'a.example.com,no host', 400],
  ['domain', 'example..com', 400],
];

test.each([...EITHER_KIND, ['severity', '', 400], ['scan_id', '', 400], ['scan_id', 'nonexistent', 404]])(
  'an export of findings with %s=%j is a %i',
  async (name, value, status) => {
    const query = new URLSearchParams({ [name]: value });
    expect((await team.request('GET', `/v1/scans/results/export?${query}`)).status).toBe(status);
    expect((await team.request('GET', `/v1/scans/${scanId}/export?${query}`)).status).toBe(400);
    expect((await team.request('POST', '/v1/scans/results/export', { [name]: value })).status).toBe(status);
  },
);

test.each([
  ...EITHER_KIND,
  ['custom_filter', '%20', 400],
  ['enumeration_id', '', 400],
  ['enumeration_id', 'nonexistent', 404],
])('an export of assets with %s=%j is a %i', async (name, value, status) => {
  const query = new URLSearchParams({ [name]: value });
  expect((await team.request('GET', `/v1/asset/enumerate/export?${query}`)).status).toBe(status);
});

test('in a body, a single value may come as an array too', async () => {
  const body = {
    scan_id: [scanId],
    time: ['all_time'],
    is_ticket: false,
    port: [443],
    templates: ['Git config'],
  };
  expect(await team.rest('POST', '/v1/scans/results/export', body)).toHaveLength(STATUSES.length);
});

test('a sound filter that matches nothing gives an empty export', async () => {
  expect(await team.get('/v1/scans/results/export?domain=*.example.org&host=https://[::1]:8443/a')).toEqual(
    [],
  );
});

test.each([
  ['findings', 'scan_id=nonexistent', 'No such scan'],
  ['findings', 'scan_id=', 'it is blank'],
  ['findings', 'type=json', 'is not a filter'],
  ['assets', 'enumeration_id=nonexistent', 'No such enumeration'],
])('glacis export %s %s fails, and leaves no file', async (what, filter, message) => {
  const folder = mkdtempSync(join(tmpdir(), 'glacis-export-'));
  expect(await team.cli(['export', what, filter, '-o', join(folder, 'a.csv')])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ['live', ['fix_in_progress', 'open', 'triaged']],
  ['fixed, LIVE,open', ['fix_in_progress', 'fixed', 'open', 'triaged']],
])('vuln_status=%s selects alike in lists, figures and exports', async (value, expected) => {
  const query = new URLSearchParams({ vuln_status: value });
  for (const rows of [
    (await team.get(`/v1/scans/results?${query}`)).data,
    (await team.get(`/v1/scans/result/${scanId}?${query}`)).data,
    await team.get(`/v1/scans/results/export?${query}`),
    await team.rest('POST', '/v1/scans/results/export', { vuln_status: value.split(',') }),
  ]) {
    expect(pluck(rows, 'vuln_status').toSorted()).toEqual(expected);
  }
  expect((await team.get(`/v1/scans/results/stats?${query}`)).stats.total_count).toBe(expected.length);
});
