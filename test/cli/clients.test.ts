import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from 'vitest';
import { createClient, newTeam, toLines } from '../support/client.js';
import { newFolder } from '../support/instances.js';
import { hosts, match, pluck, probe } from '../support/records.js';

let team, cwd;

beforeEach(async () => {
  team = await newTeam();
  cwd = newFolder();
  mkdirSync(join(cwd, 'scans'));
  writeFileSync(join(cwd, 'scans/one.jsonl'), toLines([match('a.example.com'), '{"template-id": "cut']));
  writeFileSync(join(cwd, 'scans/two.json.gz'), gzipSync(JSON.stringify([match('b.example.com')])));
  writeFileSync(join(cwd, 'scans/.DS_Store'), 'not a scan');
});

const glacis = (line, options = {}) => team.cli(line.split(' '), { cwd, ...options });
const scanNames = async () => pluck((await team.get('/v1/scans?sort_asc=name')).data, 'name');

describe('glacis import', () => {
  test('makes a scan of each file, and tells of rejected lines', async () => {
    const { code, stdout } = await glacis('import findings scans');
    expect([code, ...stdout.trim().split('\n')]).toEqual([
      0,
      expect.stringMatching(/^scans.one.jsonl: Read 2 records: 1 created, 1 rejected. \(scan \w{20}\)$/),
      '  line 2: not valid JSON: the record is cut off or damaged',
      expect.stringMatching(/^scans.two.json.gz: Read 1 record: 1 created./),
    ]);
    expect(await scanNames()).toEqual(['one.jsonl', 'two.json.gz']);
  });

  test('puts files in one scan with --name or --scan, and prints a receipt a line with --json', async () => {
    const receipts = (await glacis('import findings --json --name Weekly scans')).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(receipts).toMatchObject([
      { read: 2, rejected: [{ line: 2 }] },
      { id: receipts[0].id, read: 1 },
    ]);
    await glacis(`import findings --scan ${receipts[0].id}`, { input: toLines([match('c.example.com')]) });
    expect((await team.get('/v1/scans')).data).toMatchObject([{ name: 'Weekly', total_result: 3 }]);
  });

  test('reads assets from standard input', async () => {
    expect(await glacis('import assets -', { input: toLines([probe('a.example.com')]) })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 created'),
    });
  });

  test('goes on after a large file of the wrong kind, and fails at the end', async () => {
    writeFileSync(join(cwd, 'hosts.txt'), toLines(hosts(1000)).repeat(600));
    expect(await glacis('import findings hosts.txt scans/two.json.gz')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^glacis: hosts.txt: Expected nuclei results.*\n$/),
    });
    expect(await scanNames()).toEqual(['two.json.gz']);
  });

  test.each([
    ['scans missing.jsonl', {}, 'There is no file missing.jsonl.'],
    ['scans', { GLACIS_API_KEY: '' }, 'Set GLACIS_API_KEY'],
    ['scans', { GLACIS_API_KEY: 'wrong' }, 'The API key is not valid.'],
    ['scans', { GLACIS_URL: 'localhost:4000' }, 'GLACIS_URL must look like'],
  ])('of %s with %j sends nothing, and says why', async (paths, env, message) => {
    expect(await glacis(`import findings ${paths}`, { env })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
    expect(await scanNames()).toEqual([]);
  });
});

test('a team is set up from the command line', async () => {
  const name = `Red-${team.teamId}`;
  const created = JSON.parse((await glacis(`team create ${name} --json`)).stdout);
  const operator = createClient({ ...team, teamId: undefined });
  const inTeam = (line) => operator.cli([...line.split(' '), '--team', name.toLowerCase()]);

  expect((await inTeam('scope add example.com,192.0.2.1 example.org')).stdout).toBe(
    'example.com\nexample.org\n192.0.2.1/32\n',
  );
  expect((await inTeam('scope remove example.org')).stdout).toBe('example.com\n192.0.2.1/32\n');
  expect((await inTeam(`team add-member ${name}@example.com --role viewer --name A\u001b[2Jb`)).code).toBe(0);
  expect((await inTeam('team members')).stdout).toMatch(/@example.com +A \[2Jb +viewer/);

  const secret = (
    await inTeam(`key create reports --user ${name}@example.com --access read --expires 30d --pin`)
  ).stdout.trim();
  const viewer = createClient({ url: team.url, key: secret });
  expect((await viewer.get('/v1/user')).workspaces).toMatchObject([{ team_id: created.id, role: 'viewer' }]);
  const key = JSON.parse((await inTeam('key list --json')).stdout).find((each) => each.name === 'reports');
  expect(key).toMatchObject({ access: 'READ', pinnedTeam: { name }, expiresAt: expect.any(String) });
  await inTeam(`key revoke ${key.id}`);
  expect(await viewer.request('GET', '/v1/user')).toMatchObject({ status: 401 });
  expect(await inTeam('team remove-member admin@localhost')).toMatchObject({
    code: 1,
    stderr: 'glacis: A team must keep at least one admin.\n',
  });
});
