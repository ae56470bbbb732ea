import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { onPostgres } from '../support/databases.js';
import { serveInProcess } from '../support/in-process.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { importLeaks, leak, newLeakTeam } from '../support/leaks.js';
import { projectPath } from '../support/processes.js';
import { hosts, pluck, probe, readCase } from '../support/records.js';

const fix = (client, filter) =>
  client.graphql(
    'mutation ($filter: LeakFilter!) { leaksSetStatus(filter: $filter, status: FIXED) { changedCount } }',
    { filter },
  );

test('an import needs a scope domain, and skips what lies outside it', async () => {
  expect(await (await newTeam()).request('POST', '/v1/import/leaks', 'email,password\n')).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('glacis scope add') },
  });
  const receipt = await importLeaks(await newLeakTeam(), [
    leak('ana@example.com', { url: 'https://example.org/' }),
    leak('ben@example.org'),
    leak('cleo@notexample.com', { url: 'https://example.com.example.org/' }),
    leak(''),
  ]);
  expect(receipt).toMatchObject({ read: 4, created: 2, skipped: 1, rejected: [{ line: 4 }] });
  expect(receipt.message).toContain('Skipped 1 record with neither login nor URL in a scope domain');
});

test('importing again leaves a fixed leak fixed, and a later exposure arrives unfixed', async () => {
  const team = await newLeakTeam();
  const first = leak('ana@example.com', { status: 'unfixed' });
  expect(await importLeaks(team, [first, leak('ANA@example.com')])).toMatchObject({
    created: 1,
    unchanged: 1,
  });
  await fix(team, { usernames: ['ana@example.com'] });
  expect(
    await importLeaks(team, [first, { ...first, country: 'pt' }, { ...first, log_date: '2026-04-01' }]),
  ).toMatchObject({ created: 1, updated: 1, unchanged: 1 });
  expect((await team.graphql('{ leaks { nodes { status country } } }')).nodes).toEqual([
    { status: 'UNFIXED', country: null },
    { status: 'FIXED', country: 'PT' },
  ]);
});

test('the command stores no ambiguous date until it is told the order', async () => {
  const team = await newLeakTeam();
  const input = 'email;log date\nana@example.com;02/03/2026\n';
  expect((await team.cli(['import', 'leaks'], { input })).stdout).toMatch(/line 2: .*--date-order day-first/);
  expect(await team.count('leaks')).toBe(0);
  await team.cli(['import', 'leaks', '--date-order', 'day-first'], { input });
  expect((await team.get('/v1/leaks/domain')).data).toMatchObject([{ log_date: '2026-03-02T00:00:00Z' }]);
});

test('the example query lists the assets with unfixed leaks and live findings', async () => {
  const team = await newLeakTeam();
  const example = (path) => readFileSync(projectPath(path), 'utf8');
  await team.importFindings(example('examples/nuclei.jsonl'));
  await team.importAssets(example('examples/httpx.jsonl'));
  await importLeaks(team, example('examples/leaks.csv'));
  await importLeaks(team, [leak('gil@example.com', { url: 'https://www.example.com:8443/' })]);
  const names = async () =>
    pluck(
      (await team.graphql(example('graphql/examples/assets-with-leaks-and-findings.graphql'))).nodes,
      'name',
    );
  expect(await names()).toEqual(['search.example.com:443', 'shop.example.com:443']);
  await fix(team, { urlDomains: ['shop.example.com'] });
  expect(await names()).toEqual(['search.example.com:443']);
  const linked = await team.graphql(
    '{ leaks(filter: {usernames: ["ben@example.com", "gil@example.com"]}) { nodes { asset { name } } } }',
  );
  expect(linked.nodes).toEqual([{ asset: null }, { asset: { name: 'docs.example.com:443' } }]);
});

test('viewers and uploading keys are refused on every path', async () => {
  const team = await newLeakTeam();
  await team.importAssets([probe('app.example.com')]);
  await importLeaks(team, [leak('ana@example.com')]);
  const [{ id }] = (await team.get('/v1/leaks/domain')).data;
  const reads = [
    '{ leaks { totalCount } }',
    `{ leak(id: "${id}") { id } }`,
    '{ assets { nodes { leaks { totalCount } } } }',
    '{ assetsWithUnfixedLeaks { totalCount } }',
    '{ emailLeakStatistics(email: "ana@example.com") { user { count } } }',
    '{ domainLeakStatistics(domain: "example.com") { subject { count } } }',
  ];
  const ofMembers = [
    `mutation { leakSetStatus(id: "${id}", status: FIXED) { leak { username } } }`,
    'mutation { leaksSetStatus(filter: {search: "ana"}, status: FIXED) { matchedCount } }',
  ];
  const ofAdmins = [
    '{ auditEntries { totalCount } }',
    'mutation { leaksImport(content: "") { receipt { read } } }',
    'mutation { leaksDelete(filter: {ids: []}) { deletedCount } }',
  ];
  const all = [...reads, ...ofMembers, ...ofAdmins];
  for (const [client, allowed] of [
    [await team.withMember('VIEWER'), []],
    [await team.withKey({ access: 'UPLOAD' }), []],
    [await team.withMember('MEMBER', { access: 'READ' }), reads],
    [await team.withMember('MEMBER'), [...reads, ...ofMembers]],
    [await team.withMember('ADMIN'), all],
  ]) {
    for (const query of all) {
      const { errors } = await client.tryGraphql(query);
      expect(errors?.[0].extensions.code, query).toBe(allowed.includes(query) ? undefined : 'FORBIDDEN');
    }
  }
});

test('a viewer sees no receipt of leaks', async () => {
  const team = await newLeakTeam();
  const { id } = await importLeaks(team, [leak('ana@example.com')]);
  const seenBy = async (role) =>
    (
      await (
        await team.withMember(role)
      ).tryGraphql(`{ importReceipts { totalCount } importReceipt(id: "${id}") { created } }`)
    ).data;
  expect(await seenBy('VIEWER')).toEqual({ importReceipts: { totalCount: 0 }, importReceipt: null });
  expect(await seenBy('MEMBER')).toEqual({
    importReceipts: { totalCount: 1 },
    importReceipt: { created: 1 },
  });
});

test('a nested query costs the same statements for few rows as for many', async () => {
  const server = await serveInProcess();
  onTestFinished(() => server.close());
  const team = await newLeakTeam(server);
  await team.importAssets(hosts(40).map((host) => probe(host)));
  await importLeaks(
    team,
    hosts(40).map((host) => leak('ana@example.com', { url: `https://${host}/` })),
  );
  const counts = [];
  for (const size of [2, 40]) {
    const query = `{ assets(first: ${size}) { nodes { leaks { totalCount nodes { username asset { name } } } } } }`;
    counts.push(await server.countStatements(() => team.graphql(query)));
  }
  expect(counts).toEqual([7, 7]);
});

/** Every table of a PostgreSQL server, or every file of the embedded database with its write-ahead log. */
async function everythingStored({ DATABASE_URL: url = '', GLACIS_DATA_DIR: folder = '' }) {
  if (url) {
    const tables = await onPostgres(
      `SELECT query_to_xml(format('TABLE %I', tablename), true, false, '')::text AS rows FROM pg_tables WHERE schemaname = 'public'`,
      url,
    );
    return pluck(tables, 'rows');
  }
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
}

test('a password is in no table, log, receipt, answer or error', async () => {
  const secret = 'zq9-secret-zq9';
  const database = await newDatabase();
  const server = await serveForTest(database);
  const team = await newLeakTeam(server);
  const files = [
    `url,username,password,os,log_date
https://ana:${secret}@app.example.com/?pw=${secret},kept-login@example.com,${secret},,2026-03-02
https://app.example.com/,ben@example.com,a,${secret},,
ben@example.com,${secret},Windows,2026-03-02
https://app.example.com/,cleo@example.com,,,${secret}
${secret},dev@example.com,,,
https://app.example.com/,eli@example.com,"${secret},,
`,
    `{"email":"fay@example.com","password_plaintext":"${secret}","note":"${secret}"}\n{"email":"gil@example.com","password":"${secret}`,
    `hal@example.com:${secret}\n`,
    `{"${secret}":"${secret}"}\n`,
  ];
  const answers = [];
  for (const file of files) answers.push(await team.request('POST', '/v1/import/leaks', file));
  expect(answers).toMatchObject([
    { body: { created: 1, rejected_count: 5 } },
    { body: { created: 1, rejected_count: 1 } },
    { status: 400 },
    { status: 400 },
  ]);
  expect((await team.get(`/v1/leaks/domain?search=${secret}`)).total_leaks).toBe(0);
  answers.push(
    await team.graphql(
      `mutation { leaksSetStatus(filter: {search: "${secret}"}, status: FIXED) { matchedCount } }`,
    ),
    await team.get('/v1/leaks/domain'),
    await team.get('/v1/leaks/stats/domain?domain=example.com'),
    await team.graphql('{ importReceipts { nodes { message rejected { reason } } } }'),
    await team.graphql('{ auditEntries { nodes { details } } }'),
  );
  const { stdout, stderr } = await server.stop();
  const places = [JSON.stringify(answers), stdout, stderr];
  const stored = await everythingStored(database);
  expect(stored.some((place) => place.includes('kept-login@example.com'))).toBe(true);
  expect([...places, ...stored].filter((place) => place.includes(secret))).toHaveLength(0);
});

test('a reset login that turns up in another breach without a date is a new leak', async () => {
  const own = await newLeakTeam();
  const from = (source) => [leak('ana@example.com', { log_date: undefined, source })];
  await importLeaks(own, from('Forum dump'));
  await own.graphql(
    'mutation { leaksSetStatus(filter: {statuses: [UNFIXED]}, status: FIXED) { changedCount } }',
  );
  expect(await importLeaks(own, from('FORUM DUMP'))).toMatchObject({ created: 0, unchanged: 1 });
  expect(await importLeaks(own, from('Shop dump'))).toMatchObject({ created: 1 });
  expect(
    (await own.graphql('{ leaks(orderBy: [{field: SOURCE}]) { nodes { source status } } }')).nodes,
  ).toEqual([
    { source: 'Forum dump', status: 'FIXED' },
    { source: 'Shop dump', status: 'UNFIXED' },
  ]);
});

test('31: two people whose names differ outside UTF-8 never become one', async () => {
  const team = await newLeakTeam();
  const input = readCase('31b-leaks-windows-1252.csv');
  expect(await team.cli(['import', 'leaks'], { input })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not UTF-8.*--encoding/),
  });
  expect(await team.count('leaks')).toBe(0);
  await team.cli(['import', 'leaks', '--encoding', 'windows-1252'], { input });
  expect(await team.count('leaks')).toBe(2);
});
