import { beforeAll, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { estate } from '../support/estate.js';
import { createGroup } from '../support/inventory.js';
import { day, match, pluck, probe } from '../support/records.js';

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

const membersOf = async (team, id) =>
  pluck((await team.get(`/v1/asset/enumerate/${id}/contents?sort_asc=host`)).data, 'host')
    .map((host) => host[0])
    .join('');

describe('grouping', () => {
  let team, id;
  beforeAll(async () => ({ team, id } = await estate()));
  const buckets = (query) => team.get(`/v1/asset/enumerate/${id}/filters?group_by=${query}`);

  test.each([
    ['host', 'a.example.com 1, b.example.com 1, c.example.org 1'],
    ['port', '443 2, 8443 1'],
    ['ip', '192.0.2.10 2, 192.0.2.9 1'],
    ['cname', 'edge.example.net 1'],
    ['technologies', 'Nginx 2, PHP 1'],
    ['status_code', '200 2, 403 1'],
    ['content_length', '100 1, 20 1'],
    ['title', 'LOGIN 2, =1+1 1'],
    ['webserver', 'nginx 1'],
    ['favicon', '-12 1'],
    ['domain', 'example.com 2, example.org 1'],
    ['labels', 'Prod 2'],
    ['content_length&sort_asc=content_length', '20 1, 100 1'],
    ['ip&sort_asc=ip', '192.0.2.9 1, 192.0.2.10 2'],
    ['port&sort_desc=port', '8443 1, 443 2'],
    ['domain&sort_desc=status_code', 'example.org 1, example.com 2'],
    ['domain&sort_asc=ip', 'example.org 1, example.com 2'],
    ['host&start_date=2026-03-05&end_date=2026-03-05', 'b.example.com 1'],
    ['host&time=last_day', 'c.example.org 1'],
  ])('by %s', async (query, expected) => {
    expect((await buckets(query)).data.map(({ value, count }) => `${value} ${count}`).join(', ')).toBe(
      expected,
    );
  });

  test('buckets are paged, and say what else is known', async () => {
    expect(await buckets('host&limit=2&offset=2')).toMatchObject({
      current_page: 2,
      total_pages: 2,
      total_results: 3,
      result_count: 1,
    });
    expect(await buckets('host&offset=9')).toMatchObject({ total_results: 3, data: [] });
    expect((await buckets('technologies')).data[0]).toMatchObject({
      categories: ['Web servers'],
      website: 'https://nginx.example',
      cpe: expect.stringContaining('f5:nginx'),
    });
    expect((await buckets('favicon')).data).toMatchObject([{ favicon_body: 'aWNvbg==' }]);
    expect((await buckets('port')).data).toMatchObject([{ port: 443, technologies: 2 }, { technologies: 0 }]);
  });

  test.each([
    ['ID/filters', 400],
    ['ID/filters?group_by=size', 400],
    ['nothing/filters?group_by=host', 404],
    ['ID/export?format=pdf', 400],
    ['ID/export?custom_filter=size:1', 400],
  ])('%s is a %i', async (path, status) => {
    expect((await team.request('GET', `/v1/asset/enumerate/${path.replace('ID', id)}`)).status).toBe(status);
  });
});

describe('groups', () => {
  test('are evaluated live, and change by append or replace', async () => {
    const { team } = await estate();
    const id = await createGroup(team, { port: '443' });
    const update = (query, body) => team.rest('PATCH', `/v1/asset/enumerate/group/${id}${query}`, body);
    await team.importAssets([probe('d.example.com')]);
    expect(await membersOf(team, id)).toBe('abd');
    await update('', { filters: { port: '8443', is_tech: false, host: null } });
    expect(await membersOf(team, id)).toBe('abcd');
    await update('?update_type=append', { filters: { is_tech: true } });
    expect(await membersOf(team, id)).toBe('ab');
    await update('', { filters: { time: 'last_day' }, update_type: 'replace', name: 'Recent' });
    expect(await membersOf(team, id)).toBe('co');
    const listed = await team.get('/v1/asset/enumerate?offset=2&limit=2');
    expect(listed).toMatchObject({
      total_results: 4,
      data: [{ enumeration_type: 'uploaded' }, { id, name: 'Recent', total_assets: 2 }],
    });
    expect(listed.data[1].asset_group_filters).toEqual({ time: 'last_day' });
    await team.rest('DELETE', `/v1/asset/enumerate/group/${id}`);
    expect((await team.request('GET', `/v1/asset/enumerate/${id}/contents`)).status).toBe(404);
    expect(await team.count('assets')).toBe(5);
  });

  test('work inside other filters and groups, but not in a circle', async () => {
    const { team } = await estate();
    await team.importFindings([match('a.example.com'), match('z.example.com')]);
    const inner = await createGroup(team, { labels: 'prod' });
    const outer = await createGroup(team, { enumeration_id: inner, is_favicon: true });
    expect(await team.findings('host', { asset: { enumerationId: outer } })).toEqual([
      { host: 'a.example.com' },
    ]);
    for (const filters of [{ enumeration_id: outer }, { custom_filter: 'size:1' }, { colour: 'red' }]) {
      expect((await team.request('PATCH', `/v1/asset/enumerate/group/${inner}`, { filters })).status).toBe(
        400,
      );
    }
    expect(await membersOf(team, inner)).toBe('ab');
  });
});

describe('deleting assets', () => {
  test('refuses whatever selects everything, and can be tried first', async () => {
    const { team } = await estate();
    const remove = (body, client = team) => client.request('DELETE', '/v1/asset', body);
    for (const filters of [
      undefined,
      {},
      { is_new: false, host: ' , ', domain: [], time: 'all_time', search: ' ', port: null },
      { custom_filter: '*' },
      { custom_filter: 'host:* OR port:22' },
      { ip: '0.0.0.0/0' },
      { start_date: '1970-01-01', end_date: '2999-01-01' },
      { enumeration_id: await createGroup(team, {}) },
      { port: '443', hots: 'a.example.com' },
    ]) {
      expect((await remove({ filters })).status, JSON.stringify(filters)).toBe(400);
    }
    const filters = { port: 443 };
    expect((await remove({ filters, dryrun: true })).status).toBe(400);
    expect((await remove({ filters }, await team.withMember('MEMBER'))).status).toBe(403);
    expect((await remove({ filters, dry_run: true })).body.asset_count).toBe(2);
    expect(await team.count('assets')).toBe(4);
  });

  test('takes a list of titles whole, and no group within a query', async () => {
    const team = await newTeam();
    const titles = ['Login, Admin', 'Login', 'Admin', 'Shop'];
    await team.importAssets(titles.map((title, index) => probe(`h${index}.example.com`, { title })));
    const filters = { custom_filter: `NOT enumeration_id:${await createGroup(team, { title: 'Shop' })}` };
    expect((await team.request('DELETE', '/v1/asset', { filters })).status).toBe(400);
    await team.rest('DELETE', '/v1/asset', { filters: { title: ['Login, Admin', 'Shop'] } });
    expect(pluck(await team.assets('title'), 'title')).toEqual(['Login', 'Admin']);
  });

  test('keeps findings and their history, which link again', async () => {
    const { team } = await estate();
    await team.importFindings([match('a.example.com')]);
    await team.setStatus({ isLive: true }, 'TRIAGED');
    expect(await team.rest('DELETE', '/v1/asset', { filters: { host: 'a.example.com' } })).toMatchObject({
      asset_count: 1,
    });
    expect((await team.graphql('{ auditEntries { nodes { action details } } }')).nodes).toContainEqual({
      action: 'ASSETS_DELETED',
      details: expect.objectContaining({ count: 1 }),
    });
    const selection = 'history { totalCount } asset { liveFindingCount labels }';
    expect(await team.findings(selection)).toEqual([{ history: { totalCount: 1 }, asset: null }]);
    await team.importAssets([probe('a.example.com')]);
    expect(await team.findings(selection)).toEqual([
      { history: { totalCount: 1 }, asset: { liveFindingCount: 1, labels: [] } },
    ]);
  });
});

test("an asset's history has each change once, and a renewed certificate is no longer about to expire", async () => {
  const team = await newTeam();
  const first = probe('a.example.com', {
    title: 'Old',
    tech: ['PHP:7'],
    tls: { serial: '01', not_after: inDays(5) },
  });
  const second = {
    ...first,
    timestamp: day(2),
    title: 'New',
    status_code: 401,
    tech: ['PHP:8'],
    tls: { serial: '02', not_after: inDays(90) },
  };
  const expiring = () =>
    team.assets('host', { certificateExpiresWithinDays: 30 }, [{ field: 'CERTIFICATE_EXPIRY' }]);
  await team.importAssets([first, probe('lapsed.example.com', { tls: { not_after: inDays(-1) } })]);
  expect(await expiring()).toEqual([{ host: 'a.example.com' }]);
  for (const record of [second, second, first]) await team.importAssets([record]);
  expect(await expiring()).toEqual([]);
  const [{ history }] = await team.assets('history(orderBy: [{field: CREATED}]) { nodes { kind from to } }');
  expect(history.nodes).toEqual([
    { kind: 'NEW', from: null, to: 'a.example.com:443' },
    { kind: 'TITLE', from: 'Old', to: 'New' },
    { kind: 'STATUS_CODE', from: '200', to: '401' },
    { kind: 'TECHNOLOGIES', from: 'PHP:7', to: 'PHP:8' },
    {
      kind: 'CERTIFICATE',
      from: expect.stringContaining('serial 01'),
      to: expect.stringContaining('serial 02'),
    },
  ]);
});
