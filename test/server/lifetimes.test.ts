import { afterAll, beforeAll, expect, test } from 'vitest';
import { deleteUnusedDefinitions } from '../../src/domain/findings/unused-definitions.js';
import { storeMissingSummaries } from '../../src/domain/scans/run-summaries.js';
import { prune } from '../../src/jobs/prune.js';
import { startJobs } from '../../src/jobs/start-jobs.js';
import { readSettings } from '../../src/server/settings.js';
import { newTeam, toLines } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { day, hosts, match, miss, pluck, probe } from '../support/records.js';

const LONG_AGO = `now() - interval '400 days'`;
const ALL_SET = { GLACIS_KEEP_RETESTS_DAYS: '365', GLACIS_KEEP_SCAN_LINKS_DAYS: '365' };

let server;

beforeAll(async () => {
  server = await serveInProcess();
});
afterAll(() => server.close());

/** `$1` is the team. */
const query = async ({ teamId }, statement) => (await server.database.pool.query(statement, [teamId])).rows;
const idsIn = async (team, table) =>
  pluck(await query(team, `SELECT id FROM ${table} WHERE team_id = $1 ORDER BY id`), 'id');
const pruneWith = (env) => prune(server.database, readSettings(env).lifetimes, new AbortController().signal);
const scansOf = async (team, selection) =>
  (await team.graphql(`{ scans(orderBy: [{field: CREATED}]) { nodes { ${selection} } } }`)).nodes;
const SUMMARY =
  'summary { recordCount findingCount targetCount templateCount severities { severity count } }';

test('a lifetime is a number of days, or forever', () => {
  expect(readSettings({}).lifetimes).toEqual({ deliveries: 30 });
  expect(readSettings({ GLACIS_KEEP_DELIVERIES_DAYS: 'Forever' }).lifetimes).toEqual({});
  expect(() => readSettings({ GLACIS_KEEP_RETESTS_DAYS: '0' })).toThrow('GLACIS_KEEP_RETESTS_DAYS must be');
});

test('old retests go only if the operator says so, and never one that a finding rests on', async () => {
  const team = await newTeam(server);
  await team.importFindings([match('a.example.com')]);
  await query(
    team,
    `
    INSERT INTO retest (team_id, id, finding_id, is_decisive, request_key, status, target, template_slug, allows_intrusive, verdict, created_at, finished_at)
    SELECT $1::text, r.id, CASE WHEN r.id <> 'ad hoc' THEN f.id END, TRUE, gen_random_uuid(), 'FINISHED', '', '', FALSE, verdict::verdict, at, at
    FROM finding f, (VALUES ('ad hoc', 'STILL_PRESENT', 500), ('named', 'STILL_PRESENT', 500), ('superseded', 'STILL_PRESENT', 450),
      ('last of its verdict', 'STILL_PRESENT', 400), ('young', 'INCONCLUSIVE', 300), ('latest', 'INCONCLUSIVE', 200)) r (id, verdict, days),
      LATERAL (SELECT now() - days * interval '1 day' AS at) moment
    WHERE f.team_id = $1`,
  );
  await query(team, `UPDATE finding_change SET retest_id = 'named' WHERE team_id = $1`);
  await pruneWith({});
  expect(await idsIn(team, 'retest')).toHaveLength(6);
  await pruneWith(ALL_SET);
  expect(await idsIn(team, 'retest')).toEqual(['last of its verdict', 'latest', 'named', 'young']);
});

test('old scan links go only if the operator says so, and findings and summaries stay as they were', async () => {
  const team = await newTeam(server);
  const seen = (number, ...names) =>
    names.map((name) => match(`${name}.example.com`, { timestamp: day(number) }));
  const missed = (number) => miss('fixed.example.com', { timestamp: day(number) });
  await team.importFindings(seen(1, 'always', 'once', 'fixed'));
  await team.importFindings([...seen(2, 'always'), missed(2)]);
  await team.importFindings([...seen(3, 'always'), missed(3)]);
  await team.importFindings([...seen(4, 'always'), missed(4)]);
  await team.importFindings(seen(5, 'always'));
  const ids = pluck(await scansOf(team, 'id'), 'id');
  await team.graphql(
    `mutation { scanSchedule(id: "${ids[3]}", input: {frequency: WEEKLY}) { userErrors { code } } }`,
  );
  await query(team, `UPDATE scan SET updated_at = ${LONG_AGO} WHERE team_id = $1`);
  const state = async () => [
    await team.findings('status latestScan { id } history { totalCount }'),
    await scansOf(team, SUMMARY),
  ];
  const linkCounts = async () =>
    (await scansOf(team, 'findings { totalCount }')).map(({ findings }) => findings.totalCount);
  const before = await state();

  await pruneWith({});
  expect(await linkCounts()).toEqual([3, 1, 1, 1, 1]);
  await pruneWith(ALL_SET);
  expect(await linkCounts()).toEqual([2, 0, 0, 1, 1]);
  expect(
    pluck(
      await query(team, 'SELECT scan_id FROM scan_miss WHERE team_id = $1 ORDER BY checked_at'),
      'scan_id',
    ),
  ).toEqual([ids[1], ids[3]]);
  expect(await state()).toEqual(before);
});

test("a series' latest run keeps its links, however old it is", async () => {
  const team = await newTeam(server);
  for (const [number, parameters] of ['?series=weekly', '?series=weekly', ''].entries()) {
    const lines = toLines([match('a.example.com', { timestamp: day(number + 1) })]);
    await team.rest('POST', `/v1/scans/import${parameters}`, lines);
  }
  await query(team, `UPDATE scan SET updated_at = ${LONG_AGO} WHERE team_id = $1`);
  await pruneWith(ALL_SET);
  const scans = await scansOf(team, 'findings { totalCount }');
  expect(scans.map(({ findings }) => findings.totalCount)).toEqual([0, 1, 1]);
});

test('a stored summary is what lists show, and follows every change to what it counts', async () => {
  const team = await newTeam(server);
  await team.importFindings(hosts(3).map((host) => match(host)));
  await team.importAssets(hosts(3).map((host) => probe(host)));
  const [{ id }] = await scansOf(team, 'id');
  const shown = async () => [
    await scansOf(team, SUMMARY),
    await team.graphql('{ enumerations { nodes { summary { assetCount newAssetCount domains } } } }'),
  ];
  for (const change of [
    () => team.importFindings([match('more.example.com')], id),
    () => team.importFindings([match('more.example.com', { info: { severity: 'high' }, timestamp: day(2) })]),
    () =>
      team.graphql('mutation { findingsDelete(filter: {hosts: ["h0000.example.com"]}) { deletedCount } }'),
    () => team.graphql('mutation { assetsDelete(filter: {hosts: ["h0001.example.com"]}) { deletedCount } }'),
    () => query(team, `UPDATE asset SET domain = host WHERE team_id = $1`),
  ]) {
    await storeMissingSummaries(server.database);
    const before = await shown();
    await change();
    const after = await shown();
    await query(team, 'DELETE FROM run_summary WHERE team_id = $1');
    expect(after).toEqual(await shown());
    expect(after).not.toEqual(before);
  }
  await storeMissingSummaries(server.database);
  await query(team, `UPDATE run_summary SET figures = figures || '{"findingCount": 77}' WHERE team_id = $1`);
  expect((await scansOf(team, SUMMARY))[0].summary.findingCount).toBe(77);
});

test.each([
  [
    'a list',
    (team) => team.graphql('{ findings { nodes { tags priority remediation definition { path } } } }'),
  ],
  ['the fixes', (team) => team.graphql('{ fixes { nodes { name priority findings { nodes { tags } } } } }')],
  ['a REST list', (team) => team.get('/v1/scans/results')],
  ['an export', (team) => team.get('/v1/scans/results/export')],
])('%s is answered, whichever of its statements a deletion comes after', async (_name, read) => {
  const team = await newTeam(server);
  let count = 1;
  for (let hasDeleted = true; hasDeleted; count += 1) {
    await team.importFindings([match('a.example.com')]);
    hasDeleted = false;
    const stop = server.afterStatements(count, async () => {
      hasDeleted = true;
      await team.graphql('mutation { findingsDelete(filter: {hosts: ["a.example.com"]}) { deletedCount } }');
    });
    await expect(read(team).finally(stop)).resolves.toBeDefined();
  }
  expect(count).toBeGreaterThan(3);
});

test('a host whose findings are deleted leaves the tallies, and the others stay counted', async () => {
  const team = await newTeam(server);
  await team.importFindings([match('a.example.com'), match('b.example.com')]);
  await team.graphql('mutation { findingsDelete(filter: {hosts: ["a.example.com"]}) { deletedCount } }');
  await pruneWith({});
  expect(await query(team, 'SELECT host, count FROM endpoint_tally WHERE team_id = $1')).toEqual([
    { host: 'b.example.com', count: 1 },
  ]);
});

test('a definition goes some time after its last finding, unless another has come', async () => {
  const team = await newTeam(server);
  const records = ['gone', 'back'].map((slug) => match('a.example.com', { 'template-id': slug }));
  await team.importFindings(records);
  await team.graphql('mutation { findingsDelete(filter: {hosts: ["a.example.com"]}) { deletedCount } }');
  await team.importFindings(records.slice(1));
  await deleteUnusedDefinitions(server.database);
  expect([await idsIn(team, 'definition'), await team.count('fixes')]).toMatchObject([{ length: 2 }, 1]);
  await query(
    team,
    `UPDATE definition SET unused_since = unused_since - interval '1 hour' WHERE team_id = $1`,
  );
  await deleteUnusedDefinitions(server.database);
  expect(await query(team, 'SELECT slug FROM definition WHERE team_id = $1')).toEqual([{ slug: 'back' }]);
});

test('a server with no setting prunes ended deliveries, and stores summaries, by itself', async () => {
  const team = await newTeam(server);
  await team.importFindings([match('a.example.com')]);
  await query(
    team,
    `INSERT INTO webhook (team_id, id, name, url, format, events, severities, priorities, created_at)
    VALUES ($1, 'hook', '', '', 'JSON', '{}', '{}', '{}', now())`,
  );
  await query(
    team,
    `
    INSERT INTO webhook_delivery (team_id, id, webhook_id, event, count, items, status, created_at)
    SELECT $1, id, 'hook', 'FINDING_FIXED', 0, '[]', status::delivery_status, now() - days * interval '1 day' FROM (
      VALUES ('young', 'DELIVERED', 29), ('under way', 'SENDING', 31), ('failed', 'FAILED', 31)
      UNION ALL SELECT n::text, 'DELIVERED', 31 FROM generate_series(1, 2500) n) d (id, status, days)`,
  );
  const stop = await startJobs(server.database, readSettings({}));
  try {
    await expect.poll(() => idsIn(team, 'webhook_delivery')).toEqual(['under way', 'young']);
    await expect.poll(() => query(team, 'SELECT FROM run_summary WHERE team_id = $1')).toHaveLength(1);
  } finally {
    await stop();
  }
});
