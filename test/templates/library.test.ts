// The public library is the instance's, so these tests have an instance to themselves.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { newFolder } from '../support/instances.js';
import { pluck } from '../support/records.js';
import { loadLibrary, tarGz, template, uploadTemplates, zip } from '../support/templates.js';

const EXACT_SOURCE = `\ufeffid: 0107\r\ninfo:\r\n  name: 1.10\r\n  author: Carol\r\ndns:\r\n  - name: "{{FQDN}}"   \r\n# digest: é`;

const LIBRARY = {
  'http/cves/2099/CVE-2099-0001.yaml': template('CVE-2099-0001', {
    name: 'Wiki <script> remote code execution',
    author: 'Alice, bob',
    severity: 'critical',
    tags: 'cve,Wiki,rce,kev,rce',
    description: 'The wiki & its "git" plugin run code.',
    impact: 'Takeover',
    remediation: 'Upgrade',
    reference: 'https://example.com/Advisory',
    metadata: { vendor: 'Example Corp', product: 'Wiki', verified: 'true' },
    classification: {
      'cve-id': 'cve-2099-0001',
      'cwe-id': 'CWE-77,CWE-78',
      'cvss-score': 9.8,
      'epss-score': 0.5,
    },
  }),
  'http/cves/2099/CVE-2099-0002.yaml': template('CVE-2099-0002', {
    name: 'Digital shop injection',
    author: 'alice',
    severity: 'high',
    tags: ['cve', 'sqli'],
    metadata: { vendor: 'Example Corp' },
  }),
  'http/exposures/git-config.yaml': template('git-config', {
    name: 'Git config',
    author: 'bob',
    tags: 'git,exposure',
  }),
  'http/exposures/git.yaml': template('git', {
    name: 'Repository',
    author: 'alice',
    severity: 'info',
    tags: 'exposure',
  }),
  'dns/odd.yaml': EXACT_SOURCE,
  'helpers/words.txt': 'admin',
  'profiles/quick.yml': 'tags: [cve]',
  '.github/workflows/ci.yml': 'id: [',
};

const under = (root, files = LIBRARY) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${root}/${path}`, content]));

let server, team, firstReceipt;

beforeAll(async () => {
  server = await serveInProcess({}, { runsJobs: true });
  team = await newTeam(server);
  firstReceipt = await loadLibrary(team, under('nuclei-templates-10.1.0'));
});

afterAll(() => server.close());

const search = (query, client = team) => client.get(`/v2/template/search?${query}`);
const idsFor = async (q) =>
  pluck((await search(`sort_asc=id&q=${encodeURIComponent(q)}`)).results, 'id')
    .join(' ')
    .replaceAll('CVE-2099-000', 'cve');

describe('loading', () => {
  test('takes the templates of an archive, and passes over its other files', () => {
    expect(firstReceipt).toMatchObject({ read: 8, created: 5, skipped: 3, rejected: [] });
  });

  test('keeps the source byte for byte, and numbers as they were written', async () => {
    expect((await team.get('/v1/template/public/0107')).data).toMatchObject({
      id: '0107',
      name: '1.10',
      raw: EXACT_SOURCE,
      type: 'dns',
    });
  });

  test('finds the same in a zip, a folder, a subfolder and a single file', async () => {
    const cwd = newFolder();
    for (const [path, content] of Object.entries({
      ...under('nuclei-templates'),
      'all.zip': await zip(under('any-name')),
    })) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    const paths = [
      'all.zip',
      'nuclei-templates',
      'nuclei-templates/http/cves',
      'nuclei-templates/dns/odd.yaml',
    ];
    const { stdout } = await team.cli(['import', 'templates', '--public', '--json', ...paths], { cwd });
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([5, 5, 2, 1].map((unchanged) => ({ unchanged, created: 0, updated: 0 })));
  });

  test('of a newer release updates what changed, and nothing else', async () => {
    const changed = {
      ...LIBRARY,
      'http/exposures/git.yaml': `${LIBRARY['http/exposures/git.yaml']}# revised\n`,
      'http/bad.yaml': 'id: bad\ninfo:\n  name: [\n',
    };
    expect(await loadLibrary(team, under('nuclei-templates-10.2.0', changed))).toMatchObject({
      updated: 1,
      unchanged: 4,
      rejected: [{ file: 'nuclei-templates-10.2.0/http/bad.yaml', line: 4 }],
    });
    expect(await idsFor('release_tag:v10.2.0')).toBe('git');
  });

  test.each([
    ['a cut-off tar.gz', async () => (await tarGz(LIBRARY)).subarray(0, 300), /cut off or damaged/],
    ['a cut-off zip', async () => (await zip(LIBRARY)).subarray(0, -30), /cut off or damaged/],
    [
      'a zip whose content does not fit its checksum',
      async () => {
        const archive = await zip({ 'a.yaml': template('a') });
        const checksumAt = archive.lastIndexOf('PK\x01\x02') + 16;
        archive.writeUInt8(archive.readUInt8(checksumAt) ^ 1, checksumAt);
        return archive;
      },
      /cut off or damaged/,
    ],
    ['an archive of other things', () => zip({ 'a.txt': 'a' }), /^Expected nuclei templates/],
    ['an empty zip', () => zip({}), /holds no files/],
    ['scanner output', () => '{"template-id": "a"}', /^Expected nuclei templates/],
  ])('refuses %s', async (_what, makeBody, message) => {
    expect(await team.request('POST', '/v1/import/templates?scope=public', await makeBody())).toMatchObject({
      status: 400,
      body: { message: expect.stringMatching(message) },
    });
  });

  test('is for operators', async () => {
    await expect(loadLibrary(await team.withMember('ADMIN'), LIBRARY)).rejects.toThrow('403');
  });
});

test('a record has every field that its template gives', async () => {
  expect((await team.get('/v1/template/public/cve-2099-0001')).data).toEqual({
    id: 'CVE-2099-0001',
    template_id: 'CVE-2099-0001',
    uri: 'http/cves/2099/CVE-2099-0001.yaml',
    dir: 'http/cves/2099',
    filename: 'CVE-2099-0001.yaml',
    name: 'Wiki <script> remote code execution',
    author: ['alice', 'bob'],
    tags: ['cve', 'wiki', 'rce', 'kev'],
    severity: 'critical',
    type: 'http',
    description: 'The wiki & its "git" plugin run code.',
    impact: 'Takeover',
    remediation: 'Upgrade',
    references: ['https://example.com/Advisory'],
    vendor: 'Example Corp',
    product: 'Wiki',
    metadata: { vendor: 'Example Corp', product: 'Wiki', verified: 'true' },
    classification: {
      'cve-id': ['CVE-2099-0001'],
      'cwe-id': ['CWE-77', 'CWE-78'],
      'cvss-score': 9.8,
      'epss-score': 0.5,
    },
    raw: LIBRARY['http/cves/2099/CVE-2099-0001.yaml'],
    digest: expect.stringMatching(/^[\da-f]{64}$/),
    release_tag: 'v10.1.0',
    ref: 'v10.1.0',
    created_at: expect.any(String),
    updated_at: expect.any(String),
    template_type: 'public',
    is_new: true,
    is_early: false,
    is_draft: false,
    is_repohost: true,
    is_svctemplate: true,
    is_svcteam: false,
    is_svcresearch: false,
  });
  expect((await team.get('/v1/template/public/git?fields=Name, tags,is_github,nothing')).data).toEqual({
    name: 'Repository',
    tags: ['exposure'],
    is_repohost: true,
  });
  expect(await team.request('GET', '/v1/template/public/nothing')).toMatchObject({ status: 404 });
});

describe('searching', () => {
  test.each([
    ['', '0107 cve1 cve2 git git-config'],
    ['git', 'cve1 git git-config'],
    ['*git*', 'cve1 cve2 git git-config'],
    ['w?ki rem*', 'cve1'],
    ['remote*execution', ''],
    ['"code execution"', 'cve1'],
    ['"execution code"', ''],
    ['CVE-2099-0002', 'cve2'],
    ['tags:cve severity:high', 'cve2'],
    ['tags:git OR tags:cve AND author:bob', 'cve1 git-config'],
    ['(tags:git OR tags:sqli) AND author:BOB', 'git-config'],
    ['severity:>=high', 'cve1 cve2'],
    ['severity:info,medium', 'git git-config'],
    ['NOT vendor:"example corp"', '0107 git git-config'],
    ['NOT severity:*', '0107'],
    ['classification.cvss-score:>9 cwe_id:cwe-78', 'cve1'],
    ['cve-id:CVE-2099-0002', 'cve2'],
    ['dir:http/* -id:git*', 'cve1 cve2'],
    ['name:% || name:_', ''],
    ['name:"\'); DROP TABLE template; --"', ''],
    ['created_at:>2020 is_new:true metadata.verified:true is_github:true', 'cve1'],
    ['created_at:<=2020-02', ''],
    ['raw:FQDN', '0107'],
  ])('%s', async (q, expected) => {
    expect(await idsFor(q)).toBe(expected);
  });

  test.each([
    ['tags:cve AND', /position 13/],
    ['git colour:red', /position 5: there is no field "colour". The fields are author, .*vendor/],
    ['severity:grave', /position 10: severity takes one of/],
    ['cvss-score:>high', /takes a number/],
    ['created_at:01/02/2026', /takes a date/],
    ['tags:>a', /takes no comparison/],
    ['a'.repeat(4001), /limit of 4,000/],
  ])('mistake %# is a 400', async (q, message) => {
    expect(await team.request('GET', `/v2/template/search?q=${encodeURIComponent(q)}`)).toMatchObject({
      status: 400,
      body: { param: 'q', message: expect.stringMatching(message) },
    });
  });

  test('puts the id first, then names, then descriptions', async () => {
    expect(pluck((await search('q=git')).results, 'id')).toEqual(['git', 'git-config', 'CVE-2099-0001']);
  });

  test('sorts, pages and picks fields', async () => {
    expect(await search('sort_desc=severity&limit=2&offset=1&fields=id')).toMatchObject({
      count: 2,
      total: 5,
      results: [{ id: 'CVE-2099-0002' }, { id: 'git-config' }],
    });
  });

  test('highlights in escaped HTML, and leaves the fields themselves alone', async () => {
    const [result] = (
      await search(
        `highlight=true&fields=name&q=${encodeURIComponent('script "remote code" gi* tags:rce -tags:x')}`,
      )
    ).results;
    expect(result).toEqual({
      name: 'Wiki <script> remote code execution',
      highlight: {
        name: ['Wiki &lt;<mark>script</mark>&gt; <mark>remote code</mark> execution'],
        description: ['The wiki &amp; its &quot;<mark>git</mark>&quot; plugin run code.'],
        tags: ['<mark>rce</mark>'],
      },
    });
  });

  test('counts all ten facets exactly, over every page', async () => {
    const whole = (buckets) => ({ buckets, missing: 0, other: 0, total: 5 });
    expect((await search('facet_size=2&limit=1')).facets).toEqual({
      is_new: whole({ true: 5 }),
      is_early: whole({ false: 5 }),
      creation_stats: whole({ [new Date().toISOString().slice(0, 7)]: 5 }),
      type: whole({ http: 4, dns: 1 }),
      author: { buckets: { alice: 3, bob: 2 }, missing: 0, other: 1, total: 6 },
      dir: { buckets: { 'http/cves/2099': 2, 'http/exposures': 2 }, missing: 0, other: 1, total: 5 },
      severity: { buckets: { critical: 1, high: 1 }, missing: 1, other: 2, total: 4 },
      tags: { buckets: { cve: 2, exposure: 2 }, missing: 1, other: 5, total: 9 },
      vendor: { buckets: { 'Example Corp': 2 }, missing: 3, other: 0, total: 2 },
      product: { buckets: { Wiki: 1 }, missing: 4, other: 0, total: 1 },
    });
    expect(Object.values((await search('q=nothing')).facets)).toEqual(
      Array.from({ length: 10 }, () => ({ buckets: {}, missing: 0, other: 0, total: 0 })),
    );
  });
});

test('a private template stands in for the public one with its id, for its own team alone', async () => {
  const owner = await newTeam(server);
  await uploadTemplates(owner, template('GIT', { name: 'Ours' }));
  const names = async (scope, client = owner) =>
    pluck((await search(`q=id:git&scope=${scope}`, client)).results, 'name');
  expect([
    await names(''),
    await names('private'),
    await names('public'),
    await names('', team),
    await names('private', team),
  ]).toEqual([['Ours'], ['Ours'], ['Repository'], ['Repository'], []]);
  expect((await owner.get('/v1/template/public/git')).data.name).toBe('Repository');
  await owner.rest('DELETE', '/v1/template/git');
  expect(await owner.request('DELETE', '/v1/template/git')).toMatchObject({ status: 404 });
  expect(await names('')).toEqual(['Repository']);
});

test('authors are listed and ranked by their public templates', async () => {
  const owner = await newTeam(server);
  await uploadTemplates(owner, template('private', { author: 'alice' }));
  expect(await owner.get('/v1/template/leaderboard/Alice?limit=2&fields=id')).toMatchObject({
    count: 2,
    total: 3,
    facets: { author: { buckets: { alice: 3, bob: 1 } } },
  });
  expect(await owner.request('GET', '/v1/template/leaderboard/nobody')).toMatchObject({ status: 404 });
  expect((await owner.get('/v1/template/leaderboard')).results).toMatchObject([
    {
      contributor: 'alice',
      score: 10,
      total_templates: 3,
      category_breakdown: { kev: 1, cve: 1, dast: 0, cloud: 0, other: 1 },
    },
    { contributor: 'bob', score: 8 },
    { contributor: 'carol', score: 1 },
  ]);
  const ranked = async (query) =>
    pluck((await owner.get(`/v1/template/leaderboard?${query}`)).results, 'contributor');
  const today = new Date().toISOString().slice(0, 10);
  expect([
    await ranked('category=other&type=http'),
    await ranked(`severity=high&created_at_lte=${today}`),
    await ranked('created_at_gte=2999-01-01'),
  ]).toEqual([['bob', 'alice'], ['alice'], []]);
});
