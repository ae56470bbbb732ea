import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  check,
  dsl,
  get,
  http,
  PRESENT_FIXED_DEAD,
  regex,
  SECRET_FILE,
  status,
  threeVerdicts,
  verdictOf,
  word,
} from './support/checks.js';
import { site, wire } from './support/servers.js';

const redirect = (location, code = 302, headers = {}) => ({
  status: code,
  headers: { location, ...headers },
  body: 'moved',
});
/** A frame with one uncompressed block. */
const zstd = (text) =>
  Buffer.concat([
    Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, (text.length << 3) | 1, 0, 0),
    Buffer.from(text),
  ]);

describe('bodies', () => {
  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['br', brotliCompressSync],
    ['zstd', zstd],
    ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
  ])('%s is decoded', async (encoding, compress) => {
    const serving = (text) => () => ({ headers: { 'content-encoding': encoding }, body: compress(text) });
    const template = http(get('/', { matchers: [dsl('body == "secret" && content_length == 6')] }));
    expect(await threeVerdicts(template, serving('secret'), serving('gone'))).toEqual(PRESENT_FIXED_DEAD);
  });

  test.each([
    ['gbk', 'd6d0cec4', word('中文')],
    ['windows-1251', 'e4e0', word('да')],
    ['utf-8', 'c3a9', word('É', { 'case-insensitive': true })],
    ['iso-8859-1', 'e9ff00', dsl('len(body) == 3 && hex_encode(body) == "e9ff00"')],
    ['none', 'ff00fe', { type: 'binary', binary: ['00FE'] }],
    ['none', 'ff00fe', word('ff00', { encoding: 'hex' })],
    ['none', 'ff00fe', { type: 'size', size: [3] }],
    ['none', 'ffc3a9', regex('^.é$')],
  ])('charset %s, bytes %s', async (charset, hex, matcher) => {
    const exposed = () => ({
      headers: { 'content-type': `text/html; charset=${charset}` },
      body: Buffer.from(hex, 'hex'),
    });
    expect(await threeVerdicts(http(get('/', { matchers: [matcher] })), exposed)).toEqual(PRESENT_FIXED_DEAD);
  });

  test.each([
    ['a short body', 'Content-Length: 99\r\n\r\nTEXT'],
    ['missing chunks', 'Transfer-Encoding: chunked\r\n\r\n6\r\nTEXT\r\n'],
    ['a bad chunk size', 'Transfer-Encoding: chunked\r\n\r\n6\r\nTEXT\r\nzz\r\n\r\n'],
    ['a negative chunk size', 'Transfer-Encoding: chunked\r\n\r\n6\r\nTEXT\r\n-4\r\nab\r\n'],
    ['false gzip', 'Content-Encoding: gzip\r\n\r\nTEXT'],
    ['an unknown encoding', 'Content-Encoding: compress\r\n\r\nTEXT'],
  ])('%s is matched as it stands, but a miss is inconclusive', async (_fault, rest) => {
    const verdictFor = async (text) =>
      verdictOf(SECRET_FILE, (await wire(`HTTP/1.1 200 OK\r\n${rest.replace('TEXT', text)}`)).url);
    expect([await verdictFor('secret'), await verdictFor('public')]).toEqual([
      'STILL_PRESENT',
      'INCONCLUSIVE',
    ]);
  });

  test.each([
    ['HTTP/1.0 200 OK\n\nuntil the end', 'NOT_REPRODUCED'],
    ['HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nsecret', 'STILL_PRESENT'],
    ['HTTP/1.1 200 OK\r\nA: b\r\n  \r\n\r\nsecret', 'STILL_PRESENT'],
    ['HTTP/1.1 100 Continue\r\n\r\n', 'INCONCLUSIVE'],
    ['HTTP/1.1 200 OK\r\nContent-Length: -4\r\n\r\nsome', 'INCONCLUSIVE'],
    ['HTTP/1.1 200 OK\r\nServer: cut', 'INCONCLUSIVE'],
    ['SSH-2.0-Example\r\n', 'INCONCLUSIVE'],
  ])('%j', async (reply, verdict) => {
    expect(await verdictOf(SECRET_FILE, (await wire(reply)).url)).toBe(verdict);
  });

  test('a body over 10 MB, plain or compressed, and a cut gzip stream are inconclusive', async () => {
    const large = Buffer.concat([Buffer.alloc(10 * 1024 * 1024, 'a'), Buffer.from('secret')]);
    const gzipped = (body) => ({ headers: { 'content-encoding': 'gzip' }, body });
    const reasons = [];
    for (const reply of [large, gzipped(gzipSync(large)), gzipped(gzipSync('public').subarray(0, -6))]) {
      reasons.push((await check(SECRET_FILE, (await site(() => reply)).url)).reason);
    }
    expect(reasons).toEqual(['10 MB', '10 MB', 'decompressed'].map((text) => expect.stringContaining(text)));
  });

  test('a body cut at max-size is inconclusive, unless the status alone rules it out', async () => {
    const template = http(
      get('/file', { 'max-size': 6, 'matchers-condition': 'and', matchers: [word('secret'), status(200)] }),
    );
    expect(await threeVerdicts(template, { '/file': 'secret and more' })).toEqual(PRESENT_FIXED_DEAD);
    expect(await verdictOf(template, (await site({ '/file': 'a late secret' })).url)).toBe('INCONCLUSIVE');
  });
});

describe('parts and variables', () => {
  const REPLY =
    'HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\nx-twice: a\r\nX-TWICE: b\r\nset-cookie: SID=s1; Path=/\r\nbody: no\r\ncontent-length: 4\r\n\r\ntext';

  test.each([
    [word('Content-Type: text/plain', { part: 'header' }), true],
    [word('HTTP/1.1 200 OK', { part: 'all_headers' }), true],
    [word('\r\n\r\ntext', { part: 'response' }), true],
    [word('textHTTP/1.1', { part: 'all' }), true],
    [word('text/plain', { part: 'content_type' }), true],
    [dsl('x_twice == "a b" && sid == "s1" && body == "text"'), true],
    [dsl('status_code == 200 && content_length == 4 && duration >= 0'), true],
    [word('Content-Type'), false],
    [word('text', { part: 'raw' }), false],
    [word(['text', 'absent']), true],
    [word(['text', 'absent'], { condition: 'and' }), false],
    [word(['text', 'absent'], { condition: 'and', negative: true }), true],
    [word('absent', { part: 'x_missing', negative: true }), false],
    [regex('TEXT', { 'case-insensitive': true }), false],
    [{ ...status(404, 200), condition: 'and' }, true],
    [dsl('x_missing == 1'), false],
    [dsl('x_missing == 1', { negative: true }), true],
    [dsl(['"text"', 'true'], { condition: 'and' }), true],
    [dsl('"text"'), false],
  ])('%j gives %s', async (matcher, hits) => {
    const verdict = await verdictOf(http(get('/', { matchers: [matcher] })), (await wire(REPLY)).url);
    expect(verdict).toBe(hits ? 'STILL_PRESENT' : 'NOT_REPRODUCED');
  });

  test('a HEAD response has no body and its declared length', async () => {
    const { url } = await wire((socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n'));
    expect(
      await verdictOf(http(get('/', { method: 'HEAD', matchers: [dsl('content_length == 50')] })), url),
    ).toBe('STILL_PRESENT');
  });
});

describe('redirects', () => {
  const moved = { '/file': redirect('/new'), '/new': 'secret' };

  test('are off by default', async () => {
    expect(await verdictOf(SECRET_FILE, (await site(moved)).url)).toBe('NOT_REPRODUCED');
  });

  test.each(['redirects', 'host-redirects'])('%s follows them', async (option) => {
    expect(
      await threeVerdicts(http(get('/file', { [option]: true })), moved, { '/file': redirect('/new') }),
    ).toEqual(PRESENT_FIXED_DEAD);
  });

  test('only `redirects` leaves the host, and then without credentials', async () => {
    const other = await site({ '/': 'secret' });
    const { url } = await site(() => redirect(`http://other.example.test:${other.port}`));
    const headers = { Authorization: 'Basic YTpi', 'X-Kept': 'yes' };
    expect(await verdictOf(http(get('/', { 'host-redirects': true })), url)).toBe('NOT_REPRODUCED');
    expect(await verdictOf(http(get('/', { redirects: true, headers })), url)).toBe('STILL_PRESENT');
    expect(other.requests).toMatchObject([
      { headers: { host: `other.example.test:${other.port}`, 'x-kept': 'yes' } },
    ]);
    expect(other.requests[0].headers.authorization).toBeUndefined();
  });

  test.each([
    [undefined, 11],
    [2, 3],
  ])('with max-redirects %s the last 3xx is the response', async (most, count) => {
    const { url } = await site(() => redirect('/again'));
    const template = http(get('/', { redirects: true, 'max-redirects': most, matchers: [word('moved')] }));
    expect(await check(template, url)).toMatchObject({ verdict: 'STILL_PRESENT', requestCount: count });
  });

  test('every hop is matched, the last first and the earlier ones without a body', async () => {
    const { url } = await site(moved);
    const hitsOf = async (matcher) =>
      (await check(http(get('/file', { redirects: true, matchers: [matcher] })), url)).hits.map(
        (hit) => hit.matchedAt,
      );
    expect(await hitsOf(status(200, 302))).toEqual([`${url}/new`, `${url}/file`]);
    expect(await hitsOf(word('moved'))).toEqual([]);
  });

  test('307 keeps the method and body, and 302 drops them', async () => {
    const server = await site({ '/a': redirect('/b', 307), '/b': redirect('/c') });
    await check(http(get('/a', { method: 'POST', body: 'x', redirects: true })), server.url);
    expect(server.requests.map(({ method, body }) => method + body)).toEqual(['POSTx', 'POSTx', 'GET']);
  });

  test('count toward the limit of 200 requests', async () => {
    const { url } = await site(() => redirect('/again'));
    const result = await check(http(get('/', { redirects: true, 'max-redirects': 500 })), url, {
      limits: { requestsPerSecondPerHost: 1000 },
    });
    expect(result).toMatchObject({
      verdict: 'INCONCLUSIVE',
      requestCount: 200,
      reason: expect.stringContaining('200 requests'),
    });
  });
});

describe('cookies', () => {
  const withLogin = ({ url, headers }) =>
    url === '/login'
      ? { headers: { 'set-cookie': 'sid=1' } }
      : headers.cookie === 'sid=1'
        ? 'secret'
        : 'public';

  test('are kept across blocks', async () => {
    expect(await threeVerdicts(http(get('/login'), get('/file')), withLogin)).toEqual(PRESENT_FIXED_DEAD);
  });

  test.each([
    get('/file', { 'disable-cookie': true }),
    { raw: ['GET /file HTTP/1.1\nHost: a\n\n'], unsafe: true, matchers: [word('secret')] },
  ])('are not sent by %j', async (block) => {
    expect(await verdictOf(http(get('/login'), block), (await site(withLogin)).url)).toBe('NOT_REPRODUCED');
  });
});
