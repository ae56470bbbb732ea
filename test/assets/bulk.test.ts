import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { createGroup, download } from '../support/inventory.js';
import { day, hosts, match, miss, pluck, probe } from '../support/records.js';

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

async function estate() {
  const team = await newTeam();
  const { id } = await team.importAssets([
    probe('a.example.com', {
      title: 'Login',
      tech: ['Nginx:1.25', 'PHP'],
      technology_details: { Nginx: { categories: ['Web servers'], website: 'https://nginx.example' } },
      cpe: ['cpe:2.3:a:f5:nginx:*:*:*:*:*:*:*:*'],
      a: ['192.0.2.10', '192.0.2.9'],
      cname: ['edge.example.net'],
      webserver: 'nginx',
      favicon: '-12',
      favicon_body: 'aWNvbg==',
      content_length: 100,
    }),
    probe('b.example.com', {
      title: 'LOGIN',
      tech: ['Nginx'],
      a: ['192.0.2.10'],
      content_length: 20,
      timestamp: day(5),
    }),
    probe('c.example.org', { title: '=1+1', status_code: 403, port: '8443', timestamp: undefined }),
  ]);
  await team.importAssets([{ host: 'other.example.net', source: 'crtsh' }]);
  await team.rest('PATCH', '/v1/asset/labels', { filters: { domain: ['example.com'] }, labels: ['Prod'] });
  return { team, id };
}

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

describe('exports', () => {
  test('keep a cell that starts like a formula as text', async () => {
    const { team, id } = await estate();
    await team.importFindings([match('a.example.com', { info: { name: '@SUM(A1);-2,"x"' } })]);
    const rows = parse(await download(team, `/v1/asset/enumerate/${id}/export?format=csv`), {
      columns: true,
    });
    expect(rows).toMatchObject([
      { title: 'Login', technologies: 'Nginx:1.25,PHP', vulnerabilities: '1' },
      { title: 'LOGIN' },
      { title: "'=1+1" },
    ]);
    expect(parse(await download(team, '/v1/scans/results/export?type=csv'), { columns: true })).toMatchObject(
      [{ name: `'@SUM(A1);-2,"x"`, vuln_status: 'open', is_regression: 'false' }],
    );
  });

  test('hold every row of a list longer than a page, as the list shows it', async () => {
    const team = await newTeam();
    const { id } = await team.importFindings(hosts(520).map((host) => match(host)));
    const lines = (await download(team, `/v1/scans/${id}/export?type=jsonl`)).trimEnd().split('\n');
    expect(new Set(lines).size).toBe(520);
    const [listed] = (await team.get('/v1/scans/results?host=h0007.example.com')).data;
    expect(lines.map((line) => JSON.parse(line))).toContainEqual(listed);
    expect(await team.rest('POST', '/v1/scans/results/export', { host: ['h0007.example.com'] })).toEqual([
      listed,
    ]);
    expect(await team.get('/v1/asset/enumerate/export')).toHaveLength(520);
    expect(await team.get('/v1/asset/enumerate/export?port=1')).toEqual([]);
    expect((await team.request('GET', `/v1/scans/${id}/export?type=pdf`)).body.message).toContain(
      'json, jsonl, csv',
    );
  });

  test('glacis export writes them, and refuses a misspelt filter', async () => {
    const { team } = await estate();
    const file = join(mkdtempSync(join(tmpdir(), 'glacis-export-')), 'assets.jsonl');
    await team.cli(['export', 'assets', 'custom_filter=title:login NOT technologies:php', '-o', file]);
    expect(JSON.parse(readFileSync(file, 'utf8')).host).toBe('b.example.com');
    expect((await team.cli(['export', 'findings'])).stdout).toMatch(/^vuln_id,name,.*\r\n$/);
    expect((await team.cli(['export', 'assets', 'prot=443'])).stderr).toContain('is not a filter');
    expect((await team.cli(['export', 'assets', 'port=web'])).stderr).toContain('port is not valid');
  });
});

test('findings are counted by attribute, and summed up', async () => {
  const team = await newTeam();
  const info = {
    name: 'Log4Shell',
    severity: 'critical',
    tags: ['rce', 'exposure'],
    classification: { 'cve-id': 'CVE-2021-44228' },
  };
  await team.importFindings([match('a.example.com'), match('b.example.com')]);
  const { id } = await team.importFindings([
    match('a.example.com', { 'template-id': 'log4shell', info, timestamp: undefined }),
    miss('b.example.com'),
  ]);
  expect(await team.get('/v1/scans/results/filters?type=template')).toMatchObject({
    new_matched: 1,
    data: [
      { value: 'git-config', name: 'Git config', severity: 'medium', count: 2 },
      { value: 'log4shell', name: 'Log4Shell', severity: 'critical', count: 1 },
    ],
  });
  const totals = {
    severity: 2,
    vuln_status: 2,
    host: 2,
    port: 1,
    target: 2,
    labels: 0,
    tags: 2,
    category: 0,
  };
  for (const [type, total] of Object.entries(totals)) {
    expect((await team.get(`/v1/scans/results/filters?type=${type}`)).total_results, type).toBe(total);
  }
  expect((await team.get('/v1/scans/results/stats')).stats).toMatchObject({
    total_count: 3,
    matched: 2,
    not_matched: 1,
    cves: 1,
    severity: { critical: 1, medium: 2, low: 0 },
    vuln_status: { open: 2, fixed: 1 },
    total_scan: 2,
    total_target: 2,
    total_template: 2,
  });
  expect((await team.get(`/v1/scans/results/stats?scan_id=${id}`)).stats.total_count).toBe(1);
});
