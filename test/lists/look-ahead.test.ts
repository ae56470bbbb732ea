import { getNamedType, isLeafType, isRequiredArgument } from 'graphql';
import pg from 'pg';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { schema } from '../../src/schema/index.js';
import { newTeam, toLines } from '../support/client.js';
import { importFeed, nvdFile, nvdRecord } from '../support/feed-records.js';
import { serveInProcess } from '../support/in-process.js';
import { match, probe } from '../support/records.js';
import { template, uploadTemplates } from '../support/templates.js';

const CVE = 'CVE-2026-1001';
const HOST = 'a.example.com';

let server, team;

beforeAll(async () => {
  server = await serveInProcess();
  team = await newTeam(server);
  await team.graphql('mutation { scopeAdd(entries: ["example.com"]) { userErrors { message } } }');
  await importFeed(team, nvdFile([nvdRecord(CVE)]));
  await uploadTemplates(team, template('a', { classification: { 'cve-id': CVE } }));
  await team.importAssets([
    probe(HOST, { title: 'Shop', body: 'Hello', webserver: 'nginx', tech: ['nginx'] }),
  ]);
  await team.importFindings([match(HOST, { 'template-id': 'a' })]);
  await team.rest(
    'POST',
    '/v1/import/leaks',
    toLines([{ username: 'u@example.com', url: `https://${HOST}` }]),
  );
});

afterAll(() => server.close());

const leavesOf = (typeName) =>
  Object.values(schema.getType(typeName).getFields())
    .filter(({ type, args }) => isLeafType(getNamedType(type)) && !args.some(isRequiredArgument))
    .map(({ name }) => name);

async function rowAt(path, fields) {
  const query = path.reduceRight((inner, step) => `${step} { ${inner} }`, fields);
  const { data, errors } = await team.tryGraphql(`{ ${query} }`);
  expect(errors).toBeUndefined();
  return path.reduce((value, step) => [value[step]].flat()[0], data);
}

test.each([
  ['Finding', 'findings nodes'],
  ['Asset', 'findings edges node asset'],
  ['Template', 'findings nodes template'],
  ['Vulnerability', 'findings nodes vulnerabilities'],
  ['FindingDefinition', 'findings nodes definition'],
  ['Evidence', 'findings nodes evidence'],
  ['Asset', 'leaks nodes asset'],
  ['Scan', 'findings nodes latestScan'],
  ['Enumeration', 'assets nodes latestEnumeration'],
  ['Leak', 'leaks nodes'],
])('each field of %s is the same alone as among all', async (typeName, steps) => {
  const [path, fields] = [steps.split(' '), leavesOf(typeName)];
  const alone = {};
  for (const field of fields) Object.assign(alone, await rowAt(path, field));
  expect(alone).toEqual(await rowAt(path, fields.join(' ')));
});

test('aliases, fragments and directives each get their columns', async () => {
  const { data } = await team.tryGraphql(`
    { findings {
        edges { a: node { host } b: node { ...Links } }
        nodes { ... on Finding { status @include(if: true) } name @skip(if: true) __typename }
    } }
    fragment Links on Finding { a: asset { title } b: asset { port } a: asset { name: host } }`);
  expect(data.findings).toEqual({
    edges: [{ a: { host: HOST }, b: { a: { title: 'Shop', name: HOST }, b: { port: 443 } } }],
    nodes: [{ status: 'OPEN', __typename: 'Finding' }],
  });
});

test('a link that one alias reads ahead is still whole for another', async () => {
  const { data } = await team.tryGraphql(`
    { findings { edges {
        a: node { tags asset { title } definition { authors } }
        b: node { asset { isNew webserver } definition { protocol unacceptedDigest } }
    } } }`);
  expect(data.findings.edges).toEqual([
    {
      a: { tags: ['exposure'], asset: { title: 'Shop' }, definition: { authors: [] } },
      b: {
        asset: { isNew: false, webserver: 'nginx' },
        definition: { protocol: 'http', unacceptedDigest: null },
      },
    },
  ]);
});

test('a page is read with its links in one statement, and they are the same as when loaded apart', async () => {
  const links = `priority cveIds asset { firstSeenAt liveFindingCount } template { slug createdAt }
    vulnerabilities { id publishedAt ageInDays } evidence { seenAt }`;
  let page;
  // The others check the key and find the page's ids.
  expect(await server.countStatements(async () => ([page] = await team.findings(`id ${links}`)))).toBe(3);
  expect(page).toMatchObject({ vulnerabilities: [{ id: CVE }], asset: { liveFindingCount: 1 } });
  expect(await team.graphql(`{ node(id: "${page.id}") { ... on Finding { id ${links} } } }`)).toEqual(page);
});

test('clients cannot make the database keep ever more prepared statements', async () => {
  const query = vi.spyOn(server.database.readPool, 'query');
  const columns = ['name', 'host', 'path', 'tool', 'status', 'severity', 'target'];
  for (let chosen = 0; chosen < 60; chosen++)
    await team.graphql(
      `{ findings { nodes { id ${columns.filter((_name, bit) => chosen & (1 << bit)).join(' ')} } } }`,
    );
  const reads = query.mock.calls
    .map(([statement]) => statement)
    .filter(({ text }) => /FROM finding r/.test(text));
  expect(reads).toHaveLength(60);
  expect(reads.filter(({ name }) => name).length).toBeLessThanOrEqual(50);
});

test('columns that nothing selects are not read', async () => {
  const query = vi.spyOn(pg.Client.prototype, 'query');
  // Only a connection that is opened from now on is watched.
  const watched = await serveInProcess();
  try {
    const other = await newTeam(watched);
    await other.importFindings([match(HOST)]);
    query.mockClear();
    await other.graphql('{ findings { nodes { port priority asset { title } latestScan { name } } } }');
    const statements = query.mock.calls.map(([statement]) => statement.text).join('\n');
    expect(statements).toContain('"title"');
    expect(statements).not.toMatch(/"(?:webserver|target|plan)"/);
  } finally {
    query.mockRestore();
    await watched.close();
  }
});
