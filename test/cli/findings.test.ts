import { beforeAll, expect, test } from 'vitest';
import { newTeam, toLines } from '../support/client.js';
import { day, hosts, match, miss, pluck } from '../support/records.js';

let team;

beforeAll(async () => {
  team = await newTeam();
  await team.importFindings([
    match('a.example.com'),
    match('b.example.com', { 'matcher-name': 'core', info: { severity: 'critical' } }),
    match('c.example.org'),
    match('d.example.org'),
  ]);
  await team.importFindings([miss('c.example.org'), miss('d.example.org', { error: 'timeout' })]);
});

const cellsOf = (stdout) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.trim().split(/ {2,}/));

test('lists the most severe first, and says why a check settled nothing', async () => {
  const [a, b, c, d] = pluck(await team.findings('id'), 'id');
  const { code, stdout, stderr } = await team.cli(['findings']);
  expect([code, stderr]).toEqual([0, '']);
  expect(cellsOf(stdout)).toEqual([
    ['ID', 'SEVERITY', 'STATUS', 'NAME', 'PLACE', 'MISSING SINCE'],
    [b, 'critical', 'open', 'Git config [core]', 'b.example.com:443/.git/config'],
    [a, 'medium', 'open', 'Git config', 'a.example.com:443/.git/config'],
    [c, 'medium', 'fixed (scanned)', 'Git config', 'c.example.org:443/.git/config'],
    [d, 'medium', 'open', 'Git config', 'd.example.org:443/.git/config'],
    [expect.stringMatching(/^inconclusive: .*timeout/)],
  ]);
});

test('shows since when a finding is missing from its series', async () => {
  const other = await newTeam();
  const importRun = (records) => other.rest('POST', '/v1/scans/import?series=weekly', toLines(records));
  await importRun([match('a.example.com'), match('b.example.com')]);
  await importRun([match('a.example.com', { timestamp: day(8) })]);
  const [{ id, missingSince }] = await other.findings('id missingSince', { hosts: ['b.example.com'] });
  expect(cellsOf((await other.cli(['findings', 'is_missing=true'])).stdout).slice(1)).toEqual([
    [id, 'medium', 'open', 'Git config', 'b.example.com:443/.git/config', missingSince.slice(0, 10)],
  ]);
});

test.each([
  ['resolution=scanned', 1],
  ['vuln_status=LIVE domain=example.org', 1],
  ['host=a.example.com host=https://c.example.org', 2],
  ['severity=low,info', 0],
])('selects what the export does with %s', async (filters, count) => {
  const listed = JSON.parse((await team.cli(['findings', '--json', ...filters.split(' ')])).stdout);
  const exported = await team.get(`/v1/scans/results/export?${filters.replaceAll(' ', '&')}`);
  expect(listed).toHaveLength(count);
  expect(new Set(pluck(listed, 'id'))).toEqual(new Set(pluck(exported, 'vuln_id')));
});

test.each([
  ['sevrity=high', '"sevrity" is not a filter. These are: severity, vuln_status'],
  ['severity=', 'severity is not valid: it is blank'],
  ['severity=urgent', '"urgent" is not one of'],
  ['host=no such host', 'is not a host or a domain'],
  ['scan_id=unknown', 'There is no scan "unknown"'],
  ['high', 'Write NAME=VALUE'],
  ['--limit=0', 'a whole number'],
])('refuses %s', async (filter, message) => {
  expect(await team.cli(['findings', filter])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('says when there are more than it shows, and gives a program all', async () => {
  const large = await newTeam();
  await large.importFindings(hosts(1001).map((host) => match(host)));
  const shown = await large.cli(['findings']);
  expect(cellsOf(shown.stdout)).toHaveLength(101);
  expect(shown.stderr).toContain('Showing 100 of 1,001 findings.');
  const all = await large.cli(['findings', '--json']);
  expect([pluck(JSON.parse(all.stdout), 'host'), all.stderr]).toEqual([hosts(1001), '']);
  expect(await large.cli(['findings', '--json', '--limit', '1'])).toMatchObject({
    stderr: expect.stringContaining('Showing 1 of 1,001'),
  });
});

test("a scanner's text cannot steer the terminal", async () => {
  const other = await newTeam();
  const name = 'a\u001b[2Jb\u009b2Jc\u202Ed\r\ne';
  await other.importFindings([match('a.example.com', { info: { name }, path: `/${'x'.repeat(500)}` })]);
  expect(cellsOf((await other.cli(['findings'])).stdout)[1].slice(3, 5)).toEqual([
    'a [2Jb 2Jc d e',
    `a.example.com:443/${'x'.repeat(58)}…`,
  ]);
  const { stdout } = await other.cli(['findings', '--json']);
  expect(stdout).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(stdout)).toMatchObject([{ name }]);
});
