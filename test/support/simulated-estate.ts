// Loopback sites that change from week to week, and a scanner that reports on them. Each site knows the truth.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { randomFor } from '../../bench/data/random.js';
import { base64 } from './practice.js';
import { page } from './scenarios.js';

/** Each site has an address of its own, so that no other test's server can take a port that it has closed. */
export const ESTATE_RANGE = '127.77.0.0/24';

const template = (id, paths, word) => ({
  id,
  info: { name: `Exposed ${id}`, author: 'sample', severity: 'high' },
  http: [{ path: paths.map((path) => `{{BaseURL}}${path}`), matchers: [{ type: 'word', words: [word] }] }],
});
const ENV = template('env-file', ['/.env', '/.env.bak'], 'DB_PASSWORD');
const WEAKNESSES = [
  { template: ENV, path: '/.env', body: 'DB_PASSWORD=invented' },
  { template: ENV, path: '/.env.bak', body: 'DB_PASSWORD=older' },
  { template: template('git-config', ['/.git/config'], '[core]'), path: '/.git/config', body: '[core]' },
];

const TO_LOGIN = { status: 302, headers: { location: '/login' } };
const NOT_FOUND = page('Not found', 404);

/** What each kind of application answers at its root, and at a path that it does not have. */
const APPLICATIONS = {
  shop: { root: page('Shop'), other: NOT_FOUND },
  'single-page app': { root: page('Dashboard'), other: page('Dashboard') },
  API: { root: { status: 404, body: '{}' }, other: { status: 404, body: '{}' } },
  intranet: { root: TO_LOGIN, other: NOT_FOUND },
};

/** Each mends a weakness, and gives what its path answers from then on if that is not the application's usual. */
export const FIXES = {
  deleted: () => undefined,
  withdrawn: () => ({ status: 410 }),
  denied: () => page('Forbidden', 403),
  emptied: () => ({ body: '' }),
  'behind a login': (site) => (site.kind === 'intranet' ? { status: 401 } : TO_LOGIN),
  'newer server': (site) => {
    site.version += 1;
  },
  redesigned: (site) => {
    if (site.kind === 'shop') site.root = page(`The new ${site.random.pick(['shop', 'store', 'market'])}`);
  },
};

const RESET = { isReset: true };

/**
 * What may befall a site for a week. `answer` stands in front of the application, where it gives anything. Its `turn`
 * counts the week's requests, and is -1 for the scanner's.
 */
export const TROUBLES = {
  'server error': { isBlocked: true, answer: () => page('Oops', 500) },
  'bad gateway': { isBlocked: true, answer: () => page('Bad gateway', 502) },
  resets: { isBlocked: true, answer: () => RESET },
  'known firewall': { isBlocked: true, answer: () => page('Request Rejected') },
  challenge: {
    isBlocked: true,
    answer: () => ({ status: 202, headers: { 'x-amzn-waf-action': 'challenge' } }),
  },
  maintenance: { isBlocked: true, answer: () => page('Down for maintenance', 404) },
  'unknown firewall': { isBlocked: true, answer: (turn) => page(`Zugriff ${turn} verweigert`) },
  'unknown firewall with 404': { isBlocked: true, answer: (turn) => page(`Vorgang ${turn} abgelehnt`, 404) },
  'brief outage': { isUnsteady: true, answer: (turn) => (turn < 1 ? { status: 503 } : undefined) },
  'brief resets': { isUnsteady: true, answer: (turn) => (turn < 2 ? RESET : undefined) },
  'one empty backend': {
    isUnsteady: true,
    answer: (turn, path) => (path !== '/' && (turn < 0 || turn % 2 === 0) ? NOT_FOUND : undefined),
  },
  'skipped by the scanner': { isSkipped: true },
  'closed port': { isClosed: true },
};

function answerOf(site, path, turn) {
  const weakness = site.weaknesses.find((each) => each.path === path);
  const own = weakness?.isPresent ? { body: weakness.body } : weakness?.answer;
  const pages = { '/': site.root, '/login': page('Sign in') };
  const reply = TROUBLES[site.trouble]?.answer?.(turn, path) ?? own ?? pages[path] ?? site.other;
  return {
    status: 200,
    body: '',
    ...reply,
    headers: { ...reply.headers, server: `nginx/1.${site.version}` },
  };
}

async function setListening(site, isListening) {
  const { server, host } = site;
  if (isListening === server.listening) return;
  if (isListening) await once(server.listen(site.port, host), 'listening');
  else await once(server.close(), 'close', server.closeAllConnections());
  site.port ||= server.address().port;
}

export async function startSite(seed, index) {
  const random = randomFor(seed, index);
  const kind = random.pick(Object.keys(APPLICATIONS));
  const own = random.pick(WEAKNESSES);
  const site = {
    ...APPLICATIONS[kind],
    kind,
    random,
    host: `127.77.0.${index + 1}`,
    port: 0,
    version: 18,
    turn: 0,
    weaknesses: WEAKNESSES.map((each) => ({ ...each, isPresent: each === own || random.chance(0.15) })),
    reportsMisses: random.chance(0.25),
    server: createServer((request, response) => {
      const { status, headers, body, isReset } = answerOf(site, request.url, site.turn++);
      if (isReset) request.socket.resetAndDestroy();
      else response.writeHead(status, headers).end(body);
    }),
  };
  await setListening(site, true);
  onTestFinished(() => setListening(site, false));
  return site;
}

/** Mends, breaks and troubles the site. */
export async function passWeek(site) {
  const { random } = site;
  for (const weakness of site.weaknesses) {
    if (weakness.isPresent && random.chance(0.1)) {
      weakness.fix = random.pick(Object.keys(FIXES));
      Object.assign(weakness, { isPresent: false, answer: FIXES[weakness.fix](site) });
    } else if (random.chance(weakness.fix ? 0.12 : 0.01)) weakness.isPresent = true;
  }
  const lasts = site.trouble && random.chance(0.3);
  if (!lasts) site.trouble = random.chance(0.15) ? random.pick(Object.keys(TROUBLES)) : undefined;
  site.turn = 0;
  await setListening(site, !TROUBLES[site.trouble]?.isClosed);
}

/** As nuclei would write them: the matches and, as with `-matcher-status`, a line for each template that had none. */
export function scanResults(site) {
  const { isSkipped, isClosed } = TROUBLES[site.trouble] ?? {};
  if (isSkipped) return [];
  const url = `http://${site.host}:${site.port}`;
  const results = WEAKNESSES.map(({ template: source, path }) => {
    const { status, headers, body, isReset } = answerOf(site, path, -1);
    const isMatch = !isClosed && body.includes(source.http[0].matchers[0].words[0]);
    const head = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    return {
      'template-id': source.id,
      'template-encoded': base64(stringify(source)),
      info: source.info,
      type: 'http',
      host: site.host,
      port: String(site.port),
      url,
      ...(isMatch && { 'matched-at': url + path }),
      ...(isClosed || isReset
        ? { error: 'port closed or filtered' }
        : {
            ip: site.host,
            request: `GET ${path} HTTP/1.1\r\nHost: ${site.host}:${site.port}\r\n\r\n`,
            response: `HTTP/1.1 ${status} OK\r\n${head.join('')}\r\n${body}`,
          }),
      timestamp: new Date().toISOString(),
      'matcher-status': isMatch,
    };
  });
  const matches = results.filter((result) => result['matcher-status']);
  const lastOfEach = new Map(results.map((result) => [result['template-id'], result]));
  for (const match of matches) lastOfEach.delete(match['template-id']);
  return site.reportsMisses ? [...matches, ...lastOfEach.values()] : matches;
}
