// The inventory says what is true now.
import { beforeEach, describe, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { day, match, pluck, probe, readCase } from '../support/records.js';

const HOST = 'app.example.com';
let team;

beforeEach(async () => {
  team = await newTeam();
});

const importCases = async (...files) => {
  for (const file of files)
    expect(await team.importAssets(readCase(file))).toMatchObject({ rejected_count: 0 });
};

/** What the records make of an empty team, which must be the same in one file or several, in either order. */
async function inAnyOrder(records, selection) {
  const results = [];
  for (const files of [
    [records],
    records.map((each) => [each]),
    records.toReversed().map((each) => [each]),
  ]) {
    const client = await newTeam();
    for (const file of files) await client.importAssets(file);
    results.push(await client.assets(selection));
    expect(await client.importAssets(records)).toMatchObject({ created: 0, updated: 0 });
  }
  expect(results.slice(1)).toEqual([results[0], results[0]]);
  return results[0];
}

const port = (number, state, { protocol = 'tcp', service = '' } = {}) =>
  `<port protocol="${protocol}" portid="${number}"><state state="${state}"/>${service}</port>`;
const nmap = (time, ports, { address = '192.0.2.1', head = '' } = {}) =>
  `<nmaprun start="${Date.parse(time) / 1000}">${head}<host><address addr="${address}"/><hostnames><hostname name="${HOST}" type="user"/></hostnames><ports>${ports}</ports></host></nmaprun>`;
const naabu = (ip, timestamp) => ({ host: HOST, ip, port: 443, protocol: 'tcp', tls: false, timestamp });

describe('services', () => {
  test('16: TCP and UDP on one port are both kept', async () => {
    await importCases('16-tcp-and-udp.xml');
    expect(await team.assets('port webserver technologies services { transport product }')).toEqual([
      {
        port: 53,
        webserver: null,
        technologies: ['Unbound:1.19.0', 'dnsmasq:2.80'],
        services: [
          { transport: 'TCP', product: 'Unbound' },
          { transport: 'UDP', product: 'dnsmasq' },
        ],
      },
      { port: 161, webserver: null, technologies: [], services: [{ transport: 'UDP', product: null }] },
      {
        port: 443,
        webserver: 'nginx/1.24.0',
        technologies: ['OpenVPN', 'nginx:1.24.0'],
        services: [
          { transport: 'TCP', product: 'nginx' },
          { transport: 'UDP', product: 'OpenVPN' },
        ],
      },
    ]);
    expect((await team.get('/v1/asset/enumerate/contents?port=161')).data).toMatchObject([
      { services: [{ transport: 'udp', name: 'snmp' }] },
    ]);
    expect(await team.importAssets(readCase('16-tcp-and-udp.xml'))).toMatchObject({ unchanged: 1 });
  });

  test("a UDP service's new version replaces its old one, and not the site's technologies", async () => {
    const vpn = (time, version) =>
      nmap(
        time,
        port(443, 'open', {
          protocol: 'udp',
          service: `<service product="OpenVPN" version="${version}" method="probed"/>`,
        }),
      );
    for (const content of [
      vpn(day(1), '2.5'),
      [probe(HOST, { tech: ['PHP'], timestamp: day(2) })],
      vpn(day(3), '2.6'),
    ])
      await team.importAssets(content);
    expect(await team.assets('technologies services { transport }')).toEqual([
      { technologies: ['OpenVPN:2.6', 'PHP'], services: [{ transport: 'TCP' }, { transport: 'UDP' }] },
    ]);
  });
});

describe('side probes', () => {
  test('24: plain HTTP to a TLS port does not replace the site', async () => {
    const lines = readCase('24a-httpx-both-schemes.jsonl').toString().trim().split('\n');
    expect(await inAnyOrder(lines, 'scheme statusCode title technologies')).toEqual([
      { scheme: 'https', statusCode: 200, title: 'Shop', technologies: ['Nginx:1.24.0', 'WordPress:6.4.1'] },
    ]);
  });

  test('another path describes a site only until its root is probed', async () => {
    const admin = probe(HOST, {
      url: `https://${HOST}/admin`,
      status_code: 302,
      location: '/login',
      title: 'Moved',
      timestamp: day(5),
    });
    await team.importAssets([admin]);
    expect(await team.assets('title')).toEqual([{ title: 'Moved' }]);
    expect(await inAnyOrder([probe(HOST), admin], 'statusCode title redirectLocation lastSeenAt')).toEqual([
      { statusCode: 200, title: null, redirectLocation: null, lastSeenAt: '2026-03-05T09:00:00.000Z' },
    ]);
  });

  test('a port that has really left TLS shows it, and a finding alone does not', async () => {
    const at = (scheme, fields) => probe(HOST, { url: `${scheme}://${HOST}:8080`, ...fields });
    await team.importAssets([at('https')]);
    await team.importFindings([
      match(HOST, { url: `http://${HOST}:8080`, 'matched-at': `http://${HOST}:8080/`, timestamp: day(2) }),
    ]);
    expect(await team.assets('scheme')).toEqual([{ scheme: 'https' }]);
    await team.importAssets([at('http', { timestamp: day(3) })]);
    expect(await team.assets('scheme')).toEqual([{ scheme: 'http' }]);
  });
});

describe('addresses', () => {
  test('49: those of one run add up, and a later run replaces them', async () => {
    await importCases('49-two-addresses.jsonl');
    expect(await team.assets('ips')).toEqual([{ ips: ['192.0.2.11', '192.0.2.12'] }]);
    const runs = [
      naabu('192.0.2.1', day(1)),
      naabu('192.0.2.2', day(1)),
      naabu('192.0.2.2', day(8)),
      naabu('192.0.2.3', day(8, '09:30:00')),
    ];
    expect(await inAnyOrder(runs, 'ips')).toEqual([{ ips: ['192.0.2.2', '192.0.2.3'] }]);
  });

  test('without times, one file is one run', async () => {
    await team.importAssets([naabu('192.0.2.1'), naabu('192.0.2.2')]);
    expect(await team.assets('ips')).toEqual([{ ips: ['192.0.2.1', '192.0.2.2'] }]);
    await team.importAssets([naabu('192.0.2.3')]);
    expect(await team.assets('ips')).toEqual([{ ips: ['192.0.2.3'] }]);
  });

  test("reaching one of a resolver's addresses keeps the others", async () => {
    const records = [probe(HOST, { a: ['192.0.2.1', '192.0.2.2'] }), naabu('192.0.2.2', day(8))];
    expect(await inAnyOrder(records, 'ips')).toEqual([{ ips: ['192.0.2.1', '192.0.2.2'] }]);
  });

  test('the certificate that expires first is shown, until its address has a new one', async () => {
    const tlsx = (ip, year, timestamp) => ({
      host: HOST,
      ip,
      port: '443',
      probe_status: true,
      not_after: `${year}-01-01T00:00:00Z`,
      timestamp,
    });
    const records = [tlsx('192.0.2.1', 2027, day(1)), tlsx('192.0.2.2', 2028, day(1, '09:00:01'))];
    const expiry = async (all) => (await inAnyOrder(all, 'tls { notAfter }'))[0].tls.notAfter.slice(0, 4);
    expect(await expiry(records)).toBe('2027');
    expect(await expiry([...records, tlsx('192.0.2.1', 2030, day(1, '10:00:00'))])).toBe('2028');
    expect(await expiry([...records, tlsx('192.0.2.3', 2030, day(8))])).toBe('2030');
  });
});

describe('what has gone', () => {
  test('53: a redirect and an alias', async () => {
    await importCases('53a-redirect-and-alias.jsonl', '53b-both-removed.jsonl');
    expect(await team.assets('redirectLocation cnames')).toEqual([
      { redirectLocation: null, cnames: [] },
      { redirectLocation: null, cnames: [] },
    ]);
  });

  test('a dangling alias whose name is deleted', async () => {
    await importCases('53a-redirect-and-alias.jsonl');
    await team.importAssets([{ host: 'promo.example.com', status_code: 'NXDOMAIN', timestamp: day(9) }]);
    expect(await team.assets('host cnames', { isMissing: true })).toEqual([
      { host: 'promo.example.com', cnames: [] },
    ]);
  });

  test('48: a closed port goes missing, and comes back when it is seen again', async () => {
    await importCases('48a-port-open.xml', '48b-port-closed.xml', '48a-port-open.xml', '48b-port-closed.xml');
    const selection = 'port technologies missingSince history { nodes { kind } }';
    expect(await team.assets(selection)).toEqual([
      { port: 22, technologies: ['OpenSSH:9.6'], missingSince: null, history: { nodes: [{ kind: 'NEW' }] } },
      {
        port: 445,
        technologies: [],
        missingSince: '2026-03-03T09:00:05.000Z',
        history: { nodes: [{ kind: 'MISSING' }, { kind: 'NEW' }] },
      },
    ]);
    const missing = async () =>
      (await team.graphql('{ changes(since: "2026-01-01T00:00:00Z") { missingAssets { nodes { port } } } }'))
        .missingAssets.nodes;
    expect(await missing()).toEqual([{ port: 445 }]);
    expect((await team.get('/v1/asset/enumerate/contents?is_missing=true')).data).toMatchObject([
      { port: 445, missing_since: '2026-03-03T09:00:05Z' },
    ]);

    await team.importFindings([
      match('192.0.2.48', { type: 'tcp', url: undefined, 'matched-at': '192.0.2.48:445', timestamp: day(4) }),
    ]);
    expect(await missing()).toEqual([]);
    expect((await team.assets(selection))[1]).toMatchObject({
      missingSince: null,
      history: { nodes: [{ kind: 'RETURNED' }, { kind: 'MISSING' }, { kind: 'NEW' }] },
    });
  });

  const scanned = '<scaninfo protocol="tcp" services="1-100,443"/>';
  test.each([
    [
      'its list of closed ports',
      '<extraports state="filtered"/><extraports state="closed"><extrareasons proto="tcp" ports="1,79-81"/></extraports>',
      [80],
    ],
    [
      'the scanned ports, where all the rest are closed',
      `<extraports state="closed"/>${port(443, 'filtered')}`,
      [80],
    ],
    [
      'nothing, where some of the rest are filtered',
      '<extraports state="closed"/><extraports state="filtered"/>',
      [],
    ],
    ['nothing, for a closed port of another transport', port(80, 'closed', { protocol: 'udp' }), []],
  ])("nmap's summary closes %s", async (_what, ports, expected) => {
    await team.importAssets(nmap(day(1), [80, 443, 8080].map((number) => port(number, 'open')).join('')));
    await team.importAssets(nmap(day(2), ports, { head: scanned }));
    expect(pluck(await team.assets('port', { isMissing: true }), 'port')).toEqual(expected);
  });

  test('a port is not missing while another transport or another address has it', async () => {
    await team.importAssets(
      nmap(day(1), port(53, 'open') + port(53, 'open', { protocol: 'udp' }) + port(80, 'open')),
    );
    await team.importAssets(
      nmap(day(2), port(53, 'closed') + port(80, 'closed')) +
        nmap(day(2), port(80, 'open'), { address: '192.0.2.2' }),
    );
    expect(await team.assets('port missingSince services { missingSince }')).toEqual([
      {
        port: 53,
        missingSince: null,
        services: [{ missingSince: '2026-03-02T09:00:00.000Z' }, { missingSince: null }],
      },
      { port: 80, missingSince: null, services: [{ missingSince: null }] },
    ]);
  });
});

test('36: a host is found by its Unicode name', async () => {
  await importCases('36-idn-hosts.txt');
  await team.importAssets([probe(HOST)]);
  const name = 'xn--bcher-kva.example.com:443';
  for (const filter of [
    { search: 'bücher.example.com' },
    { search: 'BÜCH' },
    { search: 'bu\u0308cher' },
    { search: 'bcher-kva' },
    { query: 'host:bücher.example.com' },
    { query: 'host:BÜ*' },
    { query: 'bücher' },
  ])
    expect(await team.assets('name', filter), JSON.stringify(filter)).toEqual([{ name }]);
  await team.importFindings([match('bücher.example.com'), match(HOST)]);
  expect(await team.findings('host', { search: 'bücher' })).toEqual([{ host: 'xn--bcher-kva.example.com' }]);
});
