import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from 'vitest';
import { newTeam, toLines } from '../support/client.js';
import { day, hosts, match, openUpload, pluck, probe } from '../support/records.js';

const HOST = 'app.example.com';
let team;

beforeEach(async () => {
  team = await newTeam();
});

test('keys named like the methods of an object are plain data', async () => {
  const odd = { toString: 'x', valueOf: 1, constructor: 'y', hasOwnProperty: 2 };
  const findings = hosts(2).map((host) => match(host, { info: { metadata: odd } }));
  const assets = [probe(HOST, odd)];
  for (const outcome of ['created', 'unchanged']) {
    expect(await team.importFindings(findings)).toMatchObject({ [outcome]: 2 });
    expect(await team.importAssets(assets)).toMatchObject({ [outcome]: 1 });
  }
});

describe('identity', () => {
  const random = (letter) => `/${letter.repeat(26)}7.php`;

  test.each([
    ['the query', { path: '/a?x=1' }, { path: '/a?x=2' }, 1],
    ['a random path segment', { path: random('a') }, { path: random('B') }, 1],
    ['a final slash on the host', { path: '' }, { path: '/' }, 1],
    ['the default port spelled out', {}, { 'matched-at': `https://${HOST}:443/.git/config` }, 1],
    [
      'the extractor, where a matcher is named',
      { 'matcher-name': 'm', 'extractor-name': 'a' },
      { 'matcher-name': 'm', 'extractor-name': 'b' },
      1,
    ],
    ['the path', { path: '/a' }, { path: '/b' }, 2],
    [
      'a segment of 28 characters',
      { path: `/x${random('a').slice(1)}` },
      { path: `/x${random('b').slice(1)}` },
      2,
    ],
    ['the matcher', { 'matcher-name': 'a' }, { 'matcher-name': 'b' }, 2],
    ['the extractor', { 'extractor-name': 'a' }, { 'extractor-name': 'b' }, 2],
    ['the fuzzed parameter', { fuzzing_parameter: 'a' }, { fuzzing_parameter: 'b' }, 2],
    ['the port', {}, { 'matched-at': `https://${HOST}:8443/.git/config` }, 2],
  ])('two matches that differ in %s', async (_what, first, second, findingCount) => {
    await team.importFindings([match(HOST, first), match(HOST, second)]);
    expect(await team.count('findings')).toBe(findingCount);
  });

  test("a match on somebody else's host is filed under the scanned one", async () => {
    await team.importFindings([
      match(HOST, { 'matched-at': 'https://login.example.net/sso', ip: '198.51.100.7' }),
    ]);
    expect(await team.assets('name ips')).toEqual([{ name: `${HOST}:443`, ips: [] }]);
    expect(await team.findings('host path')).toEqual([{ host: HOST, path: '/' }]);
  });

  test('the keys of 2021 give the same finding as those of today', async () => {
    await team.importFindings([match(HOST, { 'matcher-name': 'core' })]);
    const old = {
      templateID: 'git-config',
      info: { name: 'Git config', tags: 'Exposure, git', author: 'a,b' },
      type: 'http',
      host: `https://${HOST}`,
      matched: `https://${HOST}/.git/config`,
      matcher_name: 'core',
      extracted_results: ['x'],
      timestamp: day(2),
    };
    expect(await team.importFindings([old])).toMatchObject({ created: 0, updated: 1 });
    expect(await team.findings('tags definition { authors } evidence { extractedResults }')).toEqual([
      {
        tags: ['exposure', 'git'],
        definition: { authors: ['a', 'b'] },
        evidence: [{ extractedResults: ['x'] }, { extractedResults: [] }],
      },
    ]);
  });
});

describe('evidence', () => {
  const versions = [3, 7, 1, 5, 2, 6, 4].map((number) =>
    match(HOST, { timestamp: day(number), response: `version ${number}` }),
  );

  test.each([
    ['one file', [versions]],
    ['separate files', versions.map((version) => [version])],
  ])('is the five newest distinct pieces, from %s', async (_how, files) => {
    for (const file of files) await team.importFindings(file);
    expect(await team.importFindings(versions)).toMatchObject({ unchanged: 7 });
    await team.importFindings([match(HOST, { timestamp: day(9), response: 'version 4' })]);
    const [finding] = await team.findings('firstSeenAt lastSeenAt evidence { response }');
    expect(pluck(finding.evidence, 'response')).toEqual([4, 7, 6, 5, 3].map((number) => `version ${number}`));
    expect(finding).toMatchObject({
      firstSeenAt: '2026-03-01T09:00:00.000Z',
      lastSeenAt: '2026-03-09T09:00:00.000Z',
    });
  });

  test('holds no credential', async () => {
    const secret = 's3cret-value-0123456789';
    await team.importFindings([
      match(HOST, {
        url: `https://user:${secret}@${HOST}`,
        request: `GET / HTTP/1.1\r\nauthorization: Bearer ${secret}\r\nCookie: id=${secret}\r\nX-API-Key: ${secret}\r\nAccept: */*\r\n\r\n`,
        response: `HTTP/1.1 200 OK\r\nSet-Cookie: id=${secret}; HttpOnly\r\n\r\nYour token is ${secret}`,
        'curl-command': `curl -H 'Authorization: Bearer ${secret}' -H 'Accept: */*' 'https://${HOST}/'`,
      }),
    ]);
    const { data } = await team.get('/v1/scans/results?asset_metadata=true');
    expect(JSON.stringify(data)).not.toContain(secret);
    expect(data[0].event[0]).toMatchObject({
      request: expect.stringContaining('Cookie: ***MASKED***\r\nX-API-Key: ***MASKED***\r\nAccept: */*'),
      response: expect.stringContaining('Set-Cookie: id=***MASKED***; HttpOnly'),
      'curl-command': `curl -H 'Authorization: ***MASKED***' -H 'Accept: */*' 'https://${HOST}/'`,
    });
  });
});

test('a time in the future, or none, counts as now, and importing it again is no news', async () => {
  const records = [
    match('a.example.com', { timestamp: '2999-01-01T00:00:00Z' }),
    match('b.example.com', { timestamp: undefined }),
  ];
  const before = new Date().toISOString();
  await team.importFindings(records);
  const after = new Date().toISOString();
  expect(
    (await team.findings('firstSeenAt')).map(
      ({ firstSeenAt }) => firstSeenAt >= before && firstSeenAt <= after,
    ),
  ).toEqual([true, true]);
  expect(await team.importFindings(records)).toMatchObject({ unchanged: 2 });
});

test('a bad record is rejected by its line, and the rest goes in', async () => {
  const long = randomBytes(20_000).toString('hex');
  const receipt = await team.importFindings([
    'Scan of the first of March',
    match('a.example.com', {
      path: `/${long}`,
      'template-id': 'nul\0',
      info: { name: `\ud800${long}`, metadata: { 'k\0': '\udc00' } },
    }),
    '',
    { 'template-id': 'git-config' },
    match('b.example.com', { timestamp: '01/03/2026' }),
    match('c.example.com', { 'template-id': long, 'matcher-name': long }),
    '{"template-id": "git-config", "host": "d.exa',
  ]);
  expect(receipt).toMatchObject({ read: 6, created: 2, rejected_count: 4 });
  expect(receipt.rejected).toEqual([
    { line: 1, reason: 'not a JSON object' },
    { line: 4, reason: 'no field names a target' },
    { line: 5, reason: expect.stringContaining('year first') },
    { line: 7, reason: expect.stringContaining('cut off') },
  ]);
  const stored = await team.graphql(
    `{ importReceipt(id: "${receipt.receipt_id}") { status rejected { line reason } scan { id } } }`,
  );
  expect(stored).toEqual({ status: 'FINISHED', rejected: receipt.rejected, scan: { id: receipt.id } });
});

test.each([
  ['httpx output', toLines([probe(HOST)])],
  ['a table', 'host,port\napp.example.com,443\n'],

  ['XML', '<?xml version="1.0"?><nmaprun/>'],
])('%s is refused, saying what was expected, and leaves no scan', async (_what, content) => {
  const { status, body } = await team.request('POST', '/v1/scans/import', content);
  expect([status, body.message]).toEqual([400, expect.stringMatching(/^Expected nuclei results in UTF-8/)]);
  expect([await team.count('scans'), await team.count('importReceipts')]).toEqual([0, 0]);
});

test('gzip that breaks off keeps what was read, under a failed receipt', async () => {
  const whole = gzipSync(
    toLines(hosts(1500).map((host) => match(host, { response: randomBytes(100).toString('hex') }))),
  );
  const { status, body } = await team.request('POST', '/v1/scans/import', whole.subarray(0, -2000));
  expect([status, body.message]).toEqual([
    400,
    expect.stringMatching(/gzip data is cut off.*Receipt \w+ covers/),
  ]);
  const [receipt] = (
    await team.graphql('{ importReceipts { nodes { status created scan { status failureReason } } } }')
  ).nodes;
  expect(receipt).toMatchObject({
    status: 'FAILED',
    created: await team.count('findings'),
    scan: { status: 'FAILED' },
  });
  expect(receipt.created).toBeGreaterThan(1000);
  expect(await team.importFindings(whole)).toMatchObject({ read: 1500, unchanged: receipt.created });
});

test('a record over the size limit is rejected alone', async () => {
  const huge = match('b.example.com', { response: 'x'.repeat(33 * 1024 * 1024) });
  const receipt = await team.importFindings(
    gzipSync(toLines([match('a.example.com'), huge, match('c.example.com')])),
  );
  expect(receipt).toMatchObject({
    created: 2,
    rejected: [{ line: 2, reason: 'the record is over the limit of 32 MB' }],
  });
});

test('overlapping imports at once neither deadlock nor duplicate', async () => {
  const all = hosts(2400);
  const receipts = await Promise.all([
    team.importFindings(all.slice(0, 2100).map((host) => match(host))),
    team.importFindings(
      all
        .slice(300)
        .toReversed()
        .map((host) => match(host)),
    ),
    team.importAssets(all.toReversed().map((host) => probe(host))),
  ]);
  expect(receipts[0].created + receipts[1].created).toBe(2400);
  expect(receipts.reduce((sum, receipt) => sum + receipt.new_assets, 0)).toBe(2400);
  expect([await team.count('findings'), await team.count('assets')]).toEqual([2400, 2400]);
});

describe('an upload that is still open', () => {
  test('shows its records as they come', async () => {
    const upload = openUpload();
    const receipt = team.importFindings(upload.body);
    upload.write(toLines([match('a.example.com')]));
    await expect
      .poll(() => team.graphql('{ scans { nodes { status summary { findingCount } } } }'))
      .toEqual({ nodes: [{ status: 'RUNNING', summary: { findingCount: 1 } }] });
    upload.write(toLines([match('b.example.com')]));
    await upload.end();
    expect(await receipt).toMatchObject({ created: 2 });
  });

  test('is marked failed when its client goes away', async () => {
    const upload = openUpload();
    const abort = new AbortController();
    const sending = fetch(`${team.url}/v1/scans/import`, {
      method: 'POST',
      headers: team.headers,
      body: upload.body,
      duplex: 'half',
      signal: abort.signal,
    });
    upload.write(toLines([match('a.example.com')]));
    await expect.poll(() => team.count('findings')).toBe(1);
    abort.abort();
    await sending.catch(() => {});
    await expect
      .poll(() => team.graphql('{ scans { nodes { status failureReason } } }'))
      .toEqual({
        nodes: [{ status: 'FAILED', failureReason: 'The connection closed before the upload was complete.' }],
      });
  });

  test('stops with a clear error when its scan is deleted', async () => {
    const upload = openUpload();
    const reply = team.request('POST', '/v1/scans/import', upload.body);
    upload.write(toLines([match('a.example.com')]));
    await expect.poll(() => team.count('scans')).toBe(1);
    await team.rest('DELETE', `/v1/scans/${(await team.get('/v1/scans')).data[0].scan_id}`);
    await upload.end();
    expect(await reply).toMatchObject({
      status: 404,
      body: { message: expect.stringContaining('deleted during the import') },
    });
  });
});

test('the GraphQL mutation imports too', async () => {
  const mutation =
    'mutation ($content: ImportContent!) { findingsImport(content: $content, name: "By GraphQL") { receipt { message scan { name findings { totalCount } } } userErrors { code field } } }';
  expect(await team.graphql(mutation, { content: JSON.stringify([match(HOST)]) })).toEqual({
    receipt: {
      message: 'Read 1 record: 1 created.',
      scan: { name: 'By GraphQL', findings: { totalCount: 1 } },
    },
    userErrors: [],
  });
  expect(await team.graphql(mutation, { content: 'hello' })).toEqual({
    receipt: null,
    userErrors: [{ code: 'INVALID_INPUT', field: 'content' }],
  });
});
