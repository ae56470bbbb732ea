import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { readSettings } from '../../src/server/settings.js';
import { createClient } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { cveRecord, epssFile, kevFile, nvdRecord, recordOf, tarOf } from '../support/feed-records.js';
import { breakingOff, failing, file, nvdApi, serveFeeds } from '../support/feed-server.js';
import { serveInProcess } from '../support/in-process.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { pluck } from '../support/records.js';

const NVD_KEY = 'nvd-key-that-must-stay-secret';
const DAY_MS = 86_400_000;
const TEMPLATE =
  'id: CVE-2099-0001\ninfo:\n  name: Widget\n  author: alice\n  severity: high\nhttp:\n  - path: ["{{BaseURL}}"]\n';
let feeds;
let server;
let operator;

beforeAll(async () => {
  feeds = await serveFeeds();
  server = await serveInProcess({ ...feeds.settings, GLACIS_NVD_API_KEY: NVD_KEY }, { runsJobs: true });
  operator = createClient(server);
});
afterAll(async () => {
  await server.close();
  feeds.close();
});
beforeEach(() => {
  Object.assign(feeds, { requests: [], mishaps: [] });
});

const stateOf = async (client, kind) =>
  (await client.graphql('{ feeds { kind isSyncing syncedAt syncMessage lastError ageInDays } }')).find(
    (feed) => feed.kind === kind,
  );

async function sync(kind, client = operator) {
  await client.graphql(`mutation { feedsSync(kinds: [${kind}]) { userErrors { code } } }`);
  await expect.poll(() => stateOf(client, kind)).toMatchObject({ isSyncing: false });
  return stateOf(client, kind);
}

const nvdRecords = [1, 2, 3, 4, 5].map((number) =>
  nvdRecord(`CVE-2099-000${number}`, { lastModified: '2020-01-01T00:00:00' }),
);
const pagesAsked = () => feeds.requests.map(({ query }) => Number(query.startIndex));

test('nothing is fetched unasked, and only an operator may ask', async () => {
  expect(await (await operator.withMember('ADMIN')).cli(['feeds', 'sync'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('operator'),
  });
  expect((await operator.cli(['feeds'])).stdout).toMatch(/kev +not loaded +never/);
  expect(feeds.requests).toEqual([]);
});

test('NVD is paged through throttling, and goes on after a failure where it stopped', async () => {
  const api = (feeds.routes['/nvd'] = nvdApi(nvdRecords));
  feeds.mishaps = [
    failing(403),
    failing(429, { 'Retry-After': '0' }),
    api,
    breakingOff('{"vulner'),
    ...Array(4).fill(failing(503)),
  ];
  expect(await sync('NVD')).toMatchObject({ lastError: 'GLACIS_NVD_URL answered 503.', syncedAt: null });
  expect(await sync('NVD')).toMatchObject({ lastError: null, syncedAt: expect.any(String) });
  expect(pagesAsked()).toEqual([0, 0, 0, 2, 2, 2, 2, 2, 2, 4, 0]);
  expect(feeds.requests[0]).toMatchObject({
    query: { resultsPerPage: '2000' },
    headers: { apikey: NVD_KEY },
  });
  expect(await operator.count('vulnerabilities')).toBe(5);
});

test('later NVD syncs ask only for changes, in windows of at most 120 days', async () => {
  const since = Date.now() - 300 * DAY_MS;
  await server.database.pool.query(`UPDATE feed SET sync_cursor = sync_cursor || $1 WHERE kind = 'NVD'`, [
    { since },
  ]);
  const changed = nvdRecord('CVE-2099-0001', {
    vulnStatus: 'Modified',
    lastModified: new Date(since + 200 * DAY_MS).toISOString(),
  });
  feeds.routes['/nvd'] = nvdApi([changed, ...nvdRecords.slice(1)]);
  expect(await sync('NVD')).toMatchObject({ syncMessage: 'Read 1 record: 1 updated.' });
  const windows = feeds.requests.map(({ query }) => [
    Date.parse(query.lastModStartDate),
    Date.parse(query.lastModEndDate),
  ]);
  // The first window is empty, which is believed only after several answers.
  expect(windows.map(([from, to]) => Math.round((to - from) / DAY_MS))).toEqual([
    ...Array(5).fill(120),
    120,
    60,
  ]);
  for (const [index, [from]] of windows.entries())
    expect(from).toBeLessThanOrEqual(windows[index - 1]?.[1] ?? since);
});

test('no record is missed when the window shrinks between two pages', async () => {
  const lastModified = new Date(Date.now() - 1000).toISOString();
  const recent = [1, 2, 3, 4].map((number) => nvdRecord(`CVE-2098-000${number}`, { lastModified }));
  feeds.mishaps = [nvdApi(recent)];
  feeds.routes['/nvd'] = nvdApi(recent.slice(1));
  await sync('NVD');
  expect((await operator.get('/v2/vulnerability/search?q=cve_id:CVE-2098-*')).total).toBe(4);
});

const emptyPage = nvdApi([]);
const setCursor = (kind, cursor) =>
  server.database.pool.query(
    `UPDATE feed SET sync_cursor = jsonb_build_object('source', sync_cursor->'source') || $2 WHERE kind = $1`,
    [kind, cursor],
  );

/** Has NVD hold six new records, and returns what counts those that are loaded. */
function sixRecords(year) {
  const lastModified = new Date(Date.now() - DAY_MS).toISOString();
  feeds.routes['/nvd'] = nvdApi(
    [1, 2, 3, 4, 5, 6].map((n) => nvdRecord(`CVE-${year}-000${n}`, { lastModified })),
  );
  return async () => (await operator.get(`/v2/vulnerability/search?q=cve_id:CVE-${year}-*`)).total;
}

test.each([
  { year: 2080, of: 'everything', pagesBefore: 0, cursor: {} },
  { year: 2081, of: 'everything', pagesBefore: 1, cursor: {} },
  { year: 2082, of: 'a window', pagesBefore: 1, cursor: { since: Date.now() - 2 * DAY_MS } },
])(
  'a false empty page of $of, after $pagesBefore others, is asked for again, and never ends the list',
  async ({ year, pagesBefore, cursor }) => {
    for (const [offset, emptyCount, lastError] of [
      [0, 1, null],
      [5, 5, expect.stringContaining('empty page')],
    ]) {
      const countLoaded = sixRecords(year + offset);
      await setCursor('NVD', cursor);
      feeds.mishaps = [
        ...Array(pagesBefore).fill(feeds.routes['/nvd']),
        ...Array(emptyCount).fill(emptyPage),
      ];
      expect(await sync('NVD')).toMatchObject({ lastError });
      if (lastError) await sync('NVD');
      expect(await countLoaded()).toBe(6);
    }
  },
);

test('a window that NVD gives as empty is covered again by the next sync', async () => {
  const countLoaded = sixRecords(2070);
  await setCursor('NVD', { since: Date.now() - 2 * DAY_MS });
  feeds.mishaps = [emptyPage];
  await sync('NVD');
  await sync('NVD');
  expect(await countLoaded()).toBe(6);
});

test("NVD's page size is followed, and its reason for a refusal is shown", async () => {
  const countLoaded = sixRecords(2071);
  await setCursor('NVD', {});
  feeds.mishaps = [failing(404, { message: 'resultsPerPage parameter cannot exceed 500.' })];
  await sync('NVD');
  expect(feeds.requests.map(({ query }) => query.resultsPerPage)).toEqual(['2000', '500', '500', '500']);
  expect(await countLoaded()).toBe(6);
  feeds.mishaps = [failing(404, { message: `Invalid apiKey ${NVD_KEY}.` })];
  expect((await sync('NVD')).lastError).toBe('GLACIS_NVD_URL answered 404: Invalid apiKey ***.');
});

test('the NVD key follows no redirect and is in no error', async () => {
  feeds.mishaps = [failing(302, { Location: '/elsewhere' })];
  expect((await sync('NVD')).lastError).toBe(
    'GLACIS_NVD_URL answered 302. Check it, and GLACIS_NVD_API_KEY.',
  );
  expect(pluck(feeds.requests, 'path')).toEqual(['/nvd']);
  expect(() => readSettings({ GLACIS_NVD_API_KEY: 'a secret' })).toThrow(
    /^GLACIS_NVD_API_KEY must be printable ASCII, without spaces.$/,
  );
});

test('the command syncs every feed, and one failure holds up no other', async () => {
  Object.assign(feeds.routes, {
    '/kev.json': file(kevFile('2026-03-02', ['CVE-2099-0001'])),
    '/epss.csv.gz': failing(302, { Location: '/today.csv.gz' }),
    '/today.csv.gz': file(gzipSync(epssFile('2026-03-02', { 'CVE-2099-0001': 0.5 }))),
    '/v10.1.2.tar.gz': file(
      await tarOf({ 'nuclei-templates-10.1.2/http/cves/CVE-2099-0001.yaml': TEMPLATE }),
    ),
  });
  const { code, stdout } = await operator.cli(['feeds', 'sync']);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/cve-list .*Failed. GLACIS_CVE_LIST_URL answered 404/),
  ]);
  expect(await recordOf(operator, 'CVE-2099-0001')).toMatchObject({
    is_kev: true,
    epss_score: 0.5,
    is_template: true,
    release_tag: 'v10.1.2',
  });

  const again = await operator.cli(['feeds', 'sync', 'KEV', 'epss', 'templates', '--json']);
  expect(pluck(JSON.parse(again.stdout), 'syncMessage')).toEqual(Array(3).fill('Nothing has changed.'));
});

test('a broken download is tried again, and a wrong one changes nothing', async () => {
  const next = kevFile('2026-03-03', ['CVE-2099-0002']);
  feeds.mishaps = [breakingOff(next.slice(0, 50)), file('<html>Maintenance</html>', '"2"')];
  expect((await sync('KEV')).lastError).toContain('neither JSON');
  expect((await recordOf(operator, 'CVE-2099-0001')).is_kev).toBe(true);
  feeds.routes['/kev.json'] = file(next, '"2"');
  expect(await sync('KEV')).toMatchObject({
    lastError: null,
    syncMessage: expect.stringContaining('No longer in KEV: 1 CVE.'),
  });
});

test('the CVE list comes whole once, then by its change log while that reaches back far enough', async () => {
  const change = (daysAgo, cveId) => ({
    fetchTime: new Date(Date.now() - daysAgo * DAY_MS),
    updated: [{ cveId }],
  });
  Object.assign(feeds.routes, {
    '/list.tar.gz': file(
      await tarOf({ 'cves/CVE-2097-12345.json': JSON.stringify(cveRecord('CVE-2097-12345')) }),
    ),
    '/cves/deltaLog.json': file(JSON.stringify([change(0, 'CVE-2097-12345'), change(9, 'CVE-2097-0001')])),
    '/cves/2097/12xxx/CVE-2097-12345.json': file(
      JSON.stringify(cveRecord('CVE-2097-12345', { title: 'Renamed' })),
    ),
  });
  await sync('CVE_LIST');
  await sync('CVE_LIST');
  expect((await recordOf(operator, 'CVE-2097-12345')).name).toBe('Renamed');
  feeds.routes['/cves/deltaLog.json'] = file(JSON.stringify([change(0, 'CVE-2097-12345')]));
  await sync('CVE_LIST');
  expect(feeds.requests.map(({ path }) => path.split('/').at(-1))).toEqual([
    'list.tar.gz',
    'deltaLog.json',
    'CVE-2097-12345.json',
    'deltaLog.json',
    'list.tar.gz',
  ]);
});

test('a record that the CVE list lacks holds up no other, and is asked for until it is there', async () => {
  const [late, present] = ['CVE-2097-20001', 'CVE-2097-20002'];
  const serveRecord = (id) =>
    (feeds.routes[`/cves/2097/20xxx/${id}.json`] = file(JSON.stringify(cveRecord(id))));
  const serveLog = (...ids) =>
    (feeds.routes['/cves/deltaLog.json'] = file(
      JSON.stringify([
        { fetchTime: new Date(), new: ids.map((cveId) => ({ cveId })) },
        { fetchTime: new Date(0) },
      ]),
    ));
  const lacking = { lastError: null, syncMessage: expect.stringContaining(`lacks 1 record, like ${late}`) };
  serveLog(late, present);
  serveRecord(present);
  expect(await sync('CVE_LIST')).toMatchObject(lacking);
  expect(await recordOf(operator, present)).toMatchObject({ cve_id: present });
  serveLog();
  expect(await sync('CVE_LIST')).toMatchObject(lacking);
  serveRecord(late);
  expect(await sync('CVE_LIST')).toMatchObject({ syncMessage: expect.not.stringContaining('lacks') });
  expect(await recordOf(operator, late)).toMatchObject({ cve_id: late });

  await setCursor('CVE_LIST', { since: Date.now(), missing: { 'CVE-2097-20003': Date.now() - 8 * DAY_MS } });
  await sync('CVE_LIST');
  expect(feeds.requests.at(-1).path).toBe('/list.tar.gz');
});

const onlyKev = () => ({
  ...feeds.settings,
  ...Object.fromEntries(
    ['EPSS', 'NVD', 'CVE_LIST', 'TEMPLATES'].map((name) => [`GLACIS_${name}_URL`, 'off']),
  ),
});

test('a daily sync starts by itself, survives a stop, and is not repeated within the day', async () => {
  const env = {
    ...(await newDatabase()),
    ...onlyKev(),
    GLACIS_FEED_SYNC: 'daily',
    GLACIS_ADMIN_KEY: 'a-key-for-this-test',
  };
  feeds.mishaps = [() => {}];
  const first = await serveForTest(env);
  await expect.poll(() => feeds.requests).toHaveLength(1);
  expect(await first.stop()).toMatchObject({ code: 0 });

  const second = await serveForTest(env);
  await expect
    .poll(() => stateOf(createClient(second), 'KEV'))
    .toMatchObject({ syncedAt: expect.any(String) });
  await second.stop();

  const third = createClient(await serveForTest(env));
  expect(await sync('EPSS', third)).toMatchObject({
    syncMessage: 'Turned off in the settings.',
    syncedAt: null,
  });
  expect(pluck(feeds.requests, 'path')).toEqual(['/kev.json', '/kev.json']);
});

test.runIf(POSTGRES_URL)('of two servers on one database, one syncs at a time', async () => {
  const env = { ...(await newDatabase()), ...onlyKev(), GLACIS_ADMIN_KEY: 'a-key-for-this-test' };
  const clients = [createClient(await serveForTest(env)), createClient(await serveForTest(env))];
  let release;
  feeds.mishaps = [(...args) => (release = () => feeds.routes['/kev.json'](...args))];
  for (const client of clients) {
    await client.graphql('mutation { feedsSync(kinds: [KEV]) { userErrors { code } } }');
    await expect.poll(() => release).toBeDefined();
  }
  await clients[1].cli(['feeds']);
  release();
  await expect.poll(() => stateOf(clients[1], 'KEV')).toMatchObject({ isSyncing: false, lastError: null });
  expect(feeds.requests).toHaveLength(1);
});
