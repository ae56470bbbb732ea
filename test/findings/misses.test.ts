// What a scanner's line without a match may close.
import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { day, match, miss, readCase } from '../support/records.js';

const HOST = 'a.example.com';
const STATE = 'status resolution lastCheck { verdict }';
const DOUBTED = [{ status: 'OPEN', resolution: null, lastCheck: { verdict: 'INCONCLUSIVE' } }];
const CLOSED = [{ status: 'FIXED', resolution: 'SCANNED', lastCheck: { verdict: 'NOT_REPRODUCED' } }];

async function after(...files) {
  const team = await newTeam();
  for (const file of files) await team.importFindings(file);
  return team.findings(STATE);
}

test.each([
  ['25a-two-addresses-monday.jsonl', '25b-two-addresses-tuesday.jsonl'],
  ['51a-match-on-http.jsonl', '51b-redirect-to-https.jsonl'],
  ['52a-match-logged-in.jsonl', '52b-miss-logged-out.jsonl'],
])('%s stays open after %s', async (...files) => {
  expect(await after(...files.map(readCase))).toMatchObject([{ status: 'OPEN' }]);
});

test.each([
  ['a redirect', { response: 'HTTP/1.1 302 Found\r\nLocation: /login\r\n\r\n' }],
  ['a 408', { response: 'HTTP/1.1 408 Request Timeout\r\n\r\n' }],
  ['a challenge', { response: 'HTTP/1.1 202 Accepted\r\nx-amzn-waf-action: challenge\r\n\r\n' }],
  ['a time in the future', { timestamp: '2999-01-01T00:00:00Z' }],
  ['another address', { ip: '192.0.2.2' }],
  ['another path', { request: `GET /other HTTP/1.1\r\nHost: ${HOST}\r\n\r\n` }],
])('%s closes nothing', async (_name, fields) => {
  expect(await after([match(HOST, { ip: '192.0.2.1' })], [miss(HOST, fields)])).toEqual(DOUBTED);
});

test.each([
  ['paths', { paths: '["{{BaseURL}}/.git/config", "{{BaseURL}}/git/config"]' }, DOUBTED],
  ['metadata', { stated: 22 }, DOUBTED],
  ['single request', {}, CLOSED],
])(
  "the library's template counts by its %s",
  async (_name, { paths = '["{{BaseURL}}/.git/config"]', stated = 1 }, expected) => {
    const team = await newTeam();
    const info = `{name: Git config, author: a, severity: medium, metadata: {max-request: ${stated}}}`;
    const source = `id: git-config\ninfo: ${info}\nhttp:\n  - path: ${paths}\n    matchers: [{type: word, words: [core]}]\n`;
    await team.rest('POST', '/v1/import/templates', source);
    await team.importFindings([match(HOST)]);
    await team.importFindings([miss(HOST)]);
    expect(await team.findings(STATE)).toEqual(expected);
  },
);

test('one run that is split over separate scans never closes its own match, in either order', async () => {
  const [hit, lack] = [match(HOST, { timestamp: day(8, '08:59:50') }), miss(HOST)];
  for (const files of [
    [[hit], [lack]],
    [[match(HOST)], [lack], [hit]],
    [[match(HOST)], [lack], [{ ...hit, timestamp: day(8, '09:00:10') }]],
  ]) {
    const team = await newTeam();
    for (const file of files) await team.importFindings(file);
    expect(await team.findings('status isRegression')).toEqual([{ status: 'OPEN', isRegression: false }]);
  }
});

test('a line that shows nothing leaves the proof of a fix', async () => {
  const failed = miss(HOST, { error: 'timeout', timestamp: day(15) });
  expect(await after([match(HOST)], [miss(HOST)], [failed])).toEqual(CLOSED);
});
