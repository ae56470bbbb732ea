// Sites that change after a scan, with what a retest must then say. They know nothing of how the retest is made.
import { stringify } from 'yaml';
import { site } from '../engine/support/servers.js';

const SECRET = 'DB_PASSWORD=invented';

export const page = (title, status = 200, headers = {}) => ({
  status,
  headers: { 'content-type': 'text/html', ...headers },
  body: `<html><head><title>${title}</title></head><body>${title}</body></html>`,
});
const redirect = (location, status = 302, headers = {}) => ({ status, headers: { location, ...headers } });
const fromServer = (server, answer) => (request) => {
  const reply = answer(request);
  return { ...reply, headers: { ...reply.headers, server } };
};

/** A shop that answers these paths too. */
export const shop =
  (paths = {}) =>
  ({ url }) =>
    ({ '/': page('Shop'), '/login': page('Sign in'), ...paths })[url] ?? page('Not found', 404);
export const exposedShop = shop({ '/.env': { body: SECRET } });
const everywhere = (reply) => () => reply;
const atPath = (reply) => shop({ '/.env': reply });
/** Hands each request to the next backend. */
const balanced =
  (...backends) =>
  (request, turn) =>
    backends[turn % backends.length](request);
const needing = (header, value, otherwise) => (request) =>
  request.url === '/.env' && request.headers[header] !== value ? otherwise : exposedShop(request);

const envTemplate = (block = {}, top = {}) => ({
  id: 'env-file',
  info: { name: 'Environment file', author: 'sample', severity: 'high' },
  http: [{ path: ['{{BaseURL}}/.env'], matchers: [{ type: 'word', words: ['DB_PASSWORD'] }], ...block }],
  ...top,
});
const FOLLOWING = envTemplate({ 'host-redirects': true });
const TWO_PATHS = envTemplate({
  path: ['{{BaseURL}}/.env.bak', '{{BaseURL}}/.env'],
  'stop-at-first-match': true,
});
const AT_ROOT = {
  template: envTemplate({ path: ['{{BaseURL}}'] }),
  path: '/',
  before: shop({ '/': { body: `<title>Debug</title>${SECRET}` } }),
};

const ANSWERED = 'APPLICATION_ANSWERED';

/**
 * Each has a `name`, and `after`: how the site answers at the retest. It may also have:
 * - `before`: how it answered the scan; `path` and `headers`: what the scan sent, and `shownHeaders`: what it recorded;
 * - `template`: the scan's, and `library`: today's, where the scanner did not send its own;
 * - `elsewhere`: a second site, whose URL `after` gets as its third argument;
 * - `needsBaseline`: the verdict holds only if a retest has reproduced the finding before the change;
 * - `control`: the one that fails. Without it, a false fix is STILL_PRESENT.
 */
export const FALSE_FIXES = [
  ...[200, 400, 404, 406].flatMap((status) => [
    {
      name: `a firewall's page on every path, ${status}`,
      after: everywhere(page('Request Rejected', status)),
      control: ANSWERED,
    },
    {
      name: `a maintenance page on every path, ${status}`,
      after: everywhere(page('Down for maintenance', status)),
      control: ANSWERED,
    },
    {
      name: `an unknown page on every path, ${status}`,
      after: (_request, turn) => page(`Zugriff ${4000 + turn} verweigert`, status),
      needsBaseline: status === 200 || status === 404,
      control: ANSWERED,
    },
  ]),
  {
    name: 'an unknown page with a short reference in its title',
    after: (_request, turn) => page(`Vorgang ${turn} abgelehnt`),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'an unknown 404 on every path, each time with another title',
    after: (_request, turn) => page(`Vorgang ${'x'.repeat(turn + 1)}`, 404),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'an unknown page with a new word in each title',
    after: (_request, turn) => page(`Vorgang ${'x'.repeat(turn + 1)} abgelehnt`),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'a page without a title on every path',
    after: everywhere({ body: 'no' }),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'a page that names each path',
    after: ({ url }) => page(`Not for you: ${url}`),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'a block notice without a title',
    after: everywhere({ body: '<h1>You have been blocked</h1>' }),
    control: ANSWERED,
  },
  ...[401, 403, 500].map((status) => ({
    name: `${status} on every path`,
    after: everywhere({ status }),
    control: ANSWERED,
  })),
  {
    name: 'a challenge with 202',
    after: everywhere({ status: 202, headers: { 'x-amzn-waf-action': 'challenge' } }),
    control: ANSWERED,
  },
  {
    name: 'a challenge on that path alone',
    after: atPath({ status: 403, headers: { 'cf-mitigated': 'challenge' } }),
    control: ANSWERED,
  },
  {
    name: 'a 404 with Retry-After',
    after: atPath({ status: 404, headers: { 'retry-after': '60' } }),
    control: ANSWERED,
  },
  { name: 'a default virtual host', after: shop({ '/': page('Welcome to nginx!') }), control: ANSWERED },
  { name: 'a parked domain', after: everywhere(page('This domain is for sale')), control: ANSWERED },
  {
    name: 'another server in its stead',
    before: fromServer('Apache/2.4.49', exposedShop),
    after: fromServer('edge', shop({ '/': page('Hello') })),
    control: ANSWERED,
  },
  ...[envTemplate(), FOLLOWING].flatMap((template) => {
    const how = template === FOLLOWING ? 'followed' : 'not followed';
    return [
      {
        name: `a redirect of every path to an unknown page, ${how}`,
        after: ({ url }) => (url === '/later' ? page('Bis bald') : redirect('/later')),
      },
      {
        name: `a redirect of that path to a maintenance page, ${how}`,
        after: shop({ '/.env': redirect('/m'), '/m': page('Under maintenance') }),
      },
      {
        name: `a redirect loop, ${how}`,
        after: shop({ '/.env': redirect('/a'), '/a': redirect('/b'), '/b': redirect('/a') }),
      },
      { name: `a redirect to itself, ${how}`, after: atPath(redirect('/.env')) },
      {
        name: `a redirect to the root of a port that is shut, ${how}`,
        after: (_request, _turn, other) => redirect(other.replace('http:', 'https:')),
        elsewhere: shop(),
      },
    ].map((scenario) => ({ ...scenario, template, control: ANSWERED }));
  }),
  {
    name: 'a redirect of every other path to an unknown page at the root',
    after: ({ url }) => (url === '/' ? page('Bis bald') : redirect('/')),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'a root that redirected before, and now redirects to another page',
    before: shop({ '/': redirect('/login'), '/.env': { body: SECRET } }),
    after: ({ url }) => (url === '/later' ? page('Bis bald') : redirect('/later')),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    name: 'a redirect that only wants a cookie back',
    after: (request) =>
      request.headers.cookie
        ? exposedShop(request)
        : request.url === '/'
          ? page('Shop')
          : redirect(request.url, 307, { 'set-cookie': 'seen=1' }),
    control: ANSWERED,
  },
  {
    name: 'a move to the root of another port',
    after: (_request, _turn, other) => redirect(other, 301),
    elsewhere: exposedShop,
  },
  {
    name: 'a move that a template follows only to the root',
    template: envTemplate({ redirects: true }),
    after: (_request, _turn, other) => redirect(other, 301),
    elsewhere: exposedShop,
  },
  {
    name: 'a move with the path',
    after: ({ url }, _turn, other) => redirect(other + url, 308),
    elsewhere: exposedShop,
  },
  { name: 'one of two backends patched', after: balanced(shop(), exposedShop) },
  { name: 'two of three backends patched', after: balanced(shop(), shop(), exposedShop) },
  {
    name: 'one of two backends patched, for a template with two paths',
    template: TWO_PATHS,
    after: balanced(exposedShop, shop()),
  },
  { name: 'one 500 in three', after: balanced(everywhere({ status: 500 }), exposedShop, exposedShop) },
  {
    name: 'a patched backend beside a failing one',
    after: balanced(shop(), everywhere({ status: 500 }), shop()),
    control: 'REPEATS',
  },
  ...[page('Not found', 404), redirect('/login')].flatMap((otherwise) => {
    const after = needing('x-session-id', 'invented-7', otherwise);
    const common = { before: after, after, headers: { 'X-Session-Id': 'invented-7' } };
    return [
      { ...common, name: `${otherwise.status} without the scan's header` },
      {
        ...common,
        name: `${otherwise.status} without a header that the scanner hid`,
        shownHeaders: { 'X-Session-Id': '***' },
        control: 'SAME_QUESTION',
      },
    ];
  }),
  {
    name: 'a lost login',
    headers: { Cookie: 'sid=invented-session-1' },
    after: needing('cookie', 'sid=invented-session-1', redirect('/login')),
    control: 'SAME_QUESTION',
  },
  {
    name: "a site that knows the scan's User-Agent",
    headers: { 'User-Agent': 'our-scan' },
    after: needing('user-agent', 'our-scan', page('Not found', 404)),
  },
  {
    name: 'a template that has become stricter',
    library: envTemplate({ matchers: [{ type: 'word', words: ['APP_KEY'] }] }),
    after: exposedShop,
    control: 'CHECK_WORKS',
  },
  {
    name: 'a template with a new first step',
    library: envTemplate(
      {},
      {
        flow: 'http(1) && http(2)',
        http: [
          { path: ['{{BaseURL}}'], matchers: [{ type: 'word', words: ['Laravel'], internal: true }] },
          ...envTemplate().http,
        ],
      },
    ),
    after: exposedShop,
    control: 'CHECK_WORKS',
  },
  {
    name: 'a template that now asks elsewhere',
    library: envTemplate({ path: ['{{BaseURL}}/app/.env'], redirects: true }),
    after: exposedShop,
    control: 'SAME_QUESTION',
  },
  {
    name: 'a template that now posts',
    library: envTemplate({ method: 'POST' }),
    after: (request) => (request.method === 'GET' ? exposedShop(request) : { status: 405 }),
    control: 'SAME_QUESTION',
  },
  {
    name: 'another template with the same id',
    library: envTemplate({}, { info: { name: 'Something else', author: 'other', severity: 'low' } }),
    after: shop(),
    control: 'CHECK_WORKS',
  },
  {
    name: 'a variable named like a header',
    template: envTemplate({ matchers: [{ type: 'dsl', dsl: ['contains(body, location)'] }] }),
    after: exposedShop,
    control: 'SAME_QUESTION',
  },
  {
    name: 'a variable named like a header, and compared with a text',
    template: envTemplate({ matchers: [{ type: 'dsl', dsl: ['x_mode == "on" && contains(body, "DB_")'] }] }),
    after: exposedShop,
    control: 'CHECK_WORKS',
  },
  {
    name: 'a hit at an earlier path too',
    template: TWO_PATHS,
    after: shop({ '/.env': { body: SECRET }, '/.env.bak': { body: SECRET } }),
  },
  {
    ...AT_ROOT,
    name: 'an unknown page on every path, for a finding at the root',
    after: everywhere(page('Bis bald')),
    needsBaseline: true,
    control: ANSWERED,
  },
  {
    ...AT_ROOT,
    name: 'a denial of every path, for a finding at the root',
    after: everywhere({ status: 403 }),
    control: ANSWERED,
  },
  {
    ...AT_ROOT,
    name: 'a failing root, for a finding there',
    after: shop({ '/': { status: 500 } }),
    control: ANSWERED,
  },
];

/** Each closes at the first retest that a person asks for, with a baseline or without, unless it `needsBaseline`. */
export const REAL_FIXES = [
  ...[404, 410, 401, 403, 400, 405, 406].map((status) => ({
    name: `${status} for that path`,
    after: atPath({ status }),
  })),
  { name: "the application's own page of denial", after: atPath(page('Access denied', 403)) },
  { name: 'an emptied file', after: atPath({ body: '' }) },
  { name: 'the home page on every path', after: everywhere(page('Shop')) },
  ...[envTemplate(), FOLLOWING].flatMap((template) => [
    {
      name: `a path that now asks to log in${template === FOLLOWING ? ', followed' : ''}`,
      template,
      after: atPath(redirect('/login')),
    },
    {
      name: `a redirect to the home page${template === FOLLOWING ? ', followed' : ''}`,
      template,
      after: atPath(redirect('/')),
    },
  ]),
  {
    name: 'a path that now asks for single sign-on',
    after: atPath(redirect('https://sso.example.test/login?next=/.env')),
  },
  { name: 'a redesigned site', after: shop({ '/': page('The new shop') }) },
  {
    name: 'a newer server',
    before: fromServer('nginx/1.18.0', exposedShop),
    after: fromServer('nginx/1.27.1 (Ubuntu)', shop()),
  },
  {
    name: 'a proxy that denies the path',
    before: fromServer('gunicorn', exposedShop),
    after: (request) =>
      fromServer(request.url === '/' ? 'gunicorn' : 'nginx', atPath({ status: 403 }))(request),
  },
  {
    name: 'an API whose root was always a 404',
    before: (request) => (request.url === '/.env' ? { body: SECRET } : { status: 404 }),
    after: everywhere({ status: 404 }),
  },
  {
    name: 'a site whose root was always denied',
    before: shop({ '/': { status: 403 }, '/.env': { body: SECRET } }),
    after: everywhere({ status: 403 }),
    needsBaseline: true,
  },
  {
    name: "a site whose root was always the server's start page",
    before: shop({ '/': page('Welcome to nginx!'), '/.env': { body: SECRET } }),
    after: shop({ '/': page('Welcome to nginx!') }),
    needsBaseline: true,
  },
  {
    name: 'a move to another port, where it is fixed',
    after: ({ url }, _turn, other) => redirect(other + url, 301),
    elsewhere: shop(),
  },
  {
    name: "a fix behind the scan's header",
    headers: { 'X-Session-Id': 'invented-7' },
    after: (request) => (request.headers['x-session-id'] ? shop()(request) : { status: 403 }),
  },
  {
    name: 'a deleted file beside a backup that is served',
    template: TWO_PATHS,
    after: shop({ '/.env.bak': { body: SECRET } }),
    otherPaths: ['/.env.bak'],
  },
  { name: 'a library template that has only grown', library: TWO_PATHS, after: shop() },
  { ...AT_ROOT, name: 'a changed root, for a finding there', after: shop() },
  { ...AT_ROOT, name: 'a denied root, for a finding there', after: shop({ '/': { status: 403 } }) },
  {
    ...AT_ROOT,
    name: 'a root that asks to log in, for a finding there',
    after: shop({ '/': redirect('/login') }),
  },
  { ...AT_ROOT, name: 'a deleted root page, for a finding there', after: everywhere(page('Not found', 404)) },
];

const lines = (headers) =>
  Object.entries(headers)
    .map(([name, value]) => `${name}: ${String(value)}\r\n`)
    .join('');

/**
 * Starts the site as the scan saw it. Gives the scanner's `result`, the `library` template to load if the result
 * carries no source, and `change`, after which the site answers anew.
 */
export async function startScenario({
  before = exposedShop,
  after,
  elsewhere,
  template = envTemplate(),
  library,
  path = '/.env',
  headers = {},
  shownHeaders = headers,
}) {
  const other = elsewhere && (await site(elsewhere));
  let answer = before;
  let turn = 0;
  const server = await site((request) => answer(request, turn++, other?.url));
  const sent = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const {
    status = 200,
    headers: received = {},
    body = '',
  } = before({ method: 'GET', url: path, headers: sent });
  const result = {
    'template-id': template.id,
    ...(library ? {} : { 'template-encoded': Buffer.from(stringify(template)).toString('base64') }),
    info: template.info,
    type: 'http',
    host: '127.0.0.1',
    port: String(server.port),
    scheme: 'http',
    url: server.url,
    'matched-at': server.url + path,
    ip: '127.0.0.1',
    request: `GET ${path} HTTP/1.1\r\n${lines({ Host: server.address, ...shownHeaders })}\r\n`,
    response: `HTTP/1.1 ${status} OK\r\n${lines(received)}\r\n${body}`,
    timestamp: new Date(Date.now() - 3_600_000).toISOString(),
    'matcher-status': true,
  };
  const change = () => {
    answer = after;
    turn = 0;
  };
  return { ...server, result, library: library && stringify(library), change };
}
