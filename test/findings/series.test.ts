import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam, toLines } from '../support/client.js';
import { base64, PRACTICE_TEMPLATE, setPolicy } from '../support/practice.js';
import { day, match, pluck, probe } from '../support/records.js';

const [A, B, C] = ['a', 'b', 'c'].map((name) => `${name}.example.com`);
const runOf = (number, ...hosts) => hosts.map((host) => match(host, { timestamp: day(number) }));
const upload = (team, records, query = 'series=weekly') =>
  team.rest('POST', `/v1/scans/import?${query}`, toLines(records));
const missing = async (team) => pluck(await team.findings('host', { isMissing: true }), 'host');

test('what the latest run lacks is missing, and stays open, until anything sees it again', async () => {
  const team = await newTeam();
  await upload(team, runOf(1, A, B));
  await upload(team, runOf(2, C), 'series=other');
  expect(await upload(team, runOf(8, A), 'series=Weekly')).toMatchObject({ missing: 1, fixed: 0 });
  expect((await upload(team, runOf(15, A))).missing).toBe(0);
  expect(await team.findings('host status missingSince', { isMissing: true })).toEqual([
    { host: B, status: 'OPEN', missingSince: new Date(day(8)).toISOString() },
  ]);
  expect((await team.get('/v1/scans/results?is_missing=true')).data).toHaveLength(1);

  await team.importFindings(runOf(1, B));
  expect(await missing(team)).toEqual([B]);
  await team.importFindings(runOf(16, B));
  expect(await missing(team)).toEqual([]);
});

test('an empty run lacks everything, and outlasts the deletion of earlier ones', async () => {
  const team = await newTeam();
  const { id } = await upload(team, runOf(1, A, B));
  await team.rest('DELETE', `/v1/scans/${id}`);
  expect((await upload(team, [])).missing).toBe(2);
  await upload(team, runOf(8, A));
  expect(await missing(team)).toEqual([B]);
});

test('a run that is damaged or older marks nothing, and says so, but what it had counts later', async () => {
  const team = await newTeam();
  await upload(team, runOf(8, A));
  expect((await upload(team, runOf(1, B))).warning).toContain('a later run');
  expect((await upload(team, [...runOf(15, C), '{"template-id": "git-con'])).warning).toContain('damaged');
  expect(await missing(team)).toEqual([]);
  await upload(team, runOf(22, A));
  expect(await missing(team)).toEqual([B, C]);
});

test("a scanner's named upload comes in chunks, and ends when the next begins", async () => {
  const team = await newTeam();
  await upload(team, runOf(1, A, B, C), 'name=nightly');
  const second = await upload(team, runOf(2, A), 'name=nightly');
  await team.importFindings(runOf(2, B), second.id);
  expect(await missing(team)).toEqual([]);
  const third = await upload(team, runOf(3, A), 'name=nightly');
  expect(await missing(team)).toEqual([C]);

  expect((await team.request('PATCH', `/v1/scans/${third.id}/import`, 'not a result\n')).status).toBe(400);
  await upload(team, runOf(4, A, B), 'name=nightly');
  expect(await missing(team)).toEqual([C]);
});

test('the files of one command are one run, which marks nothing if one of them fails', async () => {
  const team = await newTeam();
  const folder = mkdtempSync(join(tmpdir(), 'glacis-series-'));
  const send = (...contents) => {
    const paths = contents.map((_content, index) => join(folder, `${index}.jsonl`));
    contents.forEach((content, index) => writeFileSync(paths[index], toLines(content)));
    return team.cli(['import', 'findings', '--series', 'weekly', ...paths]);
  };
  await upload(team, runOf(1, A, B, C));
  expect((await send('not a result\n', runOf(8, A))).code).toBe(1);
  expect(await missing(team)).toEqual([]);
  expect((await send(runOf(15, A), runOf(15, B))).stdout).toContain('Newly missing from its series: 1.');
  expect(await missing(team)).toEqual([C]);
});

test('only what cannot be retested closes as NOT_SEEN, and only by the policy', async () => {
  const team = await newTeam();
  const retestable = match(C, {
    'template-id': 'practice-debug-page',
    'template-encoded': base64(PRACTICE_TEMPLATE),
  });
  await upload(team, [...runOf(1, A, B), retestable]);
  await team.setStatus({ hosts: [B] }, 'TRIAGED');
  await setPolicy(team, { closeAfterMissedScans: 2 });
  await upload(team, runOf(8, A));
  expect((await upload(team, runOf(8, A))).fixed).toBe(0);
  expect((await upload(team, runOf(15, A))).fixed).toBe(1);
  expect(pluck(await team.findings('resolution'), 'resolution')).toEqual([null, 'NOT_SEEN', null]);
  expect((await team.importFindings(runOf(10, B))).reopened).toBe(1);
  expect(await team.findings('status resolution', { hosts: [B] })).toEqual([
    { status: 'TRIAGED', resolution: null },
  ]);
});

test('assets have series too', async () => {
  const team = await newTeam();
  const send = (number, ...hosts) =>
    team.rest(
      'POST',
      '/v1/assets?series=weekly',
      toLines(hosts.map((host) => probe(host, { timestamp: day(number) }))),
    );
  await send(1, A, B);
  expect((await send(8, A)).missing).toBe(1);
  expect(await team.assets('host', { isMissing: true })).toEqual([{ host: B }]);
  await send(15, A, B);
  const [{ missingSince, history }] = await team.assets('missingSince history { nodes { kind } }', {
    hosts: [B],
  });
  expect([missingSince, pluck(history.nodes, 'kind')]).toEqual([null, ['RETURNED', 'MISSING', 'NEW']]);
});

test('retiring an asset closes its live findings, and a new sighting undoes that', async () => {
  const team = await newTeam();
  const others = ['/accepted', '/triaged'].map((path) => match(A, { path, 'template-id': path.slice(1) }));
  await team.importFindings([...runOf(1, A, B), ...others]);
  await team.setStatus({ templates: ['accepted'] }, 'ACCEPTED_RISK');
  await team.setStatus({ templates: ['triaged'] }, 'TRIAGED');
  const retire = (filter) =>
    team.graphql(
      'mutation ($filter: AssetFilter!) { assetsRetire(filter: $filter) { changedCount userErrors { code } } }',
      { filter },
    );
  const states = async () =>
    (await team.findings('status resolution', {}, [{ field: 'HOST' }, { field: 'TEMPLATE' }])).map(
      ({ status, resolution }) => resolution ?? status,
    );

  expect((await retire({ query: '*' })).userErrors).toHaveLength(1);
  for (const seeAgain of [
    () => team.importAssets([probe(A, { timestamp: day(2) })]),
    () => team.importFindings(runOf(3, A)),
  ]) {
    expect((await retire({ hosts: [A] })).changedCount).toBe(1);
    await team.importFindings(runOf(1, A));
    expect(await states()).toEqual(['ACCEPTED_RISK', 'RETIRED', 'RETIRED', 'OPEN']);
    expect((await seeAgain()).reopened).toBe(2);
    expect(await states()).toEqual(['ACCEPTED_RISK', 'OPEN', 'TRIAGED', 'OPEN']);
    expect(await team.assets('host', { isRetired: true })).toEqual([]);
  }
});
