// Feeds are the instance's, and a KEV catalogue speaks for every CVE, so these tests run in order on one of their own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import {
  affecting,
  cveRecord,
  epssFile,
  importFeed,
  kevFile,
  nvdFile,
  nvdRecord,
  recordOf,
  scored,
} from '../support/feed-records.js';
import { serveInProcess } from '../support/in-process.js';
import { newFolder } from '../support/instances.js';
import { pluck, readCase } from '../support/records.js';

const { cases } = JSON.parse(readCase('expected.json').toString());
let server;
let operator;

beforeAll(async () => {
  server = await serveInProcess({}, { runsJobs: true });
  operator = await newTeam(server);
});
afterAll(() => server.close());

const listed = async () =>
  pluck(
    (
      await operator.graphql(
        '{ vulnerabilities(filter: {isKnownExploited: true}, orderBy: {field: ID}) { nodes { id } } }',
      )
    ).nodes,
    'id',
  );

test('case 12: values that NVD added later', async () => {
  const {
    steps: [step],
    checks,
  } = cases.find((each) => each.case === '12');
  expect(await importFeed(operator, readCase(step.file))).toMatchObject({
    read: step.records_read,
    created: 4,
    rejected: [],
  });
  expect(await operator.count('vulnerabilities')).toBe(step.vulnerabilities);
  for (const [id, fields] of Object.entries(checks)) {
    expect({ cvss_score: 'absent', ...(await recordOf(operator, id)) }).toMatchObject(Object(fields));
  }
  expect(await importFeed(operator, gzipSync(readCase(step.file)))).toMatchObject({ unchanged: 4 });
});

test("NVD's copy of KEV counts until a catalogue is loaded", async () => {
  await importFeed(operator, [nvdRecord('CVE-2098-0001', { cisaExploitAdd: '2025-01-01' })]);
  expect(await recordOf(operator, 'cve-2098-0001')).toMatchObject({
    is_kev: true,
    kev: [{ added_date: '2025-01-01T00:00:00Z' }],
  });
});

test('case 13: a CVE leaves KEV, and an incomplete catalogue changes nothing', async () => {
  const { steps, checks } = cases.find((each) => each.case === '13');
  for (const step of steps) {
    const { status, body } = await operator.request('POST', '/v1/import/feed', readCase(step.file));
    expect([status, body.read ?? 0]).toEqual([step.file_refused ? 400 : 200, step.records_read]);
    expect(await listed()).toEqual(step.is_kev);
  }
  for (const [id, isUsed] of Object.entries(checks.known_ransomware_campaign_use)) {
    expect((await recordOf(operator, id)).kev).toMatchObject([{ known_ransomware_campaign_use: isUsed }]);
  }
  expect(await recordOf(operator, 'CVE-2099-0002')).toMatchObject({ is_kev: false, kev: [] });
});

test('a cut-off, older or partly unreadable catalogue takes nothing off the list', async () => {
  const before = await listed();
  const cutOff = await operator.request(
    'POST',
    '/v1/import/feed',
    kevFile('2026-04-01', ['CVE-2099-0001', 'CVE-2099-0003']).slice(0, -30),
  );
  expect(cutOff).toMatchObject({ status: 400, body: { message: expect.stringContaining('cut off') } });
  expect((await importFeed(operator, kevFile('2025-01-01', ['CVE-2099-0002']))).warning).toContain(
    'A newer KEV catalogue',
  );
  expect(await importFeed(operator, kevFile('2026-04-01', ['CVE-2099-0001', 'CVE-99']))).toMatchObject({
    rejected: [{ reason: expect.stringContaining('item 2') }],
  });
  expect(await listed()).toEqual(before);
});

test('a catalogue larger than a batch is counted once', async () => {
  const ids = Array.from({ length: 1500 }, (_, index) => `CVE-2097-${1000 + index}`);
  expect(await importFeed(operator, kevFile('2026-05-01', ids))).toMatchObject({
    read: 1500,
    created: 1500,
    warning: 'No longer in KEV: 2 CVEs.',
  });
  expect(await importFeed(operator, kevFile('2026-05-01', ids))).toMatchObject({
    read: 1500,
    unchanged: 1500,
  });
});

const permutations = (items) =>
  items.length <= 1
    ? [items]
    : items.flatMap((item, index) => permutations(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));

test('the feeds, and old and new files of each, give one result in any order', async () => {
  const results = [];
  for (const [index, order] of permutations([0, 1, 2, 3]).entries()) {
    const [id, droppedId] = [`CVE-2096-${1000 + index}`, `CVE-2095-${1000 + index}`];
    const references = [{ url: 'https://example.com/poc', tags: ['Exploit'] }];
    const feeds = [
      [
        nvdFile([nvdRecord(id, { ...scored(5), lastModified: '2026-01-01T00:00:00' })]),
        nvdFile([nvdRecord(id, { ...scored(9.8), ...affecting(['acme:widget:1.0']), references })]),
      ],
      [
        [cveRecord(id, { title: 'Old' }, { dateUpdated: '2025-01-01' })],
        [
          cveRecord(id, {
            solutions: [{ value: 'Upgrade to 1.1.' }],
            references: [{ url: 'https://example.com/poc', tags: ['exploit', 'patch'] }],
          }),
        ],
      ],
      [kevFile(`${2030 + index}-01-01`, [id, droppedId]), kevFile(`${2030 + index}-02-01`, [id])],
      [epssFile('2026-01-01', { [id]: 0.1 }), epssFile('2026-02-01', { [id]: 0.9 })],
    ];
    for (const feed of order) {
      for (const content of index % 2 ? feeds[feed] : feeds[feed].toReversed())
        await importFeed(operator, content);
    }
    const records = [await recordOf(operator, id), await recordOf(operator, droppedId)];
    results.push(JSON.parse(JSON.stringify(records).replaceAll(/CVE-209\d-\d+/g, 'it')));
  }
  expect(results[0]).toMatchObject([
    {
      name: 'What CISA calls it',
      description: 'What NVD says of it.',
      remediation: 'Upgrade to 1.1.',
      cvss_score: 9.8,
      epss_score: 0.9,
      is_kev: true,
      is_patch_available: true,
      poc_count: 1,
      cve_updated_at: '2026-01-07T00:00:00Z',
      citations: [{ tags: ['Exploit', 'patch'] }],
      affected_products: [{ vendor: 'acme', product: 'widget' }],
    },
    { is_kev: false },
  ]);
  for (const result of results) expect(result).toEqual(results[0]);
});

test('supplements add up, give way to feeds, and are checked line by line', async () => {
  const id = 'CVE-2094-0001';
  const receipt = await importFeed(operator, [
    {
      cve_id: id,
      description: 'Ours.',
      epss_score: 0.2,
      exposure: { max_hosts: 9, values: [{ id: 'widget', shodan: { max_hosts: 9 } }] },
    },
    '{"cve_id": "CVE-2094-0002", ',
    { cve_id: id, ntps: 1.5 },
    {
      data: { cve_id: id.toLowerCase(), h1: { rank: 3 }, is_vkev: true, ttl_from: '2026-03-02', name: null },
    },
  ]);
  expect(receipt).toMatchObject({
    created: 1,
    updated: 1,
    rejected: [{ line: 2 }, { line: 3, reason: expect.stringContaining('ntps') }],
  });
  expect(await recordOf(operator, id)).toMatchObject({ description: 'Ours.', epss_score: 0.2 });

  await importFeed(operator, epssFile('2026-01-01', { [id]: 0.7 }));
  await importFeed(operator, [nvdRecord(id)]);
  expect(await recordOf(operator, id)).toMatchObject({
    description: `What NVD says of ${id}.`,
    epss_score: 0.7,
    exposure: { max_hosts: 9, values: [{ search_engine_b: { max_hosts: 9 } }] },
    bounty_platform: { rank: 3 },
    is_vkev: true,
    ttl_from: '2026-03-02T00:00:00Z',
  });
  expect(Object.keys(await recordOf(operator, 'CVE-2099-0001'))).not.toContain('exposure');
});

test.each([
  ['', 'empty'],
  ['<html>Maintenance</html>', 'neither JSON, nor CSV'],
  ['{"template-id": "x", "host": "example.com"}', 'no field names a CVE'],
  ['cveID,vendorProject,dateAdded\nCVE-2099-0001,Acme,2026-01-01', 'import its JSON'],
  [kevFile('2090-01-01', []), 'lists nothing'],
])('%j is refused, with the cause', async (content, cause) => {
  expect(await operator.request('POST', '/v1/import/feed', content)).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining(cause) },
  });
});

test('the command imports a folder, and only an operator may import', async () => {
  const folder = newFolder();
  writeFileSync(
    join(folder, 'CVE-2093-0001.json'),
    JSON.stringify(cveRecord('CVE-2093-0001', {}, { state: 'REJECTED' }), null, 2),
  );
  writeFileSync(join(folder, 'epss_scores-2021-04-14.csv.gz'), gzipSync('cve,epss\nCVE-2093-0001,0.25\n'));
  const admin = await operator.withMember('ADMIN');
  expect((await admin.request('POST', '/v1/import/feed', nvdFile([]))).status).toBe(403);
  expect(JSON.parse((await operator.cli(['import', 'feed', folder, '--json'])).stdout)).toMatchObject({
    read: 2,
    rejected: [],
  });
  expect(await recordOf(admin, 'CVE-2093-0001')).toMatchObject({ vuln_status: 'rejected', epss_score: 0.25 });
  expect(await admin.graphql('{ feeds { kind releasedAt } }')).toContainEqual({
    kind: 'EPSS',
    releasedAt: '2026-02-01T00:00:00.000Z',
  });
});
