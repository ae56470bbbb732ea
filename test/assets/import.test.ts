import { beforeEach, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { day, match, pluck, probe } from '../support/records.js';

const HOST = 'app.example.com';
let team;

beforeEach(async () => {
  team = await newTeam();
});

const contents = async (client = team) =>
  (await client.get('/v1/asset/enumerate/contents?sort_asc=name')).data;

const CERTIFICATE = {
  serial: '0A:1B',
  subject_cn: HOST,
  subject_an: [HOST, 'example.com'],
  subject_org: ['Example', 'Inc'],
  issuer_org: ['Test CA'],
  not_before: '2026-01-01T00:00:00Z',
  not_after: '2026-02-01T00:00:00Z',
  expired: true,
  self_signed: true,
};

test('every field that httpx supplies reaches the REST record', async () => {
  const { id } = await team.rest(
    'POST',
    '/v1/assets?name=Weekly',
    JSON.stringify(
      probe(HOST, {
        a: ['192.0.2.2', '192.0.2.1'],
        aaaa: ['2001:DB8::1'],
        cname: ['Edge.Example.net.'],
        title: 'Shop',
        webserver: 'nginx',
        method: 'GET',
        content_length: 0,
        cdn_name: 'examplecdn',
        body: '<p>Hi',
        screenshot_path: 'shots/app.png',
        tech: ['PHP', 'Nginx:1.25'],
        technology_details: { PHP: { website: 'https://php.example' } },
        chain_status_codes: [301, 200],
        location: '/home',
        favicon: '-123',
        favicon_body: 'AAAB',
        asn: { as_number: 'AS64496', as_name: 'example', as_country: 'NL', as_range: ['192.0.2.0/24'] },
        tls: CERTIFICATE,
        words: 2,
      }),
    ),
  );
  expect(await contents()).toEqual([
    {
      id: expect.any(Number),
      enumeration_id: id,
      enumeration_name: 'Weekly',
      name: `${HOST}:443`,
      host: HOST,
      port: 443,
      type: 'http',
      created_at: day(1),
      last_seen_at: day(1),
      updated_at: expect.any(String),
      labels: [],
      is_new: false,
      vulnerabilities: 0,
      asset_hash: expect.stringMatching(/^[\da-f]{32}$/),
      domain_name: 'example.com',
      ip: ['192.0.2.1', '192.0.2.2', '2001:db8::1'],
      cname: ['edge.example.net'],
      status_code: 200,
      content_length: 0,
      title: 'Shop',
      webserver: 'nginx',
      method: 'GET',
      cdn_name: 'examplecdn',
      body: '<p>Hi',
      screenshot_path: 'shots/app.png',
      technologies: ['Nginx:1.25', 'PHP'],
      technology_details: { PHP: { website: 'https://php.example' } },
      chain_status_codes: ['301', '200'],
      redirect_location: '/home',
      favicon: '-123',
      favicon_body: 'AAAB',
      asn: { as_number: 'AS64496', as_name: 'example', as_country: 'NL', as_range: ['192.0.2.0/24'] },
      tls_serial_number: '0A:1B',
      tls_subject_cn: HOST,
      tls_subject_an: [HOST, 'example.com'],
      tls_subject_org: 'Example, Inc',
      tls_issuer_org: 'Test CA',
      tls_not_before: '2026-01-01T00:00:00Z',
      tls_not_after: '2026-02-01T00:00:00Z',
      tls_expired: true,
      tls_self_signed: true,
      tls_mismatched: false,
      tls_revoked: false,
      tls_untrusted: false,
      extended_metadata: { httpx: { url: `https://${HOST}`, words: 2 } },
      source_type: 'httpx',
      source: [],
    },
  ]);
});

const NMAP = `<!-- a licence -->\n<?xml version="1.0"?><nmaprun start="1772355600"><host><status state="up"/>
  <address addr="192.0.2.1" addrtype="ipv4"/><hostnames><hostname name="${HOST}" type="user"/><hostname name="ptr.example.net" type="PTR"/></hostnames>
  <ports><port protocol="tcp" portid="22"><state state="open"/><service name="ssh" product="OpenSSH" version="9.6" method="probed"/></port>
  <port protocol="tcp" portid="23"><state state="closed"/></port>
  <port protocol="tcp" portid="443"><state state="open"/><service name="http" tunnel="ssl" product="nginx" method="probed"/></port></ports></host></nmaprun>`;

test.each([
  [
    'naabu',
    [
      { host: HOST, ip: '192.0.2.1', port: 22, tls: false, 'cdn-name': 'cdn' },
      { ip: '192.0.2.9', port: 25 },
    ],
    [
      { name: '192.0.2.9:25', ip: ['192.0.2.9'] },
      { name: `${HOST}:22`, type: 'port', ip: ['192.0.2.1'], cdn_name: 'cdn', source_type: 'naabu' },
    ],
  ],
  [
    "naabu's upload",
    [
      { Host: HOST, IP: '192.0.2.1', Ports: [{ port: 22, protocol: 'tcp' }, { port: 80 }] },
      { Host: '', IP: '192.0.2.9', Ports: null },
    ],
    [{ name: '192.0.2.9', type: 'dns' }, { name: `${HOST}:22`, ip: ['192.0.2.1'] }, { name: `${HOST}:80` }],
  ],
  [
    'subfinder',
    [{ host: 'a.dev.example.com', input: 'dev.example.com', sources: ['crtsh', 'wayback'], ip: '192.0.2.1' }],
    [
      {
        name: 'a.dev.example.com',
        type: 'dns',
        domain_name: 'dev.example.com',
        ip: ['192.0.2.1'],
        source: [{ source: 'crtsh' }, { source: 'wayback' }],
      },
    ],
  ],
  [
    'dnsx',
    [
      {
        host: HOST,
        status_code: 'NOERROR',
        a: ['192.0.2.1'],
        cname: ['edge.example.net'],
        mx: ['mx.example.com'],
        asn: { 'as-number': 'AS64496' },
      },
      { host: 'gone.example.com', status_code: 'NXDOMAIN' },
    ],
    [
      {
        name: HOST,
        ip: ['192.0.2.1'],
        cname: ['edge.example.net'],
        asn: { as_number: 'AS64496' },
        extended_metadata: { dnsx: { mx: ['mx.example.com'] } },
      },
    ],
  ],
  [
    'tlsx',
    [
      { host: HOST, ip: '192.0.2.1', port: '8443', probe_status: true, ...CERTIFICATE },
      { host: 'down.example.com', port: '443', probe_status: false },
    ],
    [{ name: `${HOST}:8443`, tls_expired: true, tls_issuer_org: 'Test CA', source_type: 'tlsx' }],
  ],
  [
    'nmap',
    NMAP,
    [
      { name: `${HOST}:22`, type: 'port', technologies: ['OpenSSH:9.6'], created_at: day(1) },
      { name: `${HOST}:443`, type: 'http', webserver: 'nginx' },
    ],
  ],
  [
    'a list',
    ['# ours', 'Bücher.Example.com.', 'https://app.example.com/login', '[2001:db8::1]:8080', '"192.0.2.1";;'],
    [
      { name: '192.0.2.1' },
      { name: '[2001:db8::1]:8080', host: '2001:db8::1' },
      { name: `${HOST}:443`, type: 'http' },
      { name: 'xn--bcher-kva.example.com' },
    ],
  ],
])('reads %s, and finds no news in it a second time', async (_tool, content, expected) => {
  expect(await team.importAssets(content)).toMatchObject({ rejected_count: 0, new_assets: expected.length });
  expect(await contents()).toMatchObject(expected);
  expect(await team.importAssets(content)).toMatchObject({ created: 0, updated: 0 });
});

test('the newest record wins for the fields it carries, in whatever order the files come', async () => {
  const records = [
    probe(HOST, { title: 'Old', webserver: 'nginx', tech: ['PHP', 'Nginx'], tls: CERTIFICATE }),
    probe(HOST, { timestamp: day(2), title: 'New', tech: ['Caddy'], a: ['192.0.2.1'] }),
    { host: HOST, port: '443', probe_status: true, subject_cn: 'renewed', timestamp: day(3) },
    { host: HOST, port: 443, ip: '192.0.2.2', timestamp: day(4) },
  ];
  for (const order of [records, records.toReversed()]) {
    const client = await newTeam();
    for (const record of order) await client.importAssets([record]);
    const [asset] = await contents(client);
    expect(asset).toMatchObject({
      title: 'New',
      webserver: 'nginx',
      technologies: ['Caddy'],
      ip: ['192.0.2.2'],
      tls_subject_cn: 'renewed',
      tls_expired: false,
      type: 'http',
      source_type: 'naabu',
      created_at: day(1),
      last_seen_at: day(4),
    });
    expect(asset).not.toHaveProperty('tls_issuer_org');
  }
});

test('labels outlive imports', async () => {
  await team.importAssets([probe(HOST)]);
  await team.graphql(
    `mutation { assetsLabel(filter: {hosts: ["${HOST}"]}, labels: ["prod"]) { changedCount } }`,
  );
  await team.importAssets([probe(HOST, { timestamp: day(2), title: 'New' })]);
  expect(await team.assets('title labels')).toEqual([{ title: 'New', labels: ['prod'] }]);
});

test('nuclei output is refused as assets', async () => {
  const { status, body } = await team.request('POST', '/v1/assets', JSON.stringify(match(HOST)));
  expect([status, body.message]).toEqual([400, expect.stringContaining('import it as findings')]);
});

describe('enumerations', () => {
  const homes = async () => pluck(await contents(), 'enumeration_name');

  test('an asset that only findings name is in the standing one, until another sees it', async () => {
    await team.importFindings([match(HOST)]);
    expect(await homes()).toEqual(['Named by findings']);
    const { id } = await team.rest('POST', '/v1/assets?name=Weekly', `${HOST}:443`);
    expect(await team.assets('enumerations { nodes { name } }')).toEqual([
      { enumerations: { nodes: [{ name: 'Weekly' }] } },
    ]);
    await team.rest('DELETE', `/v1/asset/enumerate/${id}`);
    expect(await homes()).toEqual(['Named by findings']);
    const [{ enumeration_id: standingId }] = await contents();
    expect(await team.request('DELETE', `/v1/asset/enumerate/${standingId}`)).toMatchObject({ status: 409 });
  });

  test('an asset shows the one being listed, or else the latest to see it', async () => {
    const later = await team.importAssets([probe(HOST, { timestamp: day(2) })]);
    const earlier = await team.importAssets([probe(HOST)]);
    expect(pluck(await contents(), 'enumeration_id')).toEqual([later.id]);
    expect(
      pluck((await team.get(`/v1/asset/enumerate/${earlier.id}/contents`)).data, 'enumeration_id'),
    ).toEqual([earlier.id]);
  });

  test('replacing the contents unlinks assets, unless part of the file was unreadable', async () => {
    const { id } = await team.importAssets(['a.example.com', 'b.example.com']);
    const replace = (content) => team.rest('PATCH', `/v1/assets/${id}/contents?update_type=replace`, content);
    const listed = async () => pluck(await team.assets('host', { enumerationId: id }), 'host');
    expect(await replace('c.example.com\nb example.com')).toMatchObject({
      warning: expect.stringContaining('kept, not replaced'),
    });
    expect(await listed()).toEqual(['a.example.com', 'b.example.com', 'c.example.com']);
    expect(await replace('')).toMatchObject({ warning: expect.stringContaining('empty') });
    const uploader = await team.withKey({ access: 'UPLOAD' });
    expect(
      await uploader.request('PATCH', `/v1/assets/${id}/contents?update_type=replace`, 'b.example.com'),
    ).toMatchObject({ status: 403 });
    await replace('b.example.com');
    expect(await listed()).toEqual(['b.example.com']);
    expect(await team.count('assets')).toBe(3);
  });
});
