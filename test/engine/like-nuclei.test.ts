// Where the engine sends or reads otherwise than nuclei, an unchanged server misses.
import { X509Certificate } from 'node:crypto';
import { createServer } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { assessTemplate } from '../../src/engine/assess.js';
import { certificate } from './support/certificates.js';
import { check, dsl, get, http, regex, verdictOf, word, yaml } from './support/checks.js';
import { listen, site, wire } from './support/servers.js';

const rawGet = (path, options = {}) => ({
  raw: [`GET ${path} HTTP/1.1\n`],
  matchers: [word('secret')],
  ...options,
});
const redirect = (location, headers = {}) => ({ status: 302, headers: { location, ...headers } });
const json = (query) => ({ type: 'json', json: [query] });
const extractedBy = async (template, target) => (await check(template, target)).hits[0]?.extractedResults;

test.each([
  ['', get(String.raw`/"<>\{|}`), '/%22%3C%3E%5C%7B%7C%7D'],
  ['', rawGet('/a|b?c=<d>'), '/a%7Cb?c=<d>'],
  ['', get('/100%/%41'), '/100%25/%2541'],
  ['', get("/%2e%2e/it's[1]"), "/%2e%2e/it's[1]"],
  ['', get("/%2e%2e/it's|"), '/../it%27s%7C'],
  ['', rawGet('/a|%', { unsafe: true }), '/a|%'],
  ['/blog', rawGet('/?q'), '/blog/?q'],
  ['', get('/?a=&b=1&a=2&c=x y&d=e='), '/?a&a=2&b=1&c=x+y&d=e='],
])('under %j, request %# goes to the path that nuclei asks for', async (base, block, expected) => {
  const server = await wire('HTTP/1.1 200 OK\r\n\r\n');
  await check(http(block), server.url + base);
  expect(server.received[0].split(' ')[1]).toBe(expected);
});

test("a query is spelled as the finding's scanner spelled it", async () => {
  const { url } = await site({ '/x?a=&b=1': 'secret' });
  const finding = { evidenceRequest: 'GET /x?a=&b=1 HTTP/1.1\r\n\r\n' };
  expect(await verdictOf(http(get('/x?a=&b=1')), url, { finding })).toBe('STILL_PRESENT');
});

test('host is the whole input', async () => {
  const target = `${(await site({})).url}/blog?a=1`;
  expect(await extractedBy(http(get('/x', { matchers: [], extractors: [dsl('host')] })), target)).toEqual([
    target,
  ]);
});

describe('followed redirects', () => {
  test('duration spans the chain', async () => {
    const slow = () => new Promise((resolve) => setTimeout(resolve, 120, redirect('/end')));
    const { url } = await site((request) => (request.url === '/end' ? 'done' : slow()));
    const template = http(
      get('/', { redirects: true, matchers: [dsl('duration >= 0.1 && body == "done"')] }),
    );
    expect(await verdictOf(template, url)).toBe('STILL_PRESENT');
  });

  test('later requests see the first hop', async () => {
    const { url } = await site({ '/a': redirect('/end'), '/end': 'done', '/b': 'next' });
    const matchers = [dsl('status_code_1 == 302 && body_2 == "next"')];
    expect(await verdictOf(http(get(['/a', '/b'], { redirects: true, matchers })), url)).toBe(
      'STILL_PRESENT',
    );
  });

  test('a cookie that a redirect replaced is sent once', async () => {
    const server = await site({ '/a': redirect('/b', { 'set-cookie': 'sid=new' }) });
    await check(http(get('/a', { redirects: true, headers: { Cookie: 'sid=old; lang=en' } })), server.url);
    expect(server.requests[1].headers.cookie).toBe('lang=en; sid=new');
  });
});

describe('extractors', () => {
  const extracting = (extractor) => http(get('/', { matchers: [], extractors: [extractor] }));

  test('kval names are lower-cased', async () => {
    const { url } = await site(() => ({ headers: { 'x-build': 'A7' } }));
    expect(await extractedBy(extracting({ type: 'kval', kval: ['X_Build'] }), url)).toEqual(['A7']);
  });

  test('an empty one closes nothing while its matchers hit at its place', async () => {
    const extractors = [regex('key-\\d', { name: 'key' }), regex('pin-\\d', { name: 'pin' })];
    const template = http(get(['/a', '/b'], { extractors }));
    const { url } = await site({ '/a': 'secret pin-1' });
    const at = (path) =>
      verdictOf(template, url, { finding: { extractorName: 'key', matchedAt: url + path } });
    expect([await at('/a'), await at('/b')]).toEqual(['INCONCLUSIVE', 'NOT_REPRODUCED']);
  });

  test('matchers get all the values', async () => {
    const extractors = [regex('v\\d', { name: 'found' })];
    const matchers = [dsl('contains(found, "v2")'), word('v2', { part: 'found' })];
    const template = http(get('/', { extractors, matchers, 'matchers-condition': 'and' }));
    expect(await verdictOf(template, (await site(() => 'v1 v2')).url)).toBe('STILL_PRESENT');
  });

  test('a miss is doubted where a later request used one of several', async () => {
    const extractors = [regex('t\\d', { name: 'token', internal: true })];
    const using = (path) => ({
      variables: { copy: '{{token}}' },
      ...http(get(['/form', path], { extractors })),
    });
    const { url } = await site({ '/form': 't1 t2', '/t2': 'secret' });
    expect(await check(using('/{{copy}}'), url)).toMatchObject({
      verdict: 'INCONCLUSIVE',
      reason: expect.stringContaining('several values'),
    });
    expect(await verdictOf(using('/{{rand_int()}}'), url)).toBe('NOT_REPRODUCED');
  });

  test('JSON objects have sorted keys', async () => {
    const { url } = await site(() => '{"o":{"b":[{"z":1,"10":"<","9":null}],"a":true}}');
    expect(await extractedBy(extracting(json('.o')), url)).toEqual([
      String.raw`{"a":true,"b":[{"10":"\u003c","9":null,"z":1}]}`,
    ]);
  });
});

test("a response's field wins over a payload of the same name", async () => {
  const server = await site({ '/sent': 'secret' });
  expect(await verdictOf(http(get('/{{body}}', { payloads: { body: ['sent'] } })), server.url)).toBe(
    'STILL_PRESENT',
  );
});

test.each(['cp1251', 'CP-1251', 'x-cp1251'])('the charset %s is decoded', async (charset) => {
  const { url } = await site(() => ({
    headers: { 'content-type': `text/html; charset=${charset}` },
    body: Buffer.from('e4e0', 'hex'),
  }));
  expect(await verdictOf(http(get('/', { matchers: [word('да')] })), url)).toBe('STILL_PRESENT');
});

describe('certificates', () => {
  const ssl = (...extractors) => ({ ssl: [{ address: '{{Host}}:{{Port}}', extractors }] });
  const serving = async (options) =>
    (await listen(createServer(options, (socket) => socket.on('error', () => {})))).address;

  test('emailAddress is repeated at the end of a name', async () => {
    const address = await serving(certificate({ issuer: 'CA', email: 'a@example.test' }));
    expect(await extractedBy(ssl(dsl(['subject_dn', 'issuer_dn'])), address)).toEqual(
      ['app.example.test', 'CA'].map(
        (name) => `emailAddress=a@example.test, CN=${name}, O=Example Org, emailAddress=a@example.test`,
      ),
    );
  });

  test('one without a DNS name is self-signed', async () => {
    const address = await serving(certificate({ issuer: 'CA', hasDnsNames: false }));
    expect(await extractedBy(ssl(dsl('self_signed')), address)).toEqual(['true']);
  });

  test('its hashes can be extracted, and a field that Glacis lacks is unsupported', async () => {
    const options = certificate();
    expect(await extractedBy(ssl(json('.fingerprint_hash.sha256')), await serving(options))).toEqual([
      new X509Certificate(options.cert).fingerprint256.replaceAll(':', '').toLowerCase(),
    ]);
    expect(assessTemplate(yaml(ssl(json('.chain[]'))))).toMatchObject({
      id: 'sample',
      problem: { kind: 'unsupported', reason: expect.stringContaining('chain') },
    });
  });
});
