import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseProxyUrl, Refusal } from '../../src/engine/egress.js';
import { HostLimiter } from '../../src/engine/egress/host-limiter.js';
import { certificate } from './support/certificates.js';
import {
  check,
  egressWith,
  fakeNetwork,
  get,
  http,
  loopbackNetwork,
  PRESENT_FIXED_DEAD,
  scopeOf,
  SECRET_FILE,
  verdictOf,
  word,
} from './support/checks.js';
import { deadServer, site, socksProxy, tcpServer } from './support/servers.js';

// Nothing in this file reaches these addresses: the injected dialer only records them.
const PUBLIC = '93.184.216.34';
const NAMES = {
  'www.example.test': PUBLIC,
  'inner.example.test': '10.0.0.5',
  'meta.example.test': '169.254.169.254',
  'mixed.example.test': ['169.254.169.254', '10.0.0.5', PUBLIC],
  'self.example.test': '127.0.0.1',
  'db.internal': '10.0.0.9',
  'stranger.test': PUBLIC,
};
const DOMAIN = { scope: scopeOf('example.test') };
const EVERYTHING = { scope: scopeOf('example.test', 'localhost', '0.0.0.0/0', '::/0') };
const TUNNEL = { proxy: { url: 'socks5://10.9.9.9:1080', isTunnel: true } };
const reserved = (host, port) => ({ ...EVERYTHING, forbidden: [{ host, port }] });

describe('refusals', () => {
  test.each([
    ['stranger.test', DOMAIN, '`glacis scope add stranger.test`'],
    ['badexample.test', DOMAIN, '`glacis scope add badexample.test`'],
    ['stranger.test', { scope: scopeOf('10.0.0.0/8') }, '`glacis scope add stranger.test`'],
    ['unknown.test', { scope: scopeOf('10.0.0.0/8') }, '`glacis scope add unknown.test`'],
    [PUBLIC, DOMAIN, `\`glacis scope add ${PUBLIC}\``],
    ['inner.example.test', DOMAIN, '`glacis scope add 10.0.0.5`'],
    ['www.example.test', { scope: [] }, 'scope add'],
    ['169.254.169.254', EVERYTHING, 'link-local'],
    ['meta.example.test', EVERYTHING, 'link-local'],
    ['[::ffff:169.254.169.254]', EVERYTHING, 'link-local'],
    ['[fe80::1]', EVERYTHING, 'link-local'],
    ['0.0.0.0', EVERYTHING, 'reserved'],
    ['2130706433', EVERYTHING, 'not a URL'],
    ['127.0.0.1:4000', reserved('127.0.0.1', 4000), 'Glacis itself'],
    ['self.example.test:4000', reserved('0.0.0.0', 4000), 'Glacis itself'],
    ['[::ffff:127.0.0.2]:4000', reserved('::', 4000), 'Glacis itself'],
    ['10.0.0.9:5432', reserved('db.internal', 5432), 'database'],
    ['10.9.9.9:1080', { ...EVERYTHING, tunnels: [{ host: '10.9.9.9', port: 1080 }] }, 'tunnels'],
    ['stranger.test', { ...EVERYTHING, ...TUNNEL }, '`glacis scope add stranger.test`'],
    ['169.254.169.254', { ...EVERYTHING, ...TUNNEL }, 'link-local'],
    ['localhost:4000', { ...reserved('127.0.0.1', 4000), ...TUNNEL }, 'Glacis itself'],
    [
      'www.example.test',
      { ...DOMAIN, proxy: { url: 'me:hunter2@10.9.9.9:1080', isTunnel: false } },
      '`glacis scope add 10.9.9.9`',
    ],
    ['www.example.test', { ...DOMAIN, proxy: { url: '169.254.169.254:80', isTunnel: true } }, 'link-local'],
    ['www.example.test', { ...reserved('10.9.9.9', 1080), ...TUNNEL }, 'Glacis itself'],
    [
      'www.example.test',
      { ...DOMAIN, proxy: { url: 'http://me:hunter2@10.9.9.9', isTunnel: true } },
      'socks5://',
    ],
  ])('%s, case %#', async (target, policy, text) => {
    const network = fakeNetwork(NAMES);
    const refusal = await egressWith({ network, ...policy }).refusalOf(`http://${target}`);
    expect(refusal).toContain(text);
    expect(refusal).not.toContain('hunter2');
    expect(await check(SECRET_FILE, `http://${target}`, { network, ...policy })).toMatchObject({
      verdict: 'INCONCLUSIVE',
      reason: refusal,
    });
    expect(network.dialled).toEqual([]);
  });

  test.each([
    ['www.example.test', DOMAIN, [`${PUBLIC}:80`]],
    ['mixed.example.test', DOMAIN, [`${PUBLIC}:80`]],
    ['inner.example.test', { scope: scopeOf('10.0.0.0/24') }, ['10.0.0.5:80']],
    ['10.0.0.9', reserved('db.internal', 5432), ['10.0.0.9:80']],
    ['gone.example.test', DOMAIN, []],
    ['inner.example.test', { ...DOMAIN, ...TUNNEL }, ['10.9.9.9:1080']],
  ])('none for %s, and only the checked address is dialled', async (target, policy, dialled) => {
    const network = fakeNetwork(NAMES);
    expect(await egressWith({ network, ...policy }).refusalOf(target)).toBeUndefined();
    expect(await verdictOf(SECRET_FILE, `http://${target}`, { network, ...policy })).toBe('INCONCLUSIVE');
    expect(network.dialled).toEqual(dialled);
  });

  test('a name that changes its address is checked again', async () => {
    const names = { 'www.example.test': PUBLIC };
    const network = fakeNetwork(names);
    const egress = egressWith({ network, ...DOMAIN });
    expect(await egress.refusalOf('www.example.test')).toBeUndefined();
    names['www.example.test'] = '10.0.0.5';
    await expect(egress.connect({ host: 'www.example.test', port: 80 })).rejects.toThrow(Refusal);
    expect(network.dialled).toEqual([]);
  });

  test.each([
    'http://169.254.169.254/',
    'http://stranger.test/',
    'http://127.0.0.1:4000/',
    'file:///etc/hosts',
  ])('a redirect to %s is inconclusive', async (location) => {
    const server = await site(() => ({ status: 302, headers: { location } }));
    const network = fakeNetwork(NAMES, (port) => port === server.port);
    const policy = { network, forbidden: [{ host: '127.0.0.1', port: 4000 }] };
    expect(await verdictOf(http(get('/', { redirects: true })), server.url, policy)).toBe('INCONCLUSIVE');
    expect(network.dialled).toEqual([server.address]);
  });

  test.each([
    { http: [{ raw: ['@Host: http://stranger.test\nGET / HTTP/1.1\n'] }] },
    { http: [{ path: ['http://{{Host}}.stranger.test/'] }] },
    { http: [{ path: ['{{BaseURL}}@10.0.0.5/'] }] },
    { tcp: [{ host: ['10.0.0.5:22'] }] },
    { ssl: [{ address: 'stranger.test:443' }] },
    { dns: [{ name: '{{FQDN}}.stranger.test' }] },
  ])('a template cannot leave the scope by %j', async (blocks) => {
    const [[protocol, [block]]] = Object.entries(blocks);
    const network = fakeNetwork(NAMES);
    const result = await check(
      { [protocol]: [{ ...block, matchers: [word('a')] }] },
      'http://www.example.test',
      { network, ...DOMAIN, dnsServer: '10.0.0.53' },
    );
    expect(result).toMatchObject({
      verdict: 'INCONCLUSIVE',
      reason: expect.stringContaining('glacis scope add'),
    });
    expect([...network.resolved, ...network.dialled]).toEqual([]);
  });
});

describe('SOCKS5', () => {
  const through = (proxy, login = '') => ({
    ...DOMAIN,
    proxy: { url: `socks5://${login}${proxy.address}`, isTunnel: true },
  });

  test.each([
    ['http', undefined, ''],
    ['http', 'me:p@ss', 'me:p%40ss@'],
    ['https', undefined, ''],
    ['https', 'me:p@ss', 'me:p%40ss@'],
  ])('carries %s with login %s, and resolves names at the far end', async (scheme, login, written) => {
    const tls = scheme === 'https' ? certificate() : undefined;
    const servers = [await site({ '/file': 'secret' }, tls), await site({}, tls), await deadServer()];
    const [proxy, network] = [await socksProxy(login), loopbackNetwork()];
    const verdicts = [];
    for (const { port } of servers)
      verdicts.push(
        await verdictOf(SECRET_FILE, `${scheme}://far.example.test:${port}`, {
          network,
          ...through(proxy, written),
        }),
      );
    expect(verdicts).toEqual(PRESENT_FIXED_DEAD);
    expect(proxy.asked).toEqual(servers.map(({ port }) => `far.example.test:${port}`));
    expect([network.resolved, new Set(network.dialled)]).toEqual([[], new Set([proxy.address])]);
  });

  test('carries a banner that the server sends first', async () => {
    const { port } = await tcpServer((socket) => socket.end('secret'));
    const template = { tcp: [{ host: ['{{Hostname}}'], matchers: [word('secret')] }] };
    expect(await verdictOf(template, `far.example.test:${port}`, through(await socksProxy()))).toBe(
      'STILL_PRESENT',
    );
  });

  test('a wrong password or a dead proxy is inconclusive, and the password is not shown', async () => {
    const server = await site({});
    for (const proxy of [await socksProxy('me:other'), await deadServer()]) {
      const result = await check(
        SECRET_FILE,
        `http://far.example.test:${server.port}`,
        through(proxy, 'me:hunter2@'),
      );
      expect(result).toMatchObject({ verdict: 'INCONCLUSIVE', reason: expect.stringContaining('proxy') });
      expect(JSON.stringify(result)).not.toContain('hunter2');
    }
    expect(server.requests).toEqual([]);
  });

  test('a health check greets and logs in, and connects nowhere', async () => {
    const [open, locked] = [await socksProxy(), await socksProxy('me:pw')];
    const health = (proxy, login?) => egressWith(through(proxy, login)).checkProxy();
    expect([await health(open), await health(locked, 'me:pw@')]).toEqual([undefined, undefined]);
    expect(await health(locked)).toContain('needs a user name');
    expect(await health(locked, 'me:hunter2@')).toBe(
      `The proxy socks5://me@${locked.address} rejected the user name or password.`,
    );
    expect(await health(await deadServer())).toContain('did not answer');
    expect([...open.asked, ...locked.asked]).toEqual([]);
  });

  test('proxy URLs', () => {
    expect(parseProxyUrl('socks5h://me:a:b@c@Proxy.test:9')).toEqual({
      host: 'proxy.test',
      port: 9,
      username: 'me',
      password: 'a:b@c',
      display: 'socks5://me@proxy.test:9',
    });
    expect(['[::1]:9', 'socks5://proxy.test'].map((text) => parseProxyUrl(text).display)).toEqual([
      'socks5://[::1]:9',
      'socks5://proxy.test:1080',
    ]);
    for (const text of [
      '',
      'proxy.test',
      'http://me:hunter2@proxy.test:9',
      'socks5://me:hunter2',
      'me:hunter2@a:99999',
    ]) {
      expect(() => parseProxyUrl(text)).toThrow(/^A proxy is written (?!.*hunter2)/);
    }
  });
});

describe('connections', () => {
  test('a general TLS connection verifies its peer', async () => {
    const { port } = await site({}, certificate());
    await expect(egressWith().connect({ host: 'app.example.test', port, tls: {} })).rejects.toThrow(
      /SELF_SIGNED/,
    );
  });

  test('wait for a free place at their host, which failures give back', async () => {
    const { port } = await tcpServer(() => {});
    const network = fakeNetwork({}, (open) => open === port);
    const egress = egressWith({ network, limits: { connectionsPerHost: 1 } });
    await expect(egress.connect({ host: '127.0.0.1', port: 1 })).rejects.toThrow(/refused/);
    const first = await egress.connect({ host: '127.0.0.1', port });
    const controller = new AbortController();
    const abandoned = egress.connect({ host: '127.0.0.1', port, signal: controller.signal });
    const second = egress.connect({ host: '127.0.0.1', port });
    await new Promise(setImmediate);
    controller.abort();
    await expect(abandoned).rejects.toThrow(/abort/);
    expect(network.dialled).toHaveLength(2);
    await once(first.socket.destroy(), 'close');
    (await second).socket.destroy();
    expect(network.dialled).toHaveLength(3);
  });

  test('are paced for each host after a burst', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const limiter = new HostLimiter(100, 2);
    const granted = [];
    for (const host of ['a', 'a', 'a', 'a', 'b'])
      void limiter.acquire(host, new AbortController().signal).then(() => granted.push(host));
    await vi.advanceTimersByTimeAsync(0);
    expect(granted).toEqual(['a', 'a', 'b']);
    await vi.advanceTimersByTimeAsync(500);
    expect(granted).toHaveLength(4);
  });

  test('a check ends at its time limit', async () => {
    await check(SECRET_FILE, (await site({})).url);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const server = await site(() => new Promise(() => void vi.advanceTimersByTime(120_000)));
    expect(await check(SECRET_FILE, server.url)).toMatchObject({
      verdict: 'INCONCLUSIVE',
      reason: expect.stringContaining('2 minutes'),
    });
  });
});
