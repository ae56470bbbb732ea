// The vulnx client is not run here. These are its requests, and the rules of its decoder.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createClient, newTeam } from '../support/client.js';
import {
  affecting,
  cveRecord,
  epssFile,
  importFeed,
  kevFile,
  nvdRecord,
  recordOf,
  scored,
} from '../support/feed-records.js';
import { serveInProcess } from '../support/in-process.js';
import { pluck } from '../support/records.js';

const [APACHE, NGINX, UNSCORED, ONLY_EPSS] = [
  'CVE-2099-0001',
  'CVE-2099-0002',
  'CVE-2099-9999',
  'CVE-2099-10000',
];
const TEMPLATE = `id: apache-traversal
info:
  name: Traversal check
  author: alice
  severity: high
  impact: Files can be read.
  tags: lfi,apache
  classification: {cve-id: ${APACHE.toLowerCase()}, cvss-score: 7.5}
http:
  - path: ["{{BaseURL}}"]
`;
let server;
let team;

beforeAll(async () => {
  server = await serveInProcess({ GLACIS_WIRE_NAMES: 'vendor' });
  team = await newTeam(server);
  await importFeed(team, [
    nvdRecord(APACHE, {
      ...scored(10),
      ...affecting([
        'apache:http_server:*',
        { versionStartIncluding: '2.4.9', versionEndExcluding: '2.4.51' },
      ]),
      descriptions: [{ lang: 'en', value: 'A path traversal flaw.' }],
      weaknesses: [{ description: [{ value: 'CWE-22' }, { value: 'NVD-CWE-Other' }] }],
      references: [{ url: 'https://example.com/poc', tags: ['Exploit'] }],
    }),
    nvdRecord(NGINX, {
      ...scored(7, 'AV:L'),
      ...affecting(['f5:nginx:1.18.0']),
      published: '2024-06-01T00:00:00',
    }),
    cveRecord(UNSCORED),
    {
      cve_id: APACHE,
      ntps: 80,
      is_svcteam: true,
      bounty_platform: { reports: 12 },
      exposure: { values: [{ search_engine_a: { max_hosts: 4 } }] },
      affected_products: [
        { vendor: 'Apache', product: 'http_server', product_category: 'web', is_svc: false },
      ],
    },
  ]);
  await importFeed(
    team,
    kevFile('2026-03-02', [APACHE], { vendorProject: 'Apache', product: 'HTTP Server' }),
  );
  await importFeed(team, epssFile('2026-03-02', { [APACHE]: 0.9, [ONLY_EPSS]: 0.2 }));
  await team.rest('POST', '/v1/import/templates?scope=private&filename=ours/a.yaml', TEMPLATE);
});
afterAll(() => server.close());

const search = (parameters) =>
  team.get(`/v2/vulnerability/search?${new URLSearchParams(parameters).toString()}`);
const idsFor = async (parameters) =>
  pluck((await search({ sort_asc: 'cve_id', ...parameters })).results, 'cve_id');

test("a record joins the feeds with the team's template, and no other team's", async () => {
  expect(await recordOf(team, APACHE)).toMatchObject({
    id: 'apache-traversal',
    doc_id: APACHE,
    severity: 'critical',
    description: 'A path traversal flaw.',
    impact: 'Files can be read.',
    cvss_metrics: '3.1/AV:N/AC:L',
    cwe: ['CWE-22'],
    is_template: true,
    tags: ['lfi', 'apache'],
    raw: TEMPLATE,
    directory: 'ours',
    dir: 'ours',
    classification: { 'cvss-score': 7.5, cvss_score: 7.5 },
    h1: { reports: 12 },
    exposure: { values: [{ fofa: { max_hosts: 4 } }] },
    affected_products: [
      { product: 'http_server', category: 'web', is_pd: false },
      { product: 'HTTP Server' },
    ],
  });
  const stranger = await newTeam(server);
  expect(await recordOf(stranger, APACHE)).toMatchObject({ id: APACHE, is_template: false, tags: [] });
  expect((await stranger.get('/v2/vulnerability/search?q=tags:lfi')).total).toBe(0);
  expect(await recordOf(team, `${APACHE}?fields=cve_id,bounty_platform`)).toEqual({
    cve_id: APACHE,
    h1: { reports: 12 },
  });
  expect((await team.request('GET', '/v2/vulnerability/CVE-2000-0001')).status).toBe(404);
});

test("vulnx's default search, sent with its header, meets its decoder's rules", async () => {
  const time = z.iso.datetime({ offset: true }).optional();
  const each = (shape, names) => Object.fromEntries(names.split(' ').map((name) => [name, shape.optional()]));
  const Decodable = z.object({
    ...each(time, 'cve_created_at cve_updated_at created_at updated_at ttl_from'),
    ...each(z.int(), 'score age_in_days poc_count ntps'),
    ...each(z.number(), 'cvss_score epss_score epss_percentile'),
    ...each(z.array(z.string()), 'author tags cwe'),
    metadata: z.object({}).optional(),
    kev: z.array(z.object({ added_date: time, due_date: time })),
    pocs: z.array(z.object({ added_at: time })),
    affected_products: z.array(z.object(each(z.array(z.string()), 'cpe projects'))),
  });
  const vulnx = createClient({ url: server.url, key: undefined, teamId: team.teamId });
  const path = '/v2/vulnerability/search?limit=10&sort_desc=cve_created_at&highlight=true';
  const { body } = await vulnx.request('GET', path, undefined, { 'X-PDCP-Key': server.key });
  expect(body).toMatchObject({ count: 4, total: 4, facets: {} });
  expect(pluck(body.results, 'cve_id').slice(0, 2)).toEqual([APACHE, NGINX]);
  expect(z.array(Decodable).safeParse(body.results).error).toBeUndefined();
});

test.each([
  ['"path traversal"', [APACHE]],
  ['nginx', [NGINX]],
  [ONLY_EPSS, [ONLY_EPSS]],
  ['severity:critical || severity:high', [APACHE, NGINX]],
  ['cvss_score:>=7 NOT is_kev:true', [NGINX]],
  ['epss_score:>0.1 && is_template:false', [ONLY_EPSS]],
  ['(tags:lfi || tags:rce) && is_poc:true && is_remote:true', [APACHE]],
  ['affected_products.vendor:F5', [NGINX]],
  ['cve_created_at:2024 age_in_days:>30 vuln_status:confirmed', [NGINX]],
  ['h1.reports:>10 cwe:CWE-22 kev.added_date:2026-02', [APACHE]],
  ['severity:unknown', [UNSCORED, ONLY_EPSS]],
])('q=%s', async (q, ids) => {
  expect(await idsFor({ q })).toEqual(ids);
});

test('every listed filter can be searched, and sorted and counted where it says so', async () => {
  const filters = await team.get('/v2/vulnerability/filters');
  expect(pluck(filters, 'field')).toEqual(
    expect.arrayContaining(['severity', 'vulnerability_type', 'h1.reports']),
  );
  for (const { field, examples, can_sort: canSort, facet_possible: isFacet } of filters) {
    await search({ q: examples[0] });
    const { facets } = await search({ sort_desc: canSort ? field : '', term_facets: isFacet ? field : '' });
    expect(Object.keys(facets)).toEqual(isFacet ? [field] : []);
  }
});

test('facets count exactly, whatever the page', async () => {
  const ranges =
    'numeric:cvss_score:medium:4:7,numeric:cvss_score:high:7:10,date:cve_created_at:old::2024-12-31';
  expect(
    await search({ term_facets: 'severity:2,tags', range_facets: ranges, fields: 'doc_id', limit: 1 }),
  ).toEqual({
    count: 1,
    total: 4,
    results: [{ doc_id: APACHE }],
    facets: {
      severity: { buckets: { unknown: 2, critical: 1 }, missing: 0, other: 1, total: 4 },
      tags: { buckets: { apache: 1, lfi: 1 }, missing: 3, other: 0, total: 2 },
      cvss_score: { buckets: { medium: 0, high: 2 }, missing: 2, other: 0, total: 2 },
      cve_created_at: { buckets: { old: 1 }, missing: 2, other: 1, total: 2 },
    },
  });
  expect(await idsFor({ limit: 10_000, offset: 2 })).toEqual([UNSCORED, ONLY_EPSS]);
});

test.each([
  ['q=colour:red', 'q', 'cvss_score'],
  ['limit=10001', 'limit', '10,000'],
  ['sort_asc=colour', 'sort_asc', 'epss_score'],
  ['term_facets=description', 'term_facets', 'severity'],
  ['range_facets=numeric:cvss_score:high:x:10', 'range_facets', '"x"'],
  ['range_facets=high', 'range_facets', 'numeric:'],
])('%s is refused', async (query, param, hint) => {
  expect(await team.request('GET', `/v2/vulnerability/search?${query}`)).toMatchObject({
    status: 400,
    body: { param, message: expect.stringContaining(hint) },
  });
});

describe('possibly affected assets', () => {
  const probe = (name, more) => ({ url: `https://${name}.example.com`, status_code: 200, ...more });
  const anyApache = ['cpe:2.3:a:apache:http_server:*:*:*:*:*:*:*:*'];
  const edgesOf = async (client, id, args = 'first: 100') =>
    (
      await client.graphql(`{ vulnerability(id: "${id}") { possiblyAffectedAssets(${args}) {
        totalCount pageInfo { endCursor } edges { node { host } matches { detected version affectedRange } } } } }`)
    ).possiblyAffectedAssets;

  beforeAll(async () => {
    await team.importAssets([
      probe('inside', { tech: ['Apache HTTP Server:2.4.10', 'PHP:8.1'], cpe: anyApache }),
      probe('header', { webserver: 'Apache/2.4.49 (Unix)' }),
      probe('unversioned', { cpe: anyApache }),
      probe('patched', { tech: ['Apache HTTP Server:2.4.51'], webserver: 'Apache', cpe: anyApache }),
      probe('other', { tech: ['Apache Tomcat:2.4.10', 'Nginx:1.18.0'] }),
      probe('scanned', { tech: ['Apache HTTP Server:2.4.10'] }),
    ]);
    await team.importFindings([
      {
        'template-id': 'some-check',
        info: { name: 'Check', severity: 'high', classification: { 'cve-id': [APACHE.toLowerCase()] } },
        'matched-at': 'https://scanned.example.com/',
      },
    ]);
  });

  test('are those in an affected version, or in none that is known, without a finding', async () => {
    const { edges } = await edgesOf(team, APACHE);
    expect(Object.fromEntries(edges.map(({ node, matches }) => [node.host.split('.')[0], matches]))).toEqual({
      inside: [
        { detected: 'Apache HTTP Server:2.4.10', version: '2.4.10', affectedRange: '>= 2.4.9, < 2.4.51' },
      ],
      header: [{ detected: 'Apache/2.4.49 (Unix)', version: '2.4.49', affectedRange: '>= 2.4.9, < 2.4.51' }],
      unversioned: [{ detected: anyApache[0], version: null, affectedRange: null }],
    });
    expect((await edgesOf(team, NGINX)).edges).toMatchObject([{ matches: [{ affectedRange: '= 1.18.0' }] }]);
  });

  test("page and filter, and are never another team's", async () => {
    const first = await edgesOf(team, APACHE, 'first: 2');
    const rest = await edgesOf(team, APACHE, `after: "${first.pageInfo.endCursor}"`);
    expect([first.totalCount, first.edges.length, rest.edges.length]).toEqual([3, 2, 1]);
    expect((await edgesOf(team, APACHE, 'filter: {hosts: ["header.example.com"]}')).totalCount).toBe(1);
    expect(await edgesOf(await newTeam(server), APACHE)).toMatchObject({ totalCount: 0, edges: [] });
  });

  test('cost as many statements for all vulnerabilities as for one', async () => {
    const cost = (first) =>
      server.countStatements(() =>
        team.graphql(
          `{ vulnerabilities(first: ${first}) { nodes { possiblyAffectedAssets { totalCount nodes { host } } } } }`,
        ),
      );
    expect(await cost(4)).toBe(await cost(1));
  });
});
