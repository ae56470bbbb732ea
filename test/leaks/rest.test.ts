import { beforeAll, describe, expect, test } from 'vitest';
import { importLeaks, leak, newLeakTeam } from '../support/leaks.js';
import { pluck } from '../support/records.js';

const FILE = `url,username,password,hardware_id,country,log_date
https://app.example.com/login,ana@example.com,a,D1,PT,2026-01-05
https://wiki.example.org/,Ana@Example.com,b,D1,PT,2026-01-05
https://app.example.com/login,ana@example.com,c,D2,ES,2026-02-01T00:30:00+01:00
,ana@example.com,,,,2025-12-31
https://app.example.com/login,ben@eu.example.com,d,D3,DE,2026-02-10
https://shop.example.com/,cleo@example.net,e,D4,BR,2026-02-11
https://shop.example.com/,dev77,f,,BR,
https://app.example.com/login,eli@notexample.com,g,,,2026-03-01
https://notexample.com/,fay@example.net,h,D5,US,2026-03-01
`;

let team;

beforeAll(async () => {
  team = await newLeakTeam();
  await importLeaks(team, FILE);
});

const month = (Year, Month, CredentialsCount) => ({ Year, Month, CredentialsCount });
const used = (url, Occurrences) => ({ url, Occurrences });
const from = (Country, CredentialsCount) => ({ Country, CredentialsCount });

describe('statistics', () => {
  // Counted from the file above, not from the product's answers.
  const OF_DOMAIN = {
    leak_employees_count: [{ employees: 5 }],
    leak_customers_count: [{ customers: 3 }],
    top_used_urls_by_employees: [
      used('https://app.example.com/login', 3),
      used('https://wiki.example.org/', 1),
    ],
    top_used_urls_by_customers: [
      used('https://shop.example.com/', 2),
      used('https://app.example.com/login', 1),
    ],
    leak_employees_timeline: [month(2025, 12, 1), month(2026, 1, 3), month(2026, 2, 1)],
    leak_customers_timeline: [month(2026, 2, 1), month(2026, 3, 1)],
    employees_sample_data: ['ben@eu.example.com', ...Array(4).fill('ana@example.com')].map((username) => ({
      username,
    })),
    customers_sample_data: ['eli@notexample.com', 'cleo@example.net', 'dev77'].map((username) => ({
      username,
    })),
  };

  test('of an address', async () => {
    const statistics = await team.get('/v1/leaks/stats/email?email=ANA@example.com');
    expect(statistics).toMatchObject({
      ...OF_DOMAIN,
      leak_user_count: [{ user: 4 }],
      leak_devices_count: [{ devices: 2 }],
      combolist_exposure: [{ combolist_exposure: 1 }],
      leak_country_stats: [from('PT', 2), from('ES', 1)],
      top_used_urls_by_user: [used('https://app.example.com/login', 2), used('https://wiki.example.org/', 1)],
      leak_user_timeline: [month(2025, 12, 1), month(2026, 1, 3)],
    });
    expect([statistics.user_sample_data[0], statistics.user_sample_data[3]]).toEqual([
      {
        url: 'https://app.example.com/login',
        username: 'ana@example.com',
        password: '***MASKED***',
        country: 'ES',
        log_date: '2026-01-31T23:30:00Z',
      },
      { username: 'ana@example.com', log_date: '2025-12-31T00:00:00Z' },
    ]);
  });

  test('of a domain', async () => {
    expect(await team.get('/v1/leaks/stats/domain?domain=Example.com')).toMatchObject({
      ...OF_DOMAIN,
      leak_user_count: [{ user: 0 }],
      leak_devices_count: [{ devices: 4 }],
      combolist_exposure: [{ combolist_exposure: 3 }],
      leak_country_stats: [from('BR', 2), from('PT', 2), from('DE', 1), from('ES', 1)],
      user_sample_data: [],
    });
  });

  test.each([
    ['email?email=cleo@example.net', 403],
    ['email?email=eli@notexample.com', 403],
    ['domain?domain=com', 403],
    ['email?email=example.com', 400],
    ['email', 400],
    ['email?email=nobody@example.com', 200],
  ])('%s gives %i', async (path, status) => {
    expect((await team.request('GET', `/v1/leaks/stats/${path}`)).status).toBe(status);
  });
});

describe('the list', () => {
  test.each([
    ['time_range=all_time', 8, false],
    ['domain=shop.example.com', 2, true],
    ['domain=eu.example.com,example.org', 2, true],
    ['email=ANA@example.com', 4, true],
    ['search=WIKI', 1, true],
    ['search=2026-02', 2, true],
    ['search=%25', 0, true],
    ['search=masked', 0, true],
    ['search=fixed', 0, true],
    ['status=open', 8, true],
    ['status=fixed', 0, true],
    ['start_date=2026-01-05&end_date=2026-02-10', 4, true],
  ])('%s finds %i', async (query, total_leaks, filtered) => {
    expect(await team.get(`/v1/leaks/domain?${query}`)).toMatchObject({ total_leaks, filtered });
  });

  test('pages by number, latest first', async () => {
    const pages = [];
    for (const page of [1, 2, 3, 4])
      pages.push(await team.get(`/v1/leaks/domain?limit=3&page_number=${page}`));
    expect(pages[1]).toMatchObject({ total_leaks: 8, total_pages: 3, current_page: 2, search_query: '' });
    expect(pluck(pages[0].data, 'username')).toEqual([
      'eli@notexample.com',
      'cleo@example.net',
      'ben@eu.example.com',
    ]);
    expect(new Set(pages.flatMap(({ data }) => pluck(data, 'id'))).size).toBe(8);
  });

  test('sorts by and searches every field', async () => {
    const own = await newLeakTeam();
    const texts = ['country', 'host_username', 'hostname', 'os', 'source', 'hardware_id', 'malware_path'];
    const records = [2, 3, 1].map((rank) => ({
      ...Object.fromEntries(texts.map((field) => [field, `the ${field} ${rank}`])),
      url: `https://site${rank}.example.com/`,
      username: `user${rank}@example.com`,
      device_ip: `192.0.2.${rank * 5}`,
      log_date: `2026-0${rank}-01T00:00:00Z`,
    }));
    await importLeaks(own, records);
    const list = async (query) => (await own.get(`/v1/leaks/domain?${query}`)).data;
    const [second, third, first] = records;
    for (const [field, value] of Object.entries(second)) {
      expect(await list(`sort_by=${field}&sort_order=asc`), field).toMatchObject([first, second, third]);
      expect(await list(`sort_by=${field}&sort_order=desc`), field).toMatchObject([third, second, first]);
      expect(await list(`search=${encodeURIComponent(value)}`), field).toMatchObject([second]);
    }
  });

  test('a time range reaches back from now', async () => {
    const own = await newLeakTeam();
    const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
    // Tomorrow is in every range, even if the month ends while this runs.
    await importLeaks(
      own,
      [-1, 40, 120, 300, 400].map((days) => leak('ana@example.com', { log_date: daysAgo(days) })),
    );
    const totals = { current_month: 1, last_month: 1, last_3_months: 2, last_6_months: 3, last_12_months: 4 };
    for (const [range, total] of Object.entries(totals))
      expect((await own.get(`/v1/leaks/domain?time_range=${range}`)).total_leaks, range).toBe(total);
    expect(
      (await own.get(`/v1/leaks/domain?time_range=last_12_months&start_date=${daysAgo(50)}`)).total_leaks,
    ).toBe(2);
  });

  test.each(['sort_by=password', 'page_number=0', 'limit=1001', 'time_range=soon', 'domain=a/b'])(
    '%s is refused',
    async (query) => {
      expect(await team.request('GET', `/v1/leaks/domain?${query}`)).toMatchObject({
        status: 400,
        body: { param: query.split('=')[0] },
      });
    },
  );
});

test('leaks are marked by id or by selectors, and never by none', async () => {
  const own = await newLeakTeam();
  await importLeaks(own, FILE);
  const mark = (body) => own.request('POST', '/v1/leaks/status', { status: 'fixed', ...body });
  const [{ id }] = (await own.get('/v1/leaks/domain')).data;
  expect((await mark({ leakid: id })).body).toMatchObject({
    status: 'success',
    leak_id: id,
    new_status: 'fixed',
  });
  expect((await own.rest('POST', '/v1/leaks/info', { leakid: id })).data).toMatchObject({
    id,
    status: 'fixed',
  });
  expect((await mark({ email: 'ana@example.com' })).body.count).toBe(4);
  expect((await mark({ leakids: [id, 'gone'], status: 'open' })).body.message).toBe(
    'Marked 1 leak unfixed. 1 id matched none.',
  );
  for (const body of [
    {},
    { leakids: [], domain: 'example.com' },
    { emial: 'a' },
    { search: ' ' },
    { email: '', domain: 'example.com' },
    { domain: '', search: 'example' },
  ])
    expect((await mark(body)).status).toBe(400);
  expect((await mark({ leakid: 'gone' })).status).toBe(404);
  expect((await own.get('/v1/leaks/domain?status=fixed')).total_leaks).toBe(4);
});
