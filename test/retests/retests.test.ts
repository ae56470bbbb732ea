import { beforeEach, describe, expect, inject, test } from 'vitest';
import { dsl, get, http, yaml } from '../engine/support/checks.js';
import { deadServer, heldSite, site as customSite, socksProxy } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import {
  allowLoopback,
  base64,
  PRACTICE_TEMPLATE,
  practiceMatch,
  practiceSite,
} from '../support/practice.js';
import { pluck } from '../support/records.js';
import { TRANSPORTS } from '../support/subscriptions.js';
import { uploadTemplates } from '../support/templates.js';

let team, site, id;

async function importFinding(url, fields = {}, client = team) {
  const { id: scanId } = await client.importFindings([practiceMatch(url, fields)]);
  return (await client.findings('id', { scanId }))[0].id;
}

beforeEach(async () => {
  [team, site] = [await newTeam(), await practiceSite()];
  await allowLoopback(team);
  id = await importFinding(site.url);
});

const retest = (findingId = id, body = {}) => team.request('POST', `/v1/scans/${findingId}/retest`, body);
const adHoc = (body) => team.request('POST', '/v1/retest', body);
const queue = async (findingId = id) =>
  (await team.graphql(`mutation { findingRetest(id: "${findingId}") { retest { id } } }`)).retest.id;
const statusOf = async (findingId = id) => (await team.get(`/v1/scans/vuln/${findingId}`)).vuln_status;
const withInfo = (line) => ({
  'template-encoded': base64(PRACTICE_TEMPLATE.replace('tags: exposure,practice', line)),
});

test('a finding goes through open, fixed and regressed, and its history says why', async () => {
  expect((await retest()).body.results).toMatchObject({
    id,
    vuln_id: id,
    matcher_status: true,
    vuln_status: 'open',
    verdict: 'still_present',
    template_encoded: base64(PRACTICE_TEMPLATE),
    asset_metadata: { host: '127.0.0.1' },
    event: {
      'matcher-status': true,
      'matched-at': `${site.url}/debug`,
      ip: '127.0.0.1',
      request: expect.stringMatching(/^GET \/debug /),
      response: expect.stringContaining('debug console'),
    },
  });
  expect((await team.get('/v1/scans/results')).data).toMatchObject([
    { result_type: 'retest', event: [{ ip: '127.0.0.1' }, {}] },
  ]);

  site.isExposed = false;
  const fixed = (await retest()).body.results;
  expect(fixed).toMatchObject({
    matcher_status: false,
    vuln_status: 'fixed',
    event: { 'matcher-status': false, response: expect.stringContaining('404') },
  });
  expect(fixed.event).not.toHaveProperty('error');

  site.isExposed = true;
  await retest();
  expect((await team.get(`/v1/retest/${id}`)).results).toMatchObject({
    vuln_id: id,
    vuln_status: 'open',
    is_regression: true,
    result_type: 'retest',
    event: [{ 'matcher-status': true }],
  });
  const [finding] = await team.findings(
    'retests { totalCount } history { nodes { to retest { id verdict durationMs user { email } } } }',
  );
  expect(finding).toMatchObject({
    retests: { totalCount: 3 },
    history: {
      nodes: [
        { to: 'open' },
        {
          to: 'fixed',
          retest: {
            id: fixed.retest_id,
            verdict: 'NOT_REPRODUCED',
            durationMs: expect.any(Number),
            user: { email: 'admin@localhost' },
          },
        },
      ],
    },
  });
});

test.each(['FALSE_POSITIVE', 'ACCEPTED_RISK'])("a retest leaves a person's %s alone", async (status) => {
  await team.setStatus({ ids: [id] }, status);
  site.isExposed = false;
  expect((await retest()).body.results).toMatchObject({
    verdict: 'not_reproduced',
    vuln_status: status.toLowerCase(),
  });
});

describe('what proves nothing is a 200 that changes no status', () => {
  const inconclusive = (words) => ({
    status: 200,
    body: {
      results: {
        matcher_status: true,
        vuln_status: 'open',
        verdict: 'inconclusive',
        event: { 'matcher-status': true, error: expect.stringMatching(words) },
      },
    },
  });

  test('a dead server', async () => {
    expect(await retest(await importFinding((await deadServer()).url.replace(/^\w+/, 'http')))).toMatchObject(
      inconclusive(/./),
    );
  });

  test('a firewall that denies everything', async () => {
    expect(await retest(await importFinding((await customSite(() => ({ status: 403 }))).url))).toMatchObject(
      inconclusive(/403/),
    );
  });

  test('evidence that had credentials which the retest lacks', async () => {
    const other = await practiceSite();
    other.isExposed = false;
    const findingId = await importFinding(other.url, {
      request: 'GET /debug HTTP/1.1\r\nCookie: session=0123456789abcdef\r\n\r\n',
    });
    expect(await retest(findingId)).toMatchObject(inconclusive(/cookie|credential/i));
    expect(await team.findings('lastCheck { verdict }', { ids: [findingId] })).toEqual([
      { lastCheck: { verdict: 'INCONCLUSIVE' } },
    ]);
  });
});

test("a name that an expression lacks is a fix only if the finding's evidence had it as a header", async () => {
  const template = yaml({
    id: 'practice-debug-page',
    ...http(get('/debug', { matchers: [dsl('app_mode == "debug"')] })),
  });
  const statusAfterRetest = async (header) => {
    const findingId = await importFinding((await customSite(() => 'hello')).url, {
      'template-encoded': base64(template),
      response: `HTTP/1.1 200 OK\r\n${header}\r\n\r\nhello`,
    });
    expect((await retest(findingId)).status).toBe(200);
    return statusOf(findingId);
  };
  expect(await statusAfterRetest('App-Mode: debug')).toBe('fixed');
  expect(await statusAfterRetest('Server: practice')).toBe('open');
});

describe('what cannot be run is a 422, and nothing is sent', () => {
  test.each([
    ['a template tagged dos', withInfo('tags: dos'), /dos/],
    [
      'a code template',
      {
        'template-encoded': base64(
          'id: practice-debug-page\ninfo: {name: a}\ncode: [{engine: [sh], source: "true"}]',
        ),
      },
      /code/,
    ],
    ['an intrusive template', withInfo('tags: intrusive'), /intrusive/],
    ['no template', { 'template-encoded': undefined }, /glacis import templates/],
  ])('%s', async (_what, fields, words) => {
    const target = await customSite({});
    const findingId = await importFinding(target.url, fields);
    expect(await retest(findingId)).toMatchObject({
      status: 422,
      body: { code: 'UNSUPPORTED', message: expect.stringMatching(words) },
    });
    expect([target.requests, await statusOf(findingId)]).toEqual([[], 'open']);
  });

  test('a template says beforehand whether it can be', async () => {
    await uploadTemplates(team, PRACTICE_TEMPLATE, 'id: script\ninfo: {name: a}\njavascript: [{code: "1"}]');
    expect(
      (
        await team.graphql(
          '{ templates(filter: {scope: PRIVATE}, orderBy: [{field: SLUG}]) { nodes { retestability { isRetestable reason } } } }',
        )
      ).nodes,
    ).toEqual([
      { retestability: { isRetestable: true, reason: null } },
      { retestability: { isRetestable: false, reason: expect.stringContaining('javascript') } },
    ]);
  });
});

test('an intrusive template runs when the request allows it', async () => {
  expect(
    await retest(await importFinding((await practiceSite()).url, withInfo('tags: intrusive')), {
      allow_intrusive: true,
    }),
  ).toMatchObject({ body: { results: { matcher_status: true } } });
});

test("a finding without a template of its own takes the team's", async () => {
  const findingId = await importFinding((await practiceSite()).url, { 'template-encoded': undefined });
  await uploadTemplates(team, PRACTICE_TEMPLATE);
  expect((await retest(findingId)).body.results.verdict).toBe('still_present');
});

test('out of scope is a 403 that names the command, and ends inconclusive in bulk', async () => {
  const [stranger, target] = [await newTeam(), await customSite({})];
  const findingId = await importFinding(target.url, {}, stranger);
  expect(await stranger.request('POST', `/v1/scans/${findingId}/retest`)).toMatchObject({
    status: 403,
    body: { message: expect.stringContaining('glacis scope add 127.0.0.1') },
  });
  expect(
    await stranger.graphql(
      'mutation { findingsRetest(filter: {isLive: true}) { retests { completed { verdict } } } }',
    ),
  ).toEqual({ retests: [{ completed: { verdict: 'INCONCLUSIVE' } }] });
  expect(target.requests).toEqual([]);
});

test('Glacis itself is never a target', async () => {
  expect(
    await adHoc({ target: inject('server').url, template_encoded: base64(PRACTICE_TEMPLATE) }),
  ).toMatchObject({ status: 403 });
});

test('a viewer can neither retest nor read what a retest exchanged', async () => {
  const viewer = await team.withMember('VIEWER');
  expect(await viewer.request('POST', `/v1/scans/${id}/retest`, {})).toMatchObject({ status: 403 });
  await retest();
  expect(
    Object.keys((await viewer.get(`/v1/retest/${id}`)).results.event[0]).filter((key) =>
      /request|response|curl/.test(key),
    ),
  ).toEqual([]);
});

describe('an ad-hoc retest', () => {
  test('is filed under the standing scan, creates no finding, and can be read again', async () => {
    const { results } = (await adHoc({ target: site.url, template_encoded: base64(PRACTICE_TEMPLATE) })).body;
    expect(results).toMatchObject({
      matcher_status: true,
      template_id: 'practice-debug-page',
      target: site.url,
      result_type: 'retest',
      event: [{ info: { name: 'Debug page is public', severity: 'high' } }],
    });
    expect((await team.get(`/v1/retest/${results.vuln_id}`)).results).toEqual(results);
    expect([(await team.get(`/v1/scans/${results.scan_id}`)).name, await team.count('findings')]).toEqual([
      'Ad-hoc retests',
      1,
    ]);
  });

  test('looks a template up by its id, path or URL, and never fetches one', async () => {
    const publisher = await customSite({});
    await uploadTemplates(team, { template: PRACTICE_TEMPLATE, dir: 'web', filename: 'debug.yaml' });
    for (const reference of [
      { template_id: 'Practice-Debug-Page' },
      { template_path: '/home/me/web/debug.yaml' },
      { template_url: `${publisher.url}/public/practice-debug-page` },
    ]) {
      expect((await adHoc({ target: site.url, ...reference })).body.results.matcher_status).toBe(true);
    }
    expect(await adHoc({ target: site.url, template_url: `${publisher.url}/other.yaml` })).toMatchObject({
      status: 422,
    });
    expect(publisher.requests).toEqual([]);
  });

  test("moves a finding only if both template and target are the finding's own", async () => {
    const elsewhere = await customSite({ '/': 'home' });
    const edited = base64(PRACTICE_TEMPLATE.replace('Practice debug console', 'Something else'));
    for (const change of [{ target: elsewhere.url }, { template_encoded: edited }]) {
      expect((await adHoc({ vuln_id: id, ...change })).body.results).toMatchObject({
        verdict: 'not_reproduced',
        vuln_status: 'open',
      });
    }
    expect(await team.request('GET', `/v1/retest/${id}`)).toMatchObject({ status: 404 });
    site.isExposed = false;
    const own = { vuln_id: id, target: `${site.url}/`, template_encoded: base64(PRACTICE_TEMPLATE) };
    expect((await adHoc(own)).body.results).toMatchObject({ vuln_id: id, vuln_status: 'fixed' });
  });

  test.each([
    [{}, 400],
    [{ target: '127.0.0.1' }, 400],
    [{ target: 'not a target', template_id: 'a' }, 400],
    [{ vuln_id: 'nothing' }, 404],
    [{ target: '127.0.0.1', template_encoded: 'id: not base64' }, 422],
    [{ target: '127.0.0.1', template_encoded: base64('id: [') }, 422],
  ])('of %j is a %i', async (body, status) => {
    expect(await adHoc(body)).toMatchObject({ status });
  });
});

test('asking again before it has finished gives the same retest', async () => {
  const slow = await heldSite();
  const findingId = await importFinding(slow.url);
  const first = await queue(findingId);
  expect(await queue(findingId)).toBe(first);
  slow.release();
  await team.graphql(`{ retest(id: "${first}") { completed { id } } }`);
  // One retest: three runs, and a look at the root.
  expect(slow.requests).toHaveLength(4);
  expect(await queue(findingId)).not.toBe(first);
});

test('a match imported while a retest runs outweighs it', async () => {
  const slow = await heldSite();
  const findingId = await importFinding(slow.url);
  const running = retest(findingId);
  await expect.poll(() => slow.requests).toHaveLength(1);
  await importFinding(slow.url, { timestamp: undefined });
  slow.release();
  expect((await running).body.results).toMatchObject({ verdict: 'not_reproduced', vuln_status: 'open' });
});

test("a filter's worth is retested", async () => {
  const sites = [await practiceSite(), await practiceSite()];
  for (const each of sites) await importFinding(each.url);
  sites[0].isExposed = false;
  const { retestCount, retests } = await team.graphql(
    'mutation { findingsRetest(filter: {isLive: true}) { retestCount retests { completed { verdict } } } }',
  );
  expect([retestCount, retests.map(({ completed }) => completed.verdict).toSorted()]).toEqual([
    3,
    ['NOT_REPRODUCED', 'STILL_PRESENT', 'STILL_PRESENT'],
  ]);
  expect(pluck(await team.findings('target', { statuses: ['FIXED'] }), 'target')).toEqual([sites[0].url]);
});

describe.each(Object.entries(TRANSPORTS))('over %s', (_name, subscribe) => {
  test("one retest's subscriber hears when it finishes, or at once if it has", async () => {
    const slow = await heldSite();
    const query = `subscription { retestCompleted(id: "${await queue(await importFinding(slow.url))}") { verdict finding { status isRegression } } }`;
    const early = await subscribe(team, query);
    expect(early.events).toEqual([]);
    slow.release();
    await early.ended;
    const late = await subscribe(team, query);
    await late.ended;
    const expected = [
      {
        data: {
          retestCompleted: { verdict: 'NOT_REPRODUCED', finding: { status: 'FIXED', isRegression: false } },
        },
      },
    ];
    expect([early.events, late.events]).toEqual([expected, expected]);
  });

  test("a team's subscribers hear of its own retests and changes alone, until their key is revoked", async () => {
    const [viewer, stranger] = [await team.withMember('VIEWER'), await newTeam()];
    await team.setStatus({ ids: [id] }, 'TRIAGED');
    const verdicts = await subscribe(viewer, 'subscription { retestCompleted { verdict } }');
    const changes = await subscribe(viewer, 'subscription { findingChanged { to finding { id } } }');

    await allowLoopback(stranger);
    site.isExposed = false;
    await stranger.rest('POST', `/v1/scans/${await importFinding(site.url, {}, stranger)}/retest`, {});
    await retest();
    await team.setStatus({ ids: [id] }, 'OPEN');
    await expect
      .poll(() => changes.events)
      .toEqual(['fixed', 'open'].map((to) => ({ data: { findingChanged: { to, finding: { id } } } })));
    await expect
      .poll(() => verdicts.events)
      .toEqual([{ data: { retestCompleted: { verdict: 'NOT_REPRODUCED' } } }]);

    await viewer.graphql(
      `mutation { apiKeyRevoke(id: "${(await viewer.graphql('{ apiKeys { id } }'))[0].id}") { apiKey { id } } }`,
    );
    await retest();
    await Promise.all([verdicts.ended, changes.ended]);
    for (const { events } of [verdicts, changes])
      expect(events.at(-1)).toMatchObject({ errors: [{ extensions: { code: 'UNAUTHENTICATED' } }] });
    expect(verdicts.events).toHaveLength(2);
  });
});

describe('proxies', () => {
  const PASSWORD = 'proxy-pass-0123';
  const addressOf = (proxy, password = PASSWORD) => `socks5://me:${password}@127.0.0.1:${proxy.port}`;

  test('socks5_proxy is used once, and its password is never echoed', async () => {
    const proxy = await socksProxy(`me:${PASSWORD}`);
    const replies = [
      await retest(id, { socks5_proxy: addressOf(proxy) }),
      await retest(id, { socks5_proxy: addressOf(proxy, `${PASSWORD}-wrong`) }),
      await retest(id, { socks5_proxy: `ftp://me:${PASSWORD}@127.0.0.1` }),
      await retest(),
    ];
    expect(replies.map(({ status, body }) => body.results?.verdict ?? status)).toEqual([
      'still_present',
      'inconclusive',
      400,
      'still_present',
    ]);
    // One retest: its request, and that for the baseline.
    expect(proxy.asked).toHaveLength(2);
    expect(JSON.stringify(replies)).not.toContain(PASSWORD);
  });

  test('a tunnel is registered by an operator, used and renamed by members, and remembered by the finding', async () => {
    const [proxy, member] = [await socksProxy(`me:${PASSWORD}`), await team.withMember('MEMBER')];
    const create = `mutation { tunnelCreate(input: {name: "office", url: "${addressOf(proxy)}"}) { tunnel { id url } } }`;
    await expect(member.graphql(create)).rejects.toThrow('FORBIDDEN');
    const { tunnel } = await team.graphql(create);
    expect(tunnel.url).toBe(`socks5://me@127.0.0.1:${proxy.port}`);

    await member.rest('PATCH', '/v1/user/tunnels', { id: tunnel.id, name: 'Branch' });
    await member.graphql(`mutation { tunnelCheck(id: "${tunnel.id}") { tunnel { isHealthy } } }`);
    expect((await member.get('/v1/user/tunnels')).tunnels).toMatchObject([
      { id: tunnel.id, name: 'Branch', status: 'online' },
    ]);

    await member.rest('POST', `/v1/scans/${id}/retest`, { socks5_proxy: 'branch' });
    await retest();
    expect([proxy.asked.length, await team.findings('tunnel { name }')]).toEqual([
      4,
      [{ tunnel: { name: 'Branch' } }],
    ]);

    await team.graphql(`mutation { tunnelDelete(id: "${tunnel.id}") { deletedCount } }`);
    expect(await retest()).toMatchObject({
      status: 409,
      body: { message: expect.stringContaining('tunnel has been deleted') },
    });
    expect([(await retest(id, { direct: true })).status, (await retest()).status]).toEqual([200, 200]);
  });
});
