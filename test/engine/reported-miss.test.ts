import { expect, test } from 'vitest';
import { judgeReportedMiss } from '../../src/engine/judge/reported-miss.js';
import { countRequests } from '../../src/engine/request-count.js';
import { failedControl, get, http, SECRET_FILE, yaml } from './support/checks.js';

const request = (path = '/app.cfg', headers = '') =>
  `GET ${path} HTTP/1.1\r\nHost: shop.example.test\r\n${headers}\r\n`;
const response = (status, headers = '', body = '') => `HTTP/1.1 ${status} X\r\n${headers}\r\n${body}`;

const FINDING = {
  matchedAt: 'http://shop.example.test/app.cfg',
  ip: '192.0.2.1',
  evidenceRequest: request('/app.cfg', 'User-Agent: one\r\n'),
  evidenceResponse: response(200, 'Server: nginx/1.18\r\n', 'mode=live'),
};
const LINE = {
  protocol: 'http',
  seenAt: new Date(),
  ip: '192.0.2.1',
  request: request(),
  response: response(404),
};
const LOGGED_IN = { evidenceRequest: request('/app.cfg', 'Cookie: ***MASKED***\r\n') };
const [WORKS, QUESTION, ANSWERED] = ['CHECK_WORKS', 'SAME_QUESTION', 'APPLICATION_ANSWERED'];

test.each([
  ...[200, 204, 404, 410].map((status) => [`status ${status}`, undefined, { response: response(status) }]),
  ...[301, 302, 400, 401, 403, 406, 408, 429, 500].map((status) => [
    `status ${status}`,
    ANSWERED,
    { response: response(status) },
  ]),
  ['100 Continue first', undefined, { response: response(100) + response(404) }],
  ['a redirect first', ANSWERED, { response: response(302) + response(200) }],
  ['an error', WORKS, { error: 'timeout' }],
  ['no response', WORKS, { response: ' ' }],
  ['no time', WORKS, { seenAt: undefined }],
  ['no status', ANSWERED, { response: 'hello' }],
  ['a challenge', ANSWERED, { response: response(202, 'X-Amzn-Waf-Action: challenge\r\n') }],
  ['a maintenance page', ANSWERED, { response: response(200, '', '<title>Under maintenance</title>') }],
  [
    'a sign that the baseline had',
    undefined,
    { response: response(200, '', '<title>It works</title>') },
    { baseline: { status: 200, title: 'It works!' } },
  ],
  ['a newer server', undefined, { response: response(404, 'Server: nginx/1.27\r\n') }],
  ['another server', ANSWERED, { response: response(404, 'Server: edge\r\n') }],
  ['another address', QUESTION, { ip: '192.0.2.2' }],
  ['no address', undefined, { ip: undefined }],
  ['another path', QUESTION, { request: request('/other') }],
  [
    'a random path',
    undefined,
    { request: request(`/${'a1'.repeat(13)}b`) },
    { matchedAt: `http://a.test/${'c'.repeat(27)}` },
  ],
  ['a lost login', QUESTION, {}, LOGGED_IN],
  ['a login that the line cannot show', QUESTION, { request: undefined }, LOGGED_IN],
  ['a login that was kept', undefined, { request: request('/app.cfg', 'cookie: sid=2\r\n') }, LOGGED_IN],
  ['a lost header', QUESTION, {}, { evidenceRequest: request('/app.cfg', 'X-Session-Id: 7\r\n') }],
  ['22 requests', QUESTION, {}, {}, { requestCount: 22 }],
  ['a callback', QUESTION, {}, {}, { isIndirect: true }],
  [
    'SERVFAIL',
    ANSWERED,
    { protocol: 'dns', request: undefined, response: ';; opcode: QUERY, status: SERVFAIL, id: 1' },
  ],
  [
    'NXDOMAIN',
    undefined,
    { protocol: 'dns', request: undefined, response: ';; opcode: QUERY, status: NXDOMAIN, id: 1' },
  ],
])('a line with %s fails %s', (_case, control, line, finding = {}, check = {}) => {
  const result = judgeReportedMiss(
    { ...LINE, ...line },
    { ...FINDING, ...finding },
    { requestCount: 1, ...check },
  );
  expect([result.verdict, failedControl(result)]).toEqual([
    control ? 'INCONCLUSIVE' : 'NOT_REPRODUCED',
    control,
  ]);
});

test('requests are counted even in a template that Glacis cannot run', () => {
  const templates = [
    SECRET_FILE,
    http(get(['/a', '/b'], { race: true })),
    http(get('/', { payloads: { a: 'list.txt' } })),
    '[',
  ];
  expect(templates.map((template) => countRequests(yaml(template)))).toEqual([1, 2, Infinity, 0]);
});
