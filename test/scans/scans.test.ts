import { afterAll, beforeAll, expect, test } from 'vitest';
import { fireDueSchedules } from '../../src/domain/scans/fire-schedules.js';
import { site, socksProxy } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { affecting, importFeed, kevFile, nvdFile, nvdRecord } from '../support/feed-records.js';
import { serveInProcess } from '../support/in-process.js';
import { createGroup, ended, latestExecution, loopbackProbe } from '../support/inventory.js';
import { allowLoopback, PRACTICE_TEMPLATE, practiceMatch, practiceSite } from '../support/practice.js';
import { pluck } from '../support/records.js';
import { loadLibrary, template, uploadTemplates } from '../support/templates.js';

const templates = ['practice-debug-page'];
let server;

beforeAll(async () => (server = await serveInProcess({}, { runsJobs: true })));
afterAll(() => server.close());

async function scanningTeam() {
  const team = await newTeam(server);
  await allowLoopback(team);
  await uploadTemplates(team, PRACTICE_TEMPLATE);
  return team;
}

const startScan = async (team, body) => (await team.rest('POST', '/v1/scans', body)).id;
const scheduleDaily = (team, id) =>
  team.rest('POST', '/v1/scans/schedule', {
    scan_id: id,
    scan_frequency: 'daily',
    start_time: '2099-01-01T03:00:00Z',
  });
const advanceTo = (dayOfMonth) =>
  fireDueSchedules(server.database, new Date(Date.UTC(2099, 0, dayOfMonth, 3)));

/** The targets in each of the lists that are not empty. */
async function changesSince(team, since) {
  const lists = ['new', 'fixed', 'regressed', 'newlyExploited', 'inconclusive'].map(
    (name) => `${name}: ${name}Findings { nodes { target } }`,
  );
  const changes = await team.graphql(
    `{ changes(since: "${since.toISOString()}") { ${lists.join(' ')} assets: newAssets { nodes { target: name } } } }`,
  );
  return Object.fromEntries(
    Object.entries(changes)
      .filter(([, { nodes }]) => nodes.length > 0)
      .map(([name, { nodes }]) => [name, pluck(nodes, 'target').toSorted()]),
  );
}

test('a scheduled scan of a group sees findings appear, get fixed and regress', async () => {
  const team = await scanningTeam();
  const [shop, blog, outsider] = [await practiceSite(), await practiceSite(), await practiceSite()];
  const beginning = new Date();
  await team.importAssets([
    loopbackProbe(shop, { tech: ['Practice'] }),
    loopbackProbe(blog, { tech: ['Practice'] }),
    loopbackProbe(outsider),
  ]);
  expect((await changesSince(team, beginning)).assets).toHaveLength(3);
  const group = await createGroup(team, { technologies: 'practice' });
  const id = await startScan(team, { templates, enumeration_ids: [{ id: group }], schedule_only: true });
  await scheduleDaily(team, id);
  expect(await team.get(`/v1/scans/${id}`)).toMatchObject({
    status: 'scheduled',
    schedule: { scan_frequency: 'daily' },
  });
  async function night(dayOfMonth) {
    const since = new Date();
    await advanceTo(dayOfMonth);
    expect(await ended(team, id)).toMatchObject({ status: 'FINISHED', isScheduled: true, doneCount: 2 });
    return changesSince(team, since);
  }

  expect(await night(1)).toEqual({ new: [shop.url, blog.url].toSorted() });
  shop.isExposed = false;
  expect(await night(2)).toEqual({ fixed: [shop.url] });
  expect(await night(3)).toEqual({});
  shop.isExposed = true;
  await blog.close();
  expect(await night(4)).toEqual({ regressed: [shop.url], inconclusive: [blog.url] });
  expect((await team.get(`/v1/scans/result/${id}?is_regression=true`)).data).toMatchObject([
    { vuln_status: 'open', result_type: 'scan', target: shop.url },
  ]);
  expect(await team.get(`/v1/scans/${id}`)).toMatchObject({
    status: 'finished',
    total_target: 2,
    total_result: 2,
    total_inconclusive: 1,
    is_cloud: true,
  });
  await team.rest('DELETE', `/v1/scans/schedule?scan_id=${id}`);
});

test('a scan finds the very finding that an import made, and an imported scan runs again', async () => {
  const team = await scanningTeam();
  const [fixed, back, dismissed] = [await practiceSite(), await practiceSite(), await site({})];
  const { id } = await team.importFindings([fixed, back, dismissed].map(({ url }) => practiceMatch(url)));
  await ended(team, await startScan(team, { templates, targets: [fixed.url] }));
  expect(await team.count('findings')).toBe(3);

  fixed.isExposed = false;
  await team.setStatus({ hosts: [back.url] }, 'FIXED');
  await team.setStatus({ hosts: [dismissed.url] }, 'FALSE_POSITIVE');
  await team.rest('POST', `/v1/scans/${id}/rescan`);
  expect(await ended(team, id)).toMatchObject({ checkCount: 2, matchedCount: 1 });
  expect(await team.findings('target', { statuses: ['FIXED'] })).toEqual([{ target: fixed.url }]);
  expect(await team.findings('target', { isRegression: true })).toEqual([{ target: back.url }]);
  expect(dismissed.requests).toEqual([]);
});

test("a CVE's template runs against the assets that it possibly affects, and KEV shows in the changes", async () => {
  const team = await scanningTeam();
  const [affected, other] = [await site({ '/.git/config': '[core]' }), await site({})];
  await team.importAssets([
    loopbackProbe(affected, { tech: ['Widget:1.0'] }),
    loopbackProbe(other, { tech: ['Gadget'] }),
  ]);
  await importFeed(
    team,
    nvdFile([nvdRecord('CVE-2099-0007', affecting(['acme:widget:*', { versionEndExcluding: '2.0' }]))]),
  );
  await uploadTemplates(team, template('widget', { classification: { 'cve-id': 'CVE-2099-0007' } }));
  const id = await startScan(team, { cve_id: 'cve-2099-0007' });
  expect(await ended(team, id)).toMatchObject({ checkCount: 1, matchedCount: 1 });
  await team.rest('POST', `/v1/scans/${id}/rescan`);
  expect(await ended(team, id)).toMatchObject({ checkCount: 1, matchedCount: 1 });
  expect(other.requests).toEqual([]);

  const catalogue = kevFile('2026-03-09T00:00:00Z', ['CVE-2099-0007']);
  const added = Date.parse(JSON.parse(catalogue).vulnerabilities[0].dateAdded);
  await importFeed(team, catalogue);
  expect((await changesSince(team, new Date(added + 3_600_000))).newlyExploited).toEqual([affected.url]);
  expect(await changesSince(team, new Date(added + 86_400_000))).not.toHaveProperty('newlyExploited');

  // A sync that comes days after the addition still counts.
  await importFeed(team, kevFile('2026-03-10T00:00:00Z', ['CVE-2099-0008']));
  const lastReview = new Date();
  await importFeed(team, kevFile('2026-03-11T00:00:00Z', ['CVE-2099-0007']));
  expect((await changesSince(team, lastReview)).newlyExploited).toEqual([affected.url]);
});

test('a scan is refused whole if it is unclear, and never leaves the scope', async () => {
  const team = await newTeam(server);
  const target = await site({});
  await uploadTemplates(team, PRACTICE_TEMPLATE);
  const { id: enumerationId } = await team.importAssets([loopbackProbe(target)]);
  const asset_filters = { only_ip: true };
  for (const [status, body] of [
    [403, { templates, targets: [target.url] }],
    [400, { templates, asset_filters: {} }],
    [400, { templates, targets: ['127.0.0.0/30'] }],
    [400, { asset_filters }],
    [400, { templates: [...templates, 'misspelt'], asset_filters }],
    [404, { templates, enumeration_ids: [{ id: 'nothing' }] }],
    [422, { private_templates: [{ contents: 'id: [' }], asset_filters }],
  ]) {
    expect((await team.request('POST', '/v1/scans', body)).status, JSON.stringify(body)).toBe(status);
  }
  expect(await team.count('scans')).toBe(0);

  const refused = { inconclusiveCount: 1, problems: [expect.stringContaining('glacis scope add')] };
  expect(
    await ended(team, await startScan(team, { template_query: 'tags:practice', asset_filters })),
  ).toMatchObject(refused);
  await team.rest('POST', `/v1/asset/enumerate/${enumerationId}/rescan`);
  expect(await ended(team, enumerationId, 'enumeration')).toMatchObject(refused);
  expect(target.requests).toEqual([]);
});

test('a template from an upload-only key runs when a member asks, and never on a schedule', async () => {
  const team = await scanningTeam();
  const target = await site({});
  const uploader = await team.withKey({ access: 'UPLOAD' });
  await uploadTemplates(uploader, template('uploaded'));
  const imported = (
    await uploader.importFindings([
      practiceMatch(target.url, {
        'template-id': 'sent',
        'template-encoded': Buffer.from(template('sent')).toString('base64'),
      }),
    ])
  ).id;
  const planned = await startScan(team, {
    templates: ['uploaded'],
    targets: [target.url],
    schedule_only: true,
  });
  for (const id of [imported, planned]) await scheduleDaily(team, id);
  await advanceTo(1);
  expect((await ended(team, imported)).problems).toEqual([expect.stringContaining('upload-only')]);
  expect((await team.get(`/v1/scans/${planned}`)).schedule.failure_reason).toContain('upload-only');
  expect(target.requests).toEqual([]);
  await team.rest('POST', `/v1/scans/${planned}/rescan`);
  await ended(team, planned);
  expect(target.urls()).toContain('/.git/config');
});

test("a scan goes through its proxy, and shows that proxy's password nowhere", async () => {
  const team = await scanningTeam();
  const [target, proxy] = [await site({ '/.git/config': '[core]' }), await socksProxy('user:hunter2')];
  const id = await startScan(team, {
    private_templates: [{ name: 'own.yaml', contents: template('own') }],
    targets: [target.url],
    socks5_proxy: `socks5://user:hunter2@${proxy.address}`,
  });
  expect(await ended(team, id)).toMatchObject({ matchedCount: 1 });
  expect(proxy.asked).toContain(target.address);
  expect(JSON.stringify([await team.get('/v1/scans'), await team.get('/v1/scans/results')])).not.toContain(
    'hunter2',
  );
});

test('a scan that hangs holds up no retest, and can be followed and stopped', async () => {
  const team = await scanningTeam();
  const [hanging, practice] = [await site(() => new Promise(() => {})), await practiceSite()];
  const id = await startScan(team, {
    templates,
    targets: Array.from({ length: 300 }, (_, index) => `${hanging.url}/${index}`),
  });
  await expect.poll(() => hanging.requests.length, { timeout: 20_000 }).toBeGreaterThan(0);
  expect((await team.request('POST', `/v1/scans/${id}/rescan`)).status).toBe(409);
  const progress = await fetch(`${team.url}/graphql`, {
    method: 'POST',
    headers: { ...team.headers, 'Content-Type': 'application/json', Accept: 'text/event-stream' },
    body: JSON.stringify({ query: `subscription { scanProgressed(id: "${id}") { status } }` }),
  });

  await team.importFindings([practiceMatch(practice.url)]);
  const [finding] = await team.findings('id');
  expect((await team.rest('POST', `/v1/scans/${finding.id}/retest`, {})).results.matcher_status).toBe(true);
  expect(await latestExecution(team, id)).toMatchObject({ status: 'RUNNING', doneCount: 0 });

  await team.rest('POST', `/v1/scans/${id}/stop`);
  expect((await progress.text()).match(/RUNNING|STOPPED/g)).toEqual(['RUNNING', 'STOPPED']);
  expect((await team.get('/v1/scans?status=stopped')).data).toMatchObject([
    { scan_id: id, status: 'stopped' },
  ]);
  await expect
    .poll(() => [...hanging.sockets].every(({ destroyed }) => destroyed), { timeout: 20_000 })
    .toBe(true);
});

test('a scan longer than one job makes every check once', async () => {
  const team = await scanningTeam();
  const target = await site(({ url }) => (url.endsWith('7/.git/config') ? '[core]' : undefined));
  await uploadTemplates(team, template('git-config'));
  const targets = Array.from({ length: 140 }, (_, index) => `${target.url}/${index}`);
  const id = await startScan(team, { templates: [...templates, 'git-config'], targets });
  expect(await ended(team, id)).toMatchObject({ doneCount: 280, matchedCount: 14, inconclusiveCount: 0 });
  const asked = target.urls().filter((url) => /debug$|config$/.test(url));
  expect([asked.length, new Set(asked).size]).toEqual([280, 280]);
});

test('an upload-only key cannot take a public check out of a schedule', async () => {
  const team = await scanningTeam();
  const target = await site({});
  await loadLibrary(team, { 'http/shadowed.yaml': template('shadowed') });
  const id = await startScan(team, {
    templates: [...templates, 'shadowed'],
    targets: [target.url],
    schedule_only: true,
  });
  await scheduleDaily(team, id);
  await uploadTemplates(await team.withKey({ access: 'UPLOAD' }), template('shadowed', { name: 'Other' }));
  await advanceTo(1);
  expect(await ended(team, id)).toMatchObject({ checkCount: 2 });
  expect(target.urls()).toContain('/.git/config');
});

test("a scan retests a finding through the finding's own tunnel, not its own route", async () => {
  const team = await scanningTeam();
  const [target, own, other] = [await site({}), await socksProxy(), await socksProxy()];
  const { tunnel } = await team.graphql(
    `mutation { tunnelCreate(input: {name: "own", url: "socks5://${own.address}"}) { tunnel { id } } }`,
  );
  await team.importFindings([practiceMatch(target.url)]);
  await team.graphql(
    `mutation { findingsRetest(filter: {isLive: true}, options: {tunnelId: "${tunnel.id}"}) { retests { completed { id } } } }`,
  );
  await team.setStatus({ statuses: ['FIXED'] }, 'OPEN', 'Not yet.');
  own.asked.length = 0;
  await ended(
    team,
    await startScan(team, { templates, targets: [target.url], socks5_proxy: `socks5://${other.address}` }),
  );
  expect([own.asked[0], other.asked[0]]).toEqual([target.address, target.address]);
});

test('a scan of a web service closes a tcp finding on its host and port', async () => {
  const team = await scanningTeam();
  const target = await site({});
  const tcp = [
    {
      host: ['{{Hostname}}'],
      inputs: [{ data: 'GET / HTTP/1.0\r\n\r\n' }],
      matchers: [{ type: 'word', words: ['OldServer'] }],
    },
  ];
  await uploadTemplates(team, template('banner', {}, { http: undefined, tcp }));
  await team.importFindings([
    { 'template-id': 'banner', type: 'tcp', host: target.address, 'matched-at': target.address },
  ]);
  await ended(team, await startScan(team, { templates: ['banner'], targets: [target.url] }));
  expect(await team.findings('status')).toEqual([{ status: 'FIXED' }]);
});
