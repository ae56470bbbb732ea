// One weakness is one finding, and two are two.
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { placeOf } from '../../src/domain/findings/identity.js';
import { readPathPatterns } from '../../src/importers/templates/path-patterns.js';
import { newTeam } from '../support/client.js';
import { holds } from '../support/properties.js';
import { day, match, miss, pluck, readCase } from '../support/records.js';

const HOST = 'app.example.com';
let team;

beforeEach(async () => {
  team = await newTeam();
});

const importCases = async (...files) => {
  for (const file of files) expect(await team.importFindings(readCase(file))).toMatchObject({ rejected: [] });
};
const oldestFirst = (selection, client = team) => client.findings(selection, {}, [{ field: 'FIRST_SEEN' }]);
const paths = async () => pluck(await team.findings('path'), 'path').toSorted();

test('26: one parameter in three positions is three findings, whatever the payload', async () => {
  await importCases('26a-same-parameter-two-places.jsonl');
  const again = readCase('26a-same-parameter-two-places.jsonl').toString().replace('probe1', 'probe2');
  expect(await team.importFindings(again)).toMatchObject({ created: 0 });
  const findings = await oldestFirst('fuzzingPosition fingerprint');
  expect(pluck(findings, 'fuzzingPosition')).toEqual(['query', 'body', 'cookie']);
  expect(new Set(pluck(findings, 'fingerprint')).size).toBe(3);
});

test('a payload in a fuzzed path makes no new finding', async () => {
  const fuzzed = (path) =>
    match(HOST, { url: `https://${HOST}/user/7`, path, fuzzing_position: 'path', fuzzing_parameter: '7' });
  expect(await team.importFindings([fuzzed('/user/7%27a1'), fuzzed('/user/7%27b2')])).toMatchObject({
    created: 1,
  });
});

test('32: a sound match beside a broken URL', async () => {
  await importCases('32-bad-url-good-match.jsonl');
  expect(await team.findings('host port path target')).toEqual([
    { host: HOST, port: 80, path: '/app.cfg', target: `http://${HOST}` },
  ]);
});

test('38: old ssl results have their port in the target', async () => {
  await importCases('38a-ssl-without-port.jsonl', '38b-ssl-with-port.jsonl');
  expect(pluck(await team.findings('asset { name }'), 'asset')).toEqual([
    { name: 'vpn.example.com:8443' },
    { name: 'vpn.example.com:9443' },
    { name: 'www.example.com:443' },
  ]);
});

test('40: two files behind a redirect are two, and two session ids are one', async () => {
  await importCases('40a-redirect-to-www.jsonl', '40b-session-in-path.jsonl');
  expect(await paths()).toEqual(['/db.sql', expect.stringMatching(/^.login;/), '/site.zip']);
});

test("behind a redirect, the request's path counts, and a third party's does not", async () => {
  const elsewhere = (path, url, fields = {}) => match(HOST, { path, 'matched-at': url, ...fields });
  await team.importFindings([
    elsewhere('/a', 'https://sso.example.com/flow/1'),
    elsewhere('/a', 'https://sso.example.com/flow/2'),
    elsewhere('/b', 'https://example.org/b'),
    elsewhere('/c', 'https://example.net/c', { request: 'GET /c HTTP/1.1\r\nHost: example.net\r\n\r\n' }),
  ]);
  expect(await paths()).toEqual(['/', '/a', '/b']);
});

test("42: a template's id may change its letter case", async () => {
  await importCases('42a-id-lower-case.jsonl');
  await team.setStatus({ hosts: [HOST] }, 'FALSE_POSITIVE');
  const before = await team.findings('id fingerprint status');
  await importCases('42b-id-upper-case.jsonl');
  expect(await team.findings('id fingerprint status')).toEqual(before);

  await team.importFindings([match('b.example.com')]);
  expect(await team.importFindings([miss('b.example.com', { 'template-id': 'Git-Config' })])).toMatchObject({
    skipped: 0,
  });
});

test('46: a template whose id is a CVE checks for it, and a CWE is no CVE', async () => {
  await team.rest('POST', '/v1/import/feed', readCase('46b-epss.csv'));
  await importCases('46a-wrong-cve-id.jsonl');
  expect(await team.findings('cveIds priority definition { cweIds }')).toMatchObject([
    { cveIds: [], definition: { cweIds: ['CWE-200'] } },
    { cveIds: expect.arrayContaining(['CVE-2099-4601']), priority: 2 },
  ]);
});

test('60: a match in a saved response is rejected', async () => {
  expect(await team.importFindings(readCase('60-passive-file.jsonl'))).toMatchObject({
    rejected: [{ reason: 'a match in a local file names no host' }],
  });
  expect(await team.count('assets')).toBe(0);
});

describe('the same file again', () => {
  test.each([
    ['50: in the future', () => '2099-03-02T09:00:00Z', '2099-03-09T09:00:00Z'],
    ['missing', () => undefined, undefined],
  ])('leaves a finding fixed if its time is %s, and a new match does not', async (_what, time, laterTime) => {
    const file = Array.from({ length: 7 }, (_, index) =>
      match(HOST, { timestamp: time(), response: `body ${index}` }),
    );
    await team.importFindings(file);
    await team.setStatus({ hosts: [HOST] }, 'FIXED');
    const before = await team.findings('status lastSeenAt updatedAt');
    expect(await team.importFindings(file)).toMatchObject({ unchanged: 7, reopened: 0 });
    expect(await team.findings('status lastSeenAt updatedAt')).toEqual(before);
    const next = { ...file[0], timestamp: laterTime, ...(!laterTime && { response: 'another' }) };
    expect(await team.importFindings([next])).toMatchObject({ reopened: 1 });
  });
});

const templateOf = (lines, variables = '') =>
  `id: git-config\ninfo: {name: Git config, author: a, severity: medium}\n${variables}\nhttp:\n  - ${lines}\n    matchers: [{type: status, status: [200]}]\n`;
const RANDOM_STYLE = templateOf(
  `path: ['{{BaseURL}}/a/{{rand_base(4)}}.css', '{{BaseURL}}/b/{{rand_base(4)}}.css', '{{BaseURL}}/a/main.css']`,
);

describe('what a template makes random', () => {
  const run = (number, path, fields = {}) => [match(HOST, { path, timestamp: day(number), ...fields })];
  const load = () => team.rest('POST', '/v1/import/templates', RANDOM_STYLE);

  test.each(['loaded', 'sent by the scanner'])(
    'makes no new finding once the template is %s',
    async (how) => {
      if (how === 'loaded') await load();
      const fields =
        how === 'loaded' ? {} : { 'template-encoded': Buffer.from(RANDOM_STYLE).toString('base64') };
      await team.importFindings(run(1, '/a/x7Qp.css', fields));
      for (const [index, path] of ['/a/K2mZ.css', '/b/u8Rt.css', '/a/main.css', '/b/P0aa.css'].entries())
        await team.importFindings(run(index + 2, path));
      expect(await paths()).toEqual(['/a/K2mZ.css', '/a/main.css', '/b/P0aa.css']);
    },
  );

  test('findings from before the template become duplicates of the oldest, which takes over their decision', async () => {
    for (const [index, name] of ['aaa1', 'bbb2', 'ccc3'].entries())
      await team.importFindings(run(index + 1, `/a/${name}.css`));
    const [oldest, second] = await oldestFirst('id');
    await team.setStatus({ ids: [second.id] }, 'ACCEPTED_RISK');
    await load();
    await expect
      .poll(async () => pluck(await oldestFirst('status'), 'status'))
      .toEqual(['ACCEPTED_RISK', 'ACCEPTED_RISK', 'DUPLICATE']);
    expect(await team.importFindings(run(9, '/a/ddd4.css'))).toMatchObject({ created: 0, updated: 1 });
    expect(await oldestFirst('path history { nodes { reason } }')).toMatchObject([
      { path: '/a/ddd4.css', history: { nodes: [{ reason: expect.stringContaining(second.id) }] } },
      { path: '/a/bbb2.css' },
      { history: { nodes: [{ reason: `It is the same weakness as finding ${oldest.id}.` }] } },
    ]);
  });

  test('a fixed finding whose twin matched later has come back', async () => {
    await team.importFindings(run(1, '/a/aaa1.css'));
    await team.setStatus({ hosts: [HOST] }, 'FIXED');
    await team.importFindings(run(1, '/a/bbb2.css', { timestamp: undefined }));
    await team.importFindings(
      run(2, '/a/ccc3.css', { 'template-encoded': Buffer.from(RANDOM_STYLE).toString('base64') }),
    );
    expect(await oldestFirst('status isRegression')).toMatchObject([
      { status: 'OPEN', isRegression: true },
      { status: 'DUPLICATE' },
    ]);
  });
});

const placeIn = (template, path, base = '') =>
  placeOf({ path, target: `https://${HOST}${base}` }, readPathPatterns(Buffer.from(template), 'GIT-config'));

test.each([
  ['', '/ConfigurationManagerServlet', '/AuthenticationFilterServlet', false],
  ['', '/OAuth2AuthorizationEndpoint', '/OAuth1AuthorizationEndpoint', false],
  ['', '/2024annualreportfinalsigned', '/2025annualreportfinalsigned', false],
  ['', '/2bXk9QmPzRtLwVaYcHdJfNgSeUo.php', '/2bXkAaaaQmPzRtLwVaYcHdJfNgS.php', true],
  ['', '/(S(lit3py55t21z5v55vlm25s55))/a.aspx', '/a.aspx', true],
  ['', '/a;PHPSESSID=1/b', '/a;PHPSESSID=2/b', true],
  ['', '/a;v=1', '/a;v=2', false],
  [
    templateOf(
      `raw: ['GET /up/{{name}}.php?x={{randstr}} HTTP/1.1']`,
      `variables: {name: '{{to_lower(rand_text_alpha(5))}}'}`,
    ),
    '/up/abcde.php',
    '/up/vwxyz.php',
    true,
  ],
  [
    templateOf(`raw: ['GET /up/{{name}}.php HTTP/1.1']`, `variables: {name: '{{rand_text_alpha(5)}}'}`),
    '/up/abcde.php',
    '/up/config.php',
    false,
  ],
  [
    templateOf(`path: ['{{BaseURL}}/{{md5(n)}}']`, `variables: {n: '{{rand_int(1, 99)}}'}`),
    `/${'a'.repeat(32)}`,
    `/${'b'.repeat(32)}`,
    true,
  ],
  [
    templateOf(`path: ['{{BaseURL}}/{{dir}}/{{rand_int()}}']\n    payloads: {dir: [a, b]}`),
    '/a/1',
    '/a/22',
    true,
  ],
  [
    templateOf(`path: ['{{BaseURL}}/{{dir}}/{{rand_int()}}']\n    payloads: {dir: dirs.txt}`),
    '/a/1',
    '/b/1',
    false,
  ],
  [
    templateOf(
      `path: ['{{BaseURL}}/{{rand_base(5)}}', '{{BaseURL}}/{{file}}']\n    payloads: {file: files.txt}`,
    ),
    '/admin',
    '/debug',
    false,
  ],
  [RANDOM_STYLE.replace('git-config', 'another'), '/a/aaaa.css', '/a/bbbb.css', false],
])('%#: whether two paths are one place', (template, first, second, isSame) => {
  expect(placeIn(template, first) === placeIn(template, second)).toBe(isSame);
  expect(placeIn(template, `/app${first}`, '/app/') === placeIn(template, `/app${second}`, '/app/')).toBe(
    isSame,
  );
});

test('any paths and variables are read, and a path without a random part stays as it is', () => {
  const text = fc
    .array(fc.constantFrom('{{a}}', '{{b}}', '{{rand_base(3)}}', '{{', '}}', '/', '?', '(', '[', '\\', 'x'), {
      maxLength: 8,
    })
    .map((parts) => parts.join(''));
  return holds(
    fc.property(text, text, fc.array(text, { maxLength: 5 }), (url, a, b) => {
      const template = JSON.stringify({
        id: 'git-config',
        variables: { a },
        http: [{ path: [`/r/${url}`], payloads: { b } }],
      });
      expect(placeIn(template, '/other')).toBe('/other');
    }),
  );
});

test.each(['json', 'jsonl', 'csv'])(
  'our own export as %s makes the same live findings elsewhere, and changes none here',
  async (format) => {
    await importCases(
      '26a-same-parameter-two-places.jsonl',
      '38a-ssl-without-port.jsonl',
      '40a-redirect-to-www.jsonl',
    );
    await team.importFindings([
      match(HOST, { 'extractor-name': 'version', info: { description: 'Kept.' } }),
      match(HOST, { 'extractor-name': 'version', info: { description: 'Kept.' }, timestamp: day(2) }),
      { 'template-id': 'spf', type: 'dns', host: HOST, 'matched-at': HOST, timestamp: day(1) },
      match('gone.example.com'),
    ]);
    await team.setStatus({ hosts: ['gone.example.com'] }, 'FALSE_POSITIVE');
    const { stdout } = await team.cli(['export', 'findings', '--format', format]);
    const main = 'fingerprint name severity host port path firstSeenAt lastSeenAt';
    const before = await team.findings(`${main} updatedAt definition { description }`);

    const other = await newTeam();
    expect(await other.importFindings(stdout)).toMatchObject({
      skipped: 1,
      rejected: [],
      warning: expect.stringContaining('dismissed were skipped'),
    });
    expect(new Set(await other.findings(main))).toEqual(new Set(await team.findings(main, { isLive: true })));
    expect(await team.importFindings(stdout)).toMatchObject({ created: 0, updated: 0 });
    expect(await team.findings(`${main} updatedAt definition { description }`)).toEqual(before);
  },
);
