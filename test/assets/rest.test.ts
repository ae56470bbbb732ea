import { beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { day, probe } from '../support/records.js';

let team, enumerationId;

beforeAll(async () => {
  team = await newTeam();
  enumerationId = (
    await team.importAssets([
      probe('a.example.com', {
        timestamp: undefined,
        title: 'Hello, World',
        tech: ['Nginx:1.25'],
        a: ['192.0.2.1'],
        favicon: '-12',
        content_length: 5,
      }),
      probe('b.example.com', {
        timestamp: day(3),
        title: 'Login',
        status_code: 403,
        tech: ['PHP'],
        cname: ['edge.example.net'],
        screenshot_path: 'b.png',
      }),
      { ip: '198.51.100.1', port: 22, timestamp: day(2) },
    ])
  ).id;
  await team.importAssets([{ host: 'badexample.com', source: 'crtsh', timestamp: day(1) }]);
  await team.graphql('mutation { assetsLabel(filter: {ports: [22]}, labels: ["Legacy"]) { changedCount } }');
});

const hostsOf = ({ data }) => data.map(({ host }) => host.replace('.example.com', '')).join(' ');

test.each([
  ['', 'a b 198.51.100.1 badexample.com'],
  ['search=EXAMPLE.COM:44', 'a b'],
  ['host=B.example.com, badexample.com', 'b badexample.com'],
  ['domain=example.com', 'a b'],
  ['port=22', '198.51.100.1'],
  ['status_code=403,404', 'b'],
  ['title=hello, world', 'a'],
  ['title=Login,Other', 'b'],
  ['content_length=5', 'a'],
  ['favicon=-12', 'a'],
  ['cname=Edge.example.net.', 'b'],
  ['technologies=nginx', 'a'],
  ['technologies=Nginx:1.25,php', 'a b'],
  ['technologies=nginx:1.2', ''],
  ['ip=192.0.2.1', 'a'],
  ['ip=198.51.100.0/24', '198.51.100.1'],
  ['labels=legacy', '198.51.100.1'],
  ['is_tech=true', 'a b'],
  ['is_tech=false&is_new=false&time=all_time', 'a b 198.51.100.1 badexample.com'],
  ['is_favicon=true', 'a'],
  ['is_screenshot=1', 'b'],
  ['is_new=true', 'a'],
  ['time=last_month', 'a'],
  ['only_dns=true', 'a b badexample.com'],
  ['only_ip=true', '198.51.100.1'],
  ['sort_asc=name', '198.51.100.1 a b badexample.com'],
  ['sort_desc=status_code,port&limit=3&offset=1', 'a 198.51.100.1 badexample.com'],
])('?%s', async (query, expected) => {
  expect(hostsOf(await team.get(`/v1/asset/enumerate/contents?${query}`))).toBe(expected);
});

test.each(['custom_filter=size:1', 'ip=10.0', 'status_code=ok', 'sort_desc=size'])(
  '?%s is a 400',
  async (query) => {
    expect(await team.request('GET', `/v1/asset/enumerate/contents?${query}`)).toMatchObject({
      status: 400,
      body: { param: query.split('=')[0] },
    });
  },
);

test.each([
  ['technologies:nginx OR status_code:>=400', 'a b'],
  ['domain:example.com NOT title:"hello, w"', 'b'],
  ['ip:198.51.100.0/24 labels:legacy type:port', '198.51.100.1'],
  ['NOT port:* source:crtsh', 'badexample.com'],
  ['login', 'b'],
  [
    'host:*.example.com created_at:2026-03-03 vulnerabilities:0 tls_expired:false enumeration_name:import',
    'b',
  ],
  ['title:100%', ''],
])('custom_filter %s, encoded twice or once', async (filter, expected) => {
  const once = encodeURIComponent(filter);
  for (const value of [encodeURIComponent(once), once]) {
    expect(hostsOf(await team.get(`/v1/asset/enumerate/contents?custom_filter=${value}`)), value).toBe(
      expected,
    );
  }
});

test('every field that custom_filter names can be asked about', async () => {
  const ask = (filter) => team.request('GET', `/v1/asset/enumerate/contents?custom_filter=${filter}`);
  const fields = /The fields are (.*)\./.exec((await ask('size:1')).body.message)[1].split(', ');
  expect(fields).not.toContain('body');
  for (const field of fields)
    expect([(await ask(`${field}:*`)).status, (await ask(`${field}:true`)).status], field).toContain(200);
});

test("one enumeration's contents take the same parameters", async () => {
  const page = await team.get(`/v1/asset/enumerate/${enumerationId}/contents?only_dns=true&limit=1&offset=1`);
  expect([hostsOf(page), page]).toMatchObject([
    'b',
    { current_page: 2, total_pages: 2, total_results: 2, result_count: 1 },
  ]);
});
