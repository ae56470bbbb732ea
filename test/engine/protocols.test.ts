import { createServer as createTlsServer } from 'node:tls';
import dnsPacket from 'dns-packet';
import { describe, expect, test } from 'vitest';
import { certificate } from './support/certificates.js';
import {
  check,
  dsl,
  fakeNetwork,
  get,
  loopbackNetwork,
  PRESENT_FIXED_DEAD,
  regex,
  verdictOf,
  word,
} from './support/checks.js';
import { deadServer, dnsReply, dnsServer, listen, site, tcpServer, wire } from './support/servers.js';

const verdictsAt = (template, servers, options?) =>
  Promise.all(servers.map(({ address }) => verdictOf(template, address, options)));
const tlsServer = (options = {}, reply = '') =>
  listen(
    createTlsServer({ ...certificate(), ...options }, (socket) => socket.on('error', () => {}).end(reply)),
  );

describe('tcp', () => {
  const tcp = (options = {}) => ({
    tcp: [{ host: ['{{Hostname}}'], inputs: [{ data: 'INFO\n' }], matchers: [word('secret')], ...options }],
  });
  const greeter = (answer) =>
    tcpServer((socket) =>
      socket.once('data', (data) => socket.end(answer(String(data)))).write('hello id=7'),
    );

  test('against an exposed, a fixed and a dead server', async () => {
    expect(await verdictsAt(tcp(), [await wire('secret'), await wire('denied'), await deadServer()])).toEqual(
      PRESENT_FIXED_DEAD,
    );
  });

  test('over TLS, which stays on for later hosts', async () => {
    const servers = [await tlsServer({}, 'secret'), await tlsServer({}, 'denied'), await deadServer()];
    expect(
      await verdictsAt(tcp({ host: ['tls://{{Hostname}}', '{{Hostname}}'], inputs: [] }), servers),
    ).toEqual(PRESENT_FIXED_DEAD);
  });

  test('a server that closes without a word has not answered', async () => {
    expect((await check(tcp(), (await wire('')).address)).reason).toContain('did not answer');
  });

  test('unquoted hex keeps its zeros', async () => {
    const server = await wire('ok');
    const source =
      'id: a\ntcp:\n- host: ["{{Hostname}}"]\n  inputs: [{data: 0000000107, type: hex}]\n  matchers: [{type: word, words: [ok]}]';
    expect((await check(source, server.address)).hits).toMatchObject([
      { protocol: 'tcp', matchedAt: server.address },
    ]);
    expect(server.received).toEqual(['\0\0\0\x01\x07']);
  });

  test.each([
    [word('hello'), false],
    [word('hello', { part: 'all' }), false],
    [word('hello', { part: 'banner' }), true],
    [word('id=7got 7', { part: 'raw' }), true],
    [word('got 7', { part: 'body' }), true],
  ])('with a named read, %j gives %s', async (matcher, hits) => {
    const inputs = [{ read: 100, name: 'banner' }, { data: '{{id}}' }];
    const extractors = [regex('id=(\\d)', { part: 'banner', name: 'id', group: 1, internal: true })];
    const { address } = await greeter((text) => `got ${text}`);
    expect(await verdictOf(tcp({ inputs, extractors, matchers: [matcher] }), address)).toBe(
      hits ? 'STILL_PRESENT' : 'NOT_REPRODUCED',
    );
  });

  test('a read that fails is inconclusive', async () => {
    expect(await verdictOf(tcp({ inputs: [{ data: 'a', read: 4 }] }), (await wire('')).address)).toBe(
      'INCONCLUSIVE',
    );
  });

  test('reads 1,024 bytes, or read-size, or all', async () => {
    const { address } = await wire(`${'a'.repeat(1024)}secret`);
    const verdicts = await Promise.all(
      [{}, { 'read-size': 2048 }, { 'read-all': true }].map((options) => verdictOf(tcp(options), address)),
    );
    expect(verdicts).toEqual(['NOT_REPRODUCED', 'STILL_PRESENT', 'STILL_PRESENT']);
  });

  test('an answer that follows the banner in a later packet is not missed', async () => {
    expect(await verdictOf(tcp(), (await greeter(() => 'secret')).address)).toBe('STILL_PRESENT');
  });

  test.each([
    ['127.0.0.1', undefined, [11, 12]],
    ['https://127.0.0.1', undefined, [11, 12]],
    ['http://127.0.0.1:8080', undefined, [11, 12]],
    ['http://127.0.0.1:9000', undefined, [9000]],
    ['127.0.0.1:8080', undefined, [8080]],
    ['https://127.0.0.1', '127.0.0.1:12', [12]],
  ])('target %s, found at %s, dials %j', async (target, matchedAt, ports) => {
    const network = fakeNetwork();
    expect(await verdictOf(tcp({ port: '11,12' }), target, { network, finding: { matchedAt } })).toBe(
      'INCONCLUSIVE',
    );
    expect(network.dialled).toEqual(ports.map((port) => `127.0.0.1:${port}`));
  });
});

describe('ssl', () => {
  const ssl = (...blocks) => ({ ssl: blocks.map((block) => ({ address: '{{Host}}:{{Port}}', ...block })) });
  const sound = { issuer: 'Example CA' };
  const named = ({ port }) => ({ address: `app.example.test:${port}` });
  const version = (name) => ({
    min_version: name,
    max_version: name,
    extractors: [{ type: 'json', name, json: [' .tls_version'] }],
  });
  const OLD = { minVersion: 'TLSv1', ciphers: 'ALL:@SECLEVEL=0' };

  test.each([
    ['expired', { ...sound, notAfter: '20010101000000Z' }],
    ['self_signed', {}],
    ['mismatched', { ...sound, name: 'else.example.test' }],
    ['wildcard_certificate', { ...sound, name: '*.example.test' }],
  ])('%s against an exposed, a fixed and a dead server', async (field, flawed) => {
    const servers = [
      await tlsServer(certificate(flawed)),
      await tlsServer(certificate(sound)),
      await deadServer(),
    ];
    expect(await verdictsAt(ssl({ matchers: [dsl(`${field} == true`)] }), servers.map(named))).toEqual(
      PRESENT_FIXED_DEAD,
    );
  });

  test('summarises the handshake, without false fields', async () => {
    const { address } = named(
      await tlsServer({
        ...certificate(sound),
        maxVersion: 'TLSv1.2',
        ciphers: 'ECDHE-RSA-AES128-GCM-SHA256',
      }),
    );
    const { hits } = await check(
      ssl({ matchers: [word('"subject_cn"')], extractors: [dsl(['"" + subject_an', 'expired'])] }),
      address,
    );
    expect(hits).toMatchObject([
      { protocol: 'ssl', matchedAt: address, extractedResults: ['[app.example.test alias.example.test]'] },
    ]);
    expect(JSON.parse(hits[0].response)).toMatchObject({
      subject_dn: 'CN=app.example.test, O=Example Org',
      issuer_cn: 'Example CA',
      issuer_org: ['Example Org'],
      serial: '0A:BC',
      not_after: '2099-12-31T00:00:00Z',
      tls_version: 'tls12',
      cipher: 'TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
      untrusted: true,
    });
  });

  test('a healthy server that refuses an old version is fixed', async () => {
    expect(
      await verdictsAt(ssl(version('tls10')), [await tlsServer(OLD), await tlsServer(), await deadServer()]),
    ).toEqual(PRESENT_FIXED_DEAD);
  });

  test('so is one that refuses a cipher', async () => {
    const template = ssl({ cipher_suites: ['TLS_RSA_WITH_AES_128_CBC_SHA'], extractors: [dsl('cipher')] });
    const servers = [await tlsServer(OLD), await tlsServer({ ciphers: 'ECDHE+AESGCM' }), await deadServer()];
    expect(await verdictsAt(template, servers)).toEqual(PRESENT_FIXED_DEAD);
  });

  test('a version that Node cannot offer is unsupported only for the findings that depend on it', async () => {
    const template = ssl(version('tls10'), version('ssl30'));
    const { address } = await tlsServer();
    const verdicts = await Promise.all(
      ['tls10', 'ssl30', undefined].map((extractorName) =>
        verdictOf(template, address, { finding: { extractorName } }),
      ),
    );
    expect(verdicts).toEqual(['NOT_REPRODUCED', 'UNSUPPORTED', 'UNSUPPORTED']);
  });

  test.each([
    ['http://127.0.0.1', undefined, 443],
    ['127.0.0.1', '127.0.0.1:993', 993],
  ])('target %s, found at %s, dials %i', async (target, matchedAt, port) => {
    const network = fakeNetwork();
    await check(ssl(version('tls12')), target, { network, finding: { matchedAt } });
    expect(network.dialled).toEqual([`127.0.0.1:${port}`]);
  });
});

describe('dns', () => {
  const dns = (type, matcher, options = {}) => ({
    dns: [{ name: '{{FQDN}}', type, matchers: [matcher], ...options }],
  });
  const ask = async (template, reply, target = 'app.example.test') =>
    check(template, target, { dnsServer: (await dnsServer(reply)).address });
  const ALIAS = { type: 'CNAME', data: 'old.host.invalid' };

  test.each([
    [ALIAS, word('app.example.test.\t60\tIN\tCNAME\told.host.invalid.\n')],
    [ALIAS, dsl('cname == "old.host.invalid" && rcode == 0 && contains(question, "CNAME")')],
    [{ type: 'A', data: '192.0.2.1' }, regex('IN\tA\t192.0.2.1$', { part: 'answer' })],
    [{ type: 'TXT', data: ['v=spf1', 'a"b'] }, word(String.raw`"v=spf1" "a\"b"`)],
    [{ type: 'MX', data: { preference: 10, exchange: 'mail.invalid' } }, word('MX\t10 mail.invalid.')],
    [{ type: 'CAA', data: { tag: 'issue', value: 'ca.invalid' } }, word('CAA\t0 issue "ca.invalid"')],
    [
      { type: 'SOA', data: { mname: 'ns.invalid', rname: 'me.invalid', serial: 5 } },
      word('SOA\tns.invalid. me.invalid. 5 '),
    ],
    [{ type: 'SRV', data: { port: 25, target: 'a.invalid' } }, word('SRV\t0 0 25 a.invalid.')],
    [
      { type: 'DS', data: { keyTag: 1, algorithm: 8, digestType: 2, digest: Buffer.of(0xab) } },
      word('DS\t1 8 2 AB'),
    ],
  ])('%j when present, after NXDOMAIN and from a broken resolver', async (record, matcher) => {
    const results = [{ answers: [record] }, { rcode: 3 }, Buffer.from('not a message')].map((reply) =>
      ask(dns(record.type, matcher), reply),
    );
    expect((await Promise.all(results)).map(({ verdict }) => verdict)).toEqual(PRESENT_FIXED_DEAD);
  });

  test('SERVFAIL can hit, but is never a fix', async () => {
    expect((await ask(dns('A', word('SERVFAIL')), { rcode: 2 })).verdict).toBe('STILL_PRESENT');
    expect((await ask(dns('A', word('192.0.2.1')), { rcode: 2 })).verdict).toBe('INCONCLUSIVE');
  });

  test('several records of a type are a list', async () => {
    const answers = ['192.0.2.1', '192.0.2.2'].map((data) => ({ type: 'A', data }));
    const { hits } = await ask(
      dns('A', dsl('"192.0.2.2" in a')),
      { answers },
      'https://app.example.test:8443/x',
    );
    expect(hits).toMatchObject([{ protocol: 'dns', matchedAt: 'app.example.test' }]);
  });

  test('an address can only be asked for its PTR', async () => {
    const server = await dnsServer({});
    const options = { dnsServer: server.address };
    expect(await verdictOf(dns('A', word('x.invalid')), '127.0.0.1', options)).toBe('INCONCLUSIVE');
    expect(await verdictOf(dns('PTR', word('x.invalid')), '127.0.0.1', options)).toBe('NOT_REPRODUCED');
    expect(server.questions).toMatchObject([{ name: '1.0.0.127.in-addr.arpa', type: 'PTR' }]);
  });

  test("asks the system's resolver, and again over TCP for a long answer", async () => {
    const { address } = await tcpServer((socket) =>
      socket.once('data', (data) =>
        socket.end(
          dnsPacket.streamEncode(dnsPacket.decode(dnsReply(data.subarray(2), { answers: [ALIAS] }))),
        ),
      ),
    );
    const network = {
      ...loopbackNetwork(),
      dnsServers: () => [address],
      exchangeDatagram: async (_address, _port, query) =>
        dnsReply(query, { flags: dnsPacket.TRUNCATED_RESPONSE }),
    };
    expect(await verdictOf(dns('CNAME', word('old.host')), 'app.example.test', { network })).toBe(
      'STILL_PRESENT',
    );
  });

  test('a miss proves nothing where the retest was meant to go through a proxy', async () => {
    const options = {
      dnsServer: (await dnsServer({ rcode: 3 })).address,
      proxy: { url: (await deadServer()).address, isTunnel: true },
    };
    expect((await check(dns('A', word('192.0.2.1')), 'app.example.test', options)).reason).toContain(
      'without the proxy',
    );
  });

  test('its fields feed a later http block', async () => {
    const template = { dns: [{ name: '{{FQDN}}', type: 'CNAME' }], http: [get('/{{dns_cname}}')] };
    const { port } = await site({ '/old.host.invalid': 'secret' });
    const options = { dnsServer: (await dnsServer({ answers: [ALIAS] })).address };
    expect(await verdictOf(template, `http://app.example.test:${port}`, options)).toBe('STILL_PRESENT');
  });
});
