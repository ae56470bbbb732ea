// Feeds and the public library are the instance's, so these tests have an instance to themselves.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { hosts, match, pluck } from '../support/records.js';
import { importReport, nessusXml, networkResult } from '../support/reports.js';
import { loadLibrary, template, uploadTemplates } from '../support/templates.js';

const cve = (number) => `CVE-2099-000${number}`;

const finding = (host, slug, severity, { tags = [], ...classification } = {}) =>
  match(host, { 'template-id': slug, info: { name: slug, severity, tags, classification } });

const FINDINGS = [
  // Only its template names its CVE.
  ...hosts(3).map((host) => finding(host, 'Exploited', 'medium')),
  finding('a.example.com', 'likely', 'low', { 'cve-id': cve(2), 'epss-score': 0.001 }),
  finding('a.example.com', 'critical', 'critical'),
  finding('a.example.com', 'unknown-to-feeds', 'info', { 'cve-id': cve(9), 'epss-score': 0.2 }),
  finding('a.example.com', 'stale-tag', 'high', { 'cve-id': cve(3), 'epss-score': 0.9, tags: ['kev'] }),
  ...hosts(2).map((host) => finding(host, 'plain', 'medium')),
  finding('a.example.com', 'trivial', 'low'),
];

let server, early, late, prioritiesWithoutFeeds;

const BY_PRIORITY = [{ field: 'PRIORITY' }];
const priorities = async (team) =>
  Object.fromEntries(
    (await team.findings('name priority', {}, BY_PRIORITY)).map(({ name, priority }) => [name, priority]),
  );

beforeAll(async () => {
  server = await serveInProcess();
  [early, late] = [await newTeam(server), await newTeam(server)];
  await early.importFindings(FINDINGS);
  prioritiesWithoutFeeds = await priorities(early);

  await loadLibrary(early, {
    'http/cves/exploited.yaml': template('exploited', {
      remediation: 'Upgrade the wiki.',
      classification: { 'cve-id': cve(1) },
    }),
  });
  const entry = {
    cveID: cve(1),
    vendorProject: 'Example',
    product: 'Wiki',
    dateAdded: '2026-01-05',
    dueDate: '2026-01-26',
    requiredAction: 'Patch.',
  };
  await early.rest(
    'POST',
    '/v1/import/feed',
    JSON.stringify({
      catalogVersion: '1',
      dateReleased: '2026-01-05T00:00:00Z',
      count: 1,
      vulnerabilities: [entry],
    }),
  );
  await early.rest('POST', '/v1/import/feed', `cve,epss,percentile\n${cve(2)},0.6,0.9\n${cve(3)},0.01,0.2\n`);
  await late.importFindings(FINDINGS);
});

afterAll(() => server.close());

test("without feeds, a finding's own classification decides", () => {
  expect(prioritiesWithoutFeeds).toMatchObject({
    'stale-tag': 1,
    'unknown-to-feeds': 2,
    Exploited: 4,
    likely: 4,
  });
});

describe.each([
  ['before', () => early],
  ['after', () => late],
])('findings imported %s the templates and feeds', (_when, team) => {
  test('are ordered by priority, then EPSS, then severity', async () => {
    expect(Object.entries(await priorities(team()))).toEqual(
      Object.entries({
        Exploited: 1,
        likely: 2,
        'unknown-to-feeds': 2,
        critical: 2,
        'stale-tag': 3,
        plain: 4,
        trivial: 4,
      }),
    );
  });

  test('link to their template and vulnerabilities, and back', async () => {
    const [found] = await team().findings(
      'priorityReasons remediation template { slug vulnerabilities { id } findings { totalCount } assets { totalCount } } vulnerabilities { id isKnownExploited }',
      { isKnownExploited: true },
    );
    expect(found).toEqual({
      priorityReasons: [`Known to be exploited (KEV): ${cve(1)}.`],
      remediation: 'Upgrade the wiki.',
      template: {
        slug: 'exploited',
        vulnerabilities: [{ id: cve(1) }],
        findings: { totalCount: 3 },
        assets: { totalCount: 3 },
      },
      vulnerabilities: [{ id: cve(1), isKnownExploited: true }],
    });
    expect(
      await team().graphql(
        `{ vulnerability(id: "${cve(1)}") { templates { nodes { slug } } findings { totalCount } assets(orderBy: [{field: HOST}]) { nodes { host } } } }`,
      ),
    ).toEqual({
      templates: { nodes: [{ slug: 'exploited' }] },
      findings: { totalCount: 3 },
      assets: { nodes: hosts(3).map((host) => ({ host })) },
    });
  });
});

test('the priority filter agrees with the priority shown', async () => {
  const all = await early.findings('id priority');
  for (const tier of [1, 2, 3, 4]) {
    expect(await early.findings('id priority', { priorities: [tier] })).toEqual(
      all.filter(({ priority }) => priority === tier),
    );
  }
});

test.each([
  [{ cveIds: [cve(1).toLowerCase(), cve(9)] }, ['Exploited', 'unknown-to-feeds']],
  [{ minEpssScore: 0.2 }, ['likely', 'unknown-to-feeds']],
  [{ categories: ['cves'] }, ['Exploited']],
  [{ isKnownExploited: false, severities: ['HIGH', 'MEDIUM'] }, ['stale-tag', 'plain']],
])('findings filter by %j', async (filter, names) => {
  expect([...new Set(pluck(await early.findings('name', filter, BY_PRIORITY), 'name'))]).toEqual(names);
});

test("a shared row leads only to the team's own findings, through the team's own template", async () => {
  const team = await newTeam(server);
  const reach = `{ vulnerability(id: "${cve(1)}") { findings { totalCount } assets { totalCount } templates { nodes { findings { totalCount } } } } }`;
  const none = { totalCount: 0 };
  expect(await team.graphql(reach)).toEqual({
    findings: none,
    assets: none,
    templates: { nodes: [{ findings: none }] },
  });

  await team.importFindings(FINDINGS.slice(0, 1));
  await uploadTemplates(team, template('exploited', { name: 'Ours, for no CVE' }));
  expect(await team.findings('priority template { name } vulnerabilities { id }')).toEqual([
    { priority: 4, template: { name: 'Ours, for no CVE' }, vulnerabilities: [] },
  ]);
  expect(await team.graphql(reach)).toEqual({ findings: none, assets: none, templates: { nodes: [] } });
});

test('the fix list has one row for each cause of live findings, most urgent first', async () => {
  const team = await newTeam(server);
  await team.importFindings([
    ...FINDINGS,
    match('b.example.com', {
      'template-id': 'plain',
      info: { name: 'plain', severity: 'high', remediation: 'Turn it off.' },
    }),
  ]);
  await team.setStatus({ templates: ['trivial', 'critical'] }, 'FIXED');
  await team.setStatus({ templates: ['exploited'], hosts: hosts(1) }, 'ACCEPTED_RISK');
  const fixes = (args) =>
    team.graphql(
      `{ fixes(${args}) { totalCount pageInfo { endCursor } nodes { name priority findingCount remediation findings { totalCount } assets { totalCount } } } }`,
    );

  const first = await fixes('first: 2');
  expect(first).toMatchObject({
    totalCount: 5,
    nodes: [
      {
        name: 'Exploited',
        priority: 1,
        findingCount: 2,
        remediation: 'Upgrade the wiki.',
        findings: { totalCount: 2 },
        assets: { totalCount: 2 },
      },
      { name: 'likely', remediation: null },
    ],
  });
  expect((await fixes(`after: "${first.pageInfo.endCursor}"`)).nodes).toMatchObject([
    { name: 'unknown-to-feeds' },
    { name: 'stale-tag' },
    { name: 'plain', priority: 3, findingCount: 3, remediation: 'Turn it off.' },
  ]);
  expect((await fixes('filter: {hosts: ["h0001.example.com"]}')).nodes).toMatchObject([
    { findingCount: 1 },
    { name: 'plain', priority: 4, findingCount: 1 },
  ]);
});

test.each([
  [
    4,
    'findings(first: SIZE, orderBy: [{field: PRIORITY}]) { totalCount nodes { priority asset { host } template { slug } vulnerabilities { id epssScore } } }',
  ],
  [6, 'fixes(first: SIZE) { nodes { name remediation assets { totalCount } } }'],
  [
    6,
    'vulnerabilities(first: SIZE) { nodes { findings { totalCount } assets { totalCount } templates { totalCount } } }',
  ],
])('%i statements answer %s, whatever the page size', async (expected, query) => {
  for (const size of ['1', '100'])
    expect(await server.countStatements(() => early.graphql(`{ ${query.replace('SIZE', size)} }`))).toBe(
      expected,
    );
});

test("KEV and EPSS give other tools' findings their priority", async () => {
  const team = await newTeam(server);
  const results = [1, 2, 9].map((rule) => networkResult({ rule, severity: 'Low', cves: [cve(rule)] }));
  await importReport(team, nessusXml(results));
  expect(await team.findings('templateSlug priority confirmingTemplate { slug }', {}, BY_PRIORITY)).toEqual([
    { templateSlug: '1', priority: 1, confirmingTemplate: { slug: 'exploited' } },
    { templateSlug: '2', priority: 2, confirmingTemplate: null },
    { templateSlug: '9', priority: 4, confirmingTemplate: null },
  ]);
});
