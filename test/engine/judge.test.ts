import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemNetwork } from '../../src/engine/egress.js';
import { takeBaseline } from '../../src/engine/judge/baseline.js';
import { isSameButFor } from '../../src/engine/judge/place.js';
import { scanHeadersOf } from '../../src/engine/judge/stored-exchange.js';
import { holds } from '../support/properties.js';
import { exposedShop, FALSE_FIXES, page, REAL_FIXES, shop, startScenario } from '../support/scenarios.js';
import { certificate } from './support/certificates.js';
import {
  check,
  dsl,
  egressWith,
  failedControl,
  fakeNetwork,
  get,
  http,
  regex,
  retestOf,
  scopeOf,
  SECRET_FILE,
  status,
  verdictOf,
  word,
} from './support/checks.js';
import { deadServer, site, socksProxy, tcpServer, wire } from './support/servers.js';

const outcomes = ({ controls }) => controls.map(({ outcome }) => outcome).join(' ');
const failure = (code) => Object.assign(new Error(code), { code });

/** With a baseline from a retest before the change and, unless the scenario needs one, without. */
const variantsOf = (scenarios) =>
  scenarios.flatMap((scenario) =>
    [true, ...(scenario.needsBaseline ? [] : [false])].map((hasBaseline) => ({ ...scenario, hasBaseline })),
  );

async function retestAfterChange(scenario, options = {}) {
  const { result, library, change } = await startScenario(scenario);
  const { baseline } = scenario.hasBaseline ? await retestOf(result, { library }) : {};
  change();
  return retestOf(result, { library, baseline, ...options });
}

test.each(variantsOf(FALSE_FIXES))('no fix: $name (baseline: $hasBaseline)', async (scenario) => {
  const result = await retestAfterChange(scenario);
  expect([result.verdict, failedControl(result)], result.reason).toEqual([
    scenario.control ? 'INCONCLUSIVE' : 'STILL_PRESENT',
    scenario.control,
  ]);
});

test.each(variantsOf(REAL_FIXES))('a fix: $name (baseline: $hasBaseline)', async (scenario) => {
  const result = await retestAfterChange(scenario, { isAutomatic: scenario.hasBaseline });
  expect([result.verdict, outcomes(result)], result.reason).toEqual([
    'NOT_REPRODUCED',
    'HELD HELD HELD HELD',
  ]);
  expect(result.otherHits.map(({ matchedAt }) => new URL(matchedAt).pathname)).toEqual(
    scenario.otherPaths ?? [],
  );
});

describe('the baseline', () => {
  const found = ({ url }, path = '/file', more = {}) => ({ finding: { matchedAt: url + path, ...more } });

  test('is needed by an automatic retest of a site that answers every path alike', async () => {
    const server = await site(() => page('Shop'));
    const automatic = (baseline) =>
      verdictOf(SECRET_FILE, server.url, { ...found(server, '/file', { baseline }), isAutomatic: true });
    expect([await automatic(undefined), await automatic({ status: 200, title: ' SHOP' })]).toEqual([
      'INCONCLUSIVE',
      'NOT_REPRODUCED',
    ]);
  });

  test('costs a retest that matches one request', async () => {
    const server = await site({ '/file': 'secret', '/': page('A &amp; B', 200, { server: 'nginx' }) });
    const { baseline } = await check(SECRET_FILE, server.url, found(server));
    expect(baseline).toMatchObject({ status: 200, title: 'A & B', server: 'nginx' });
    expect(server.urls()).toEqual(['/file', '/']);
  });

  test('can be taken by itself, with a made-up path, but not of a page that is in the way', async () => {
    const baselineOf = async ({ url }) => takeBaseline(`${url}/app`, egressWith());
    expect(await baselineOf(await site(shop()))).toMatchObject({
      status: 200,
      title: 'Shop',
      madeUpPath: { status: 404, title: 'Not found' },
    });
    for (const server of [
      await site(() => page('Just a moment...')),
      await site(() => ({ status: 502 })),
      await deadServer(),
    ])
      expect(await baselineOf(server)).toBeUndefined();
  });
});

describe('the check still works', () => {
  const OK = 'HTTP/1.1 200 OK\r\n';
  const both = (...matchers) => http(get('/file', { 'matchers-condition': 'and', matchers }));
  const versionBelow = (limit) =>
    http(
      get('/file', {
        extractors: [regex('v([0-9.]+)', { name: 'v', group: 1, internal: true })],
        matchers: [dsl(`compare_versions(v, '< ${limit}')`)],
      }),
    );

  test.each([
    ['the same words', SECRET_FILE, `${OK}\r\nsecret`, 'HELD'],
    ['other words', SECRET_FILE, `${OK}\r\npublic`, 'FAILED'],
    ['a version within the range', versionBelow('2.0'), `${OK}\r\nv1.5`, 'HELD'],
    ['a range that has narrowed', versionBelow('1.2'), `${OK}\r\nv1.5`, 'FAILED'],
    ['a cut body', SECRET_FILE, `${OK}Content-Length: 900\r\n\r\nsec`, 'SKIPPED'],
    [
      'a cut body and another status',
      both(word('secret'), status(201)),
      `${OK}Content-Length: 900\r\n\r\nsec`,
      'FAILED',
    ],
    ['a masked body', SECRET_FILE, `${OK}\r\n***MASKED***`, 'SKIPPED'],
    [
      'a masked cookie that is not read',
      SECRET_FILE,
      `${OK}Set-Cookie: a=***MASKED***\r\n\r\npublic`,
      'FAILED',
    ],
    [
      'a masked cookie that is read',
      both(word('a=1', { part: 'header' })),
      `${OK}Set-Cookie: a=***MASKED***\r\n\r\n`,
      'SKIPPED',
    ],
    [
      'bytes that JSON could not hold',
      both({ type: 'binary', binary: ['ff'] }),
      `${OK}\r\n\ufffd`,
      'SKIPPED',
    ],
    [
      'one of several',
      http(get(['/a', '/file'], { matchers: [dsl('body_1 == "a" && body_2 == "b"')] })),
      `${OK}\r\nb`,
      'SKIPPED',
    ],
    ['a random value', both(word('{{randstr}}')), `${OK}\r\nabc`, 'SKIPPED'],
    [
      'a random variable',
      { variables: { n: '{{rand_int()}}' }, ...both(word('{{md5(n)}}')) },
      `${OK}\r\nabc`,
      'SKIPPED',
    ],
    ['a fixed variable', { variables: { n: '1' }, ...both(word('{{md5(n)}}')) }, `${OK}\r\nabc`, 'FAILED'],
    ['time', both(dsl('duration > 5')), `${OK}\r\n`, 'SKIPPED'],
    ['no response', SECRET_FILE, undefined, 'SKIPPED'],
  ])('with %s', async (_case, template, evidenceResponse, outcome) => {
    const { verdict, controls } = await check(template, (await site({})).url, {
      finding: { evidenceResponse },
    });
    expect([controls[0].outcome, verdict]).toEqual([
      outcome,
      outcome === 'FAILED' ? 'INCONCLUSIVE' : 'NOT_REPRODUCED',
    ]);
  });

  test('for tcp too', async () => {
    const template = {
      tcp: [{ host: ['{{Hostname}}'], inputs: [{ data: 'a' }], matchers: [word('secret')] }],
    };
    const { address } = await wire('denied');
    const outcomesWith = async (evidenceResponse) =>
      outcomes(await check(template, address, { finding: { evidenceResponse } }));
    expect([await outcomesWith('a secret'), await outcomesWith('other')]).toEqual([
      'HELD SKIPPED HELD HELD',
      'FAILED SKIPPED SKIPPED SKIPPED',
    ]);
  });

  test("another template's source is not run", async () => {
    const { url } = await site(() => 'secret');
    const result = await check(SECRET_FILE, url, { finding: { templateId: 'other' } });
    expect([result.verdict, failedControl(result), result.requestCount]).toEqual([
      'INCONCLUSIVE',
      'CHECK_WORKS',
      0,
    ]);
    expect(await verdictOf(SECRET_FILE, url, { finding: { templateId: 'SAMPLE' } })).toBe('STILL_PRESENT');
  });

  test.each([
    [{ name: 'sample ' }, 'NOT_REPRODUCED'],
    [{ name: 'Old name', templatePath: String.raw`C:\templates\http\files\sample.yaml` }, 'NOT_REPRODUCED'],
    [{ name: 'Old name', templatePath: '/own/sample.yaml' }, 'INCONCLUSIVE'],
    [{ name: 'Old name', templatePath: 'sample.yaml' }, 'INCONCLUSIVE'],
    [{}, 'NOT_REPRODUCED'],
  ])('a template found by id, for %j', async (finding, verdict) => {
    const options = { finding, library: { path: 'http/files/sample.yaml' } };
    expect(await verdictOf(SECRET_FILE, (await site({})).url, options)).toBe(verdict);
  });

  test('a variable named like a header is doubted without any stored response', async () => {
    const template = http(get('/', { matchers: [dsl('contains(body, "{{x_token}}")')] }));
    expect(await verdictOf(template, (await site({})).url, { finding: {} })).toBe('INCONCLUSIVE');
  });
});

describe('it is the same question', () => {
  const requestFor = (line, rest = '\r\n') => `${line} HTTP/1.1\r\n${rest}`;

  test.each([
    [get('/file?id=1'), requestFor('GET /file?id=2'), 'query'],
    [get('/file', { method: 'POST', body: 'user=admin' }), requestFor('POST /file', '\r\nuser=root'), 'body'],
    [
      get('/file', { headers: { 'X-Tenant': '{{to_lower("A")}}' } }),
      requestFor('GET /file', 'X-Tenant: b\r\n\r\n'),
      'header X-Tenant',
    ],
    [get('/file'), requestFor('GET /file', 'X-Original-URL: /admin\r\n\r\n'), 'overrides'],
    [get('/file?id={{rand_int()}}&b=&c=x y'), requestFor('GET /file?c=x%20y&id=7&b='), undefined],
    [
      get('/file', { method: 'POST', body: 'at={{unix_time()}}&k={{base64(randstr)}}' }),
      requestFor('POST /file', '\r\nat=1&k=YQ=='),
      undefined,
    ],
    [
      get('/file', { method: 'POST', body: 'password=admin' }),
      requestFor('POST /file', '\r\npassword=***'),
      undefined,
    ],
  ])('case %#', async (block, evidenceRequest, difference) => {
    const server = await site({});
    const { reason, controls } = await check(http(block), server.url, {
      finding: { matchedAt: `${server.url}/file`, evidenceRequest },
    });
    expect(controls[1].outcome, reason).toBe(difference ? 'FAILED' : 'HELD');
    expect(reason).toContain(difference ?? 'did not match');
    expect(server.requests.filter(({ headers }) => headers['x-original-url'])).toEqual([]);
  });

  test.each([
    get('/file'),
    { raw: ['GET /file HTTP/1.1\nHost: a\n\n'], unsafe: true, matchers: [word('secret')] },
  ])('a header that only the curl command shows is sent again, case %#', async (block) => {
    const { url } = await site(({ headers }) => (headers['x-name'] === "it's" ? 'secret' : undefined));
    const curlCommand = String.raw`curl -X 'GET' -H 'X-Name: it'\''s' '${url}/file'`;
    expect(await verdictOf(http(block), url, { finding: { curlCommand } })).toBe('STILL_PRESENT');
  });

  test("a header that one of the template's requests writes is left to that request", async () => {
    const server = await site({});
    const template = http(get('/plant', { headers: { 'User-Agent': 'probe' } }), get('/file'));
    const finding = {
      matchedAt: `${server.url}/file`,
      evidenceRequest: requestFor('GET /file', 'User-Agent: Mozilla/4\r\n\r\n'),
    };
    expect(await verdictOf(template, server.url, { finding })).toBe('NOT_REPRODUCED');
    expect(server.requests[0].headers['user-agent']).toBe('probe');
  });

  test('any header comes back out of a curl command', async () => {
    const value = fc.stringMatching(/^[!-~]([ -~]*[!-~])?$/);
    await holds(
      fc.property(value, (text) => {
        const curlCommand = `curl -H 'X-A: ${text.replaceAll("'", String.raw`'\''`)}' --header "X-B: ${text.replaceAll(/["\\$`]/g, '\\$&')}" url`;
        expect(scanHeadersOf({ curlCommand }, false)).toEqual([
          ['X-A', text],
          ['X-B', text],
        ]);
      }),
    );
  });

  test('a text is the same whatever stands for its varying value, and no other is', async () => {
    const text = fc.stringMatching(/^[a-c]{0,6}$/);
    await holds(
      fc.property(text, text, text, (start, value, end) => {
        expect(isSameButFor(['XY'], `${start}XY${end}`, start + value + end)).toBe(true);
        expect(isSameButFor(['XY'], `${start}XY${end}!`, start + value + end)).toBe(false);
      }),
    );
  });
});

describe('its own place', () => {
  const pathsOf = (hits) =>
    hits.map(({ matchedAt }) => new URL(matchedAt).pathname.replace(/\w{27}/, 'RANDOM'));

  test('may have a random part', async () => {
    const { url } = await site((request) => (request.url.endsWith('.php') ? 'secret' : undefined));
    const template = http(get(['/{{randstr}}.php', '/{{randstr}}.jsp']));
    const at = (path) => check(template, url, { finding: { matchedAt: url + path } });
    expect(await at('/earlier.php')).toMatchObject({ verdict: 'STILL_PRESENT', otherHits: [] });
    const { verdict, otherHits } = await at('/earlier.jsp');
    expect([verdict, pathsOf(otherHits)]).toEqual(['NOT_REPRODUCED', ['/RANDOM.php']]);
  });

  test('is where the scan asked, wherever that now redirects', async () => {
    const { url } = await site({
      '/a': { status: 302, headers: { location: '/new' } },
      '/new': 'secret',
      '/b': 'secret',
    });
    const template = http(get(['/a', '/b'], { redirects: true }));
    const finding = { matchedAt: `${url}/old`, evidenceRequest: 'GET /a HTTP/1.1\r\n\r\n' };
    const { hits, otherHits } = await check(template, url, { finding });
    expect([pathsOf(hits), pathsOf(otherHits)]).toEqual([['/new'], ['/b']]);
    // Without the request, nothing shows which of the two made the finding.
    expect(await verdictOf(template, url, { finding: { matchedAt: `${url}/old` } })).toBe('STILL_PRESENT');
  });

  test("is the finding's path, though its latest evidence is of another", async () => {
    const { url } = await site({ '/b': 'secret' });
    expect(
      await verdictOf(http(get(['/a', '/b'])), url, { finding: { path: '/a', matchedAt: `${url}/b` } }),
    ).toBe('NOT_REPRODUCED');
  });

  test('follows a site to https, and can still close there afterwards', async () => {
    let answer = exposedShop;
    const secure = await site((request) => answer(request), certificate());
    const { url } = await site(() => ({ status: 301, headers: { location: secure.url } }));
    const template = http(get('/.env', { matchers: [word('DB_')] }));
    const { hits } = await check(template, url, { finding: { matchedAt: `${url}/.env` } });
    expect(hits).toMatchObject([{ matchedAt: `${secure.url}/.env` }]);
    answer = shop();
    const finding = {
      matchedAt: hits[0].matchedAt,
      evidenceRequest: hits[0].request,
      evidenceResponse: hits[0].response,
    };
    expect(await verdictOf(template, url, { finding })).toBe('NOT_REPRODUCED');
  });
});

describe('addresses', () => {
  const NAME = 'app.example.test';
  const TARGET = `http://${NAME}`;

  /** Each made-up address stands for a loopback site, or refuses. */
  async function retestAt(answers, ip, options = {}) {
    const servers = new Map();
    for (const [address, answer] of Object.entries(answers))
      servers.set(address, answer && (await site(answer)));
    const dialled = [];
    const network = {
      ...fakeNetwork({ [NAME]: Object.keys(answers) }),
      async dial(address, _port, signal) {
        dialled.push(address);
        if (!servers.get(address)) throw failure('ECONNREFUSED');
        return systemNetwork.dial('127.0.0.1', servers.get(address).port, signal);
      },
    };
    const scope = scopeOf(NAME, '10.0.0.0/24', 'fd00::/64');
    const result = await check(SECRET_FILE, TARGET, {
      network,
      scope,
      finding: { matchedAt: `${TARGET}/file`, ip },
      ...options,
    });
    const asked = [...servers.values()].map(
      (server) => server?.urls().filter((url) => url === '/file').length,
    );
    return { ...result, asked, dialled };
  }
  const [FIXED, EXPOSED] = [shop(), shop({ '/file': 'secret' })];

  test.each([
    [
      'its own is asked first',
      { '10.0.0.1': FIXED, '10.0.0.2': EXPOSED },
      '10.0.0.2',
      'STILL_PRESENT',
      [0, 1],
    ],
    ['another still has it', { '10.0.0.1': FIXED, '10.0.0.2': EXPOSED }, '10.0.0.1', 'STILL_PRESENT', [1, 1]],
    ['both are fixed', { '10.0.0.1': FIXED, '10.0.0.2': FIXED }, '10.0.0.1', 'NOT_REPRODUCED', [2, 1]],
    [
      'its own is down',
      { '10.0.0.1': FIXED, '10.0.0.2': undefined },
      '10.0.0.2',
      'SAME_QUESTION',
      [1, undefined],
    ],
    [
      'its own is out of scope',
      { '10.0.0.1': FIXED, '10.0.9.9': EXPOSED },
      '10.0.9.9',
      'SAME_QUESTION',
      [1, 0],
    ],
    ['another is down', { '10.0.0.1': FIXED, '10.0.0.2': undefined }, '10.0.0.1', 'REPEATS', [2, undefined]],
    [
      'IPv6 is not carried',
      { '10.0.0.1': FIXED, 'fd00::1': undefined },
      '10.0.0.1',
      'NOT_REPRODUCED',
      [3, undefined],
    ],
    ['the name has lost it', { '10.0.0.1': FIXED }, '10.0.0.7', 'NOT_REPRODUCED', [3]],
    ['the name has another answer outside', { '10.0.0.1': FIXED }, '11.0.0.7', 'SAME_QUESTION', [1]],
  ])('%s', async (_case, answers, ip, expected, asked) => {
    const result = await retestAt(answers, ip);
    expect([failedControl(result) ?? result.verdict, result.asked]).toEqual([expected, asked]);
  });

  test('up to eight are asked, once each', async () => {
    const answers = Object.fromEntries(
      Array.from({ length: 9 }, (_none, index) => [`10.0.0.${index + 1}`, FIXED]),
    );
    expect((await retestAt(answers, '10.0.0.9')).asked).toEqual([1, 1, 1, 1, 1, 1, 1, 0, 1]);
  });

  test('a miss that would close nothing is not repeated, nor is an intrusive one', async () => {
    expect((await retestAt({ '10.0.0.1': FIXED }, undefined, { wouldClose: false })).asked).toEqual([1]);
    const server = await site(FIXED);
    const result = await check({ ...SECRET_FILE, info: { tags: 'intrusive' } }, server.url, {
      finding: {},
      allowIntrusive: true,
    });
    expect([result.verdict, server.urls()]).toEqual(['NOT_REPRODUCED', ['/file', '/']]);
  });

  test("a refusal at another network's address is no absence", async () => {
    expect((await retestAt({ '10.0.0.1': undefined }, '10.0.0.1')).absence).toBe('PORT_REFUSED');
    expect((await retestAt({ '10.0.0.1': undefined }, '11.0.0.7')).absence).toBeUndefined();
    expect((await retestAt({ '10.0.0.1': undefined, '10.0.9.9': FIXED }, undefined)).absence).toBeUndefined();
  });
});

describe('a target that is not there', () => {
  const TARGET = 'http://app.example.test';
  const MANY_PATHS = http(get(Array.from({ length: 20 }, (_none, index) => `/${index}`)));
  const failing = (step, code) => ({
    ...fakeNetwork({ 'app.example.test': '127.0.0.1' }),
    [step]: () => Promise.reject(failure(code)),
  });

  test.each([
    ['dial', 'ECONNREFUSED', 'PORT_REFUSED'],
    ['dial', 'EHOSTUNREACH', undefined],
    ['dial', 'ETIMEDOUT', undefined],
    ['resolve', 'ENOTFOUND', 'NO_SUCH_NAME'],
    ['resolve', 'EAI_AGAIN', undefined],
  ])('%s fails with %s', async (step, code, absence) => {
    const result = await check(MANY_PATHS, TARGET, {
      network: failing(step, code),
      finding: { matchedAt: `${TARGET}/3` },
    });
    expect(result).toMatchObject({ verdict: 'INCONCLUSIVE', absence, wasReached: false, requestCount: 1 });
  });

  test("is not absent if the port that refuses is not the finding's, or a tunnel's", async () => {
    const finding = { matchedAt: 'https://app.example.test/file' };
    expect(
      (await check(SECRET_FILE, TARGET, { network: failing('dial', 'ECONNREFUSED'), finding })).absence,
    ).toBeUndefined();
    const proxy = { url: 'socks5://app.example.test:1080', isTunnel: true };
    for (const network of [failing('dial', 'ECONNREFUSED'), failing('resolve', 'ENOTFOUND')])
      expect((await check(SECRET_FILE, TARGET, { network, proxy })).absence).toBeUndefined();
  });

  test.each([
    [5, 'PORT_REFUSED'],
    [1, undefined],
    [4, undefined],
  ])('through a tunnel, reply %i gives %s', async (reply, absence) => {
    const { address } = await tcpServer((socket) =>
      socket.once('data', () =>
        socket
          .once('data', () => socket.end(Buffer.of(5, reply, 0, 1, 0, 0, 0, 0, 0, 0)))
          .write(Buffer.of(5, 0)),
      ),
    );
    expect(await check(SECRET_FILE, TARGET, { proxy: { url: address, isTunnel: true } })).toMatchObject({
      absence,
      wasReached: false,
    });
  });

  test('a fix is proven through a tunnel', async () => {
    const [{ url }, proxy] = [await site(shop()), await socksProxy()];
    const result = await check(SECRET_FILE, url, {
      proxy: { url: proxy.address, isTunnel: true },
      finding: { matchedAt: `${url}/file` },
    });
    expect([result.verdict, result.wasReached, proxy.asked.length]).toEqual(['NOT_REPRODUCED', true, 4]);
  });

  test('a host that drops every packet is dialled once', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    let dialCount = 0;
    const dial = () => {
      dialCount += 1;
      setImmediate(() => vi.advanceTimersByTime(10_000));
      return new Promise(() => {});
    };
    const result = await check(MANY_PATHS, TARGET, { network: { ...failing('dial', ''), dial } });
    expect(result).toMatchObject({ reason: expect.stringContaining('timed out'), absence: undefined });
    expect(dialCount).toBe(1);
  });

  test('a port that never answers is asked once', async () => {
    const { url } = await wire(() => {});
    const raw = Array.from({ length: 5 }, (_none, index) => `@timeout: 50ms\nGET /${index} HTTP/1.1\n`);
    expect(await check(http({ raw, matchers: [word('secret')] }), url)).toMatchObject({
      requestCount: 1,
      wasReached: true,
      absence: undefined,
    });
  });
});
