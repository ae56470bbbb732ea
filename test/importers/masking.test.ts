import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packEvidence } from '../../src/domain/findings/packed-evidence.js';
import { readNucleiResult } from '../../src/importers/findings/nuclei.js';
import { maskEvidence } from '../../src/importers/mask-evidence.js';
import { guessOrphanedEchoes } from '../../src/importers/orphaned-echoes.js';
import { holds } from '../support/properties.js';
import { match } from '../support/records.js';

const MASK = '***MASKED***';
const TOKEN = 'k7Qw9Zr2Lm4Xv8Bn1Tc5';
const SITE = 'https://app.example.com';

/** One exchange, as a scanner reports it. */
function resultOf({ path = '/', header = '', body = '', head = '', page = '' }) {
  const quoted = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
  return match('app.example.com', {
    'matched-at': SITE + path,
    request: `POST ${path} HTTP/1.1\r\nHost: app.example.com\r\n${header && `${header}\r\n`}\r\n${body}`,
    'curl-command': `curl -d ${quoted(body)} -H ${quoted(header)} ${quoted(SITE + path)}`,
    response: `HTTP/1.1 200 OK\r\n${head && `${head}\r\n`}\r\n${page}`,
    'extracted-results': [page],
    meta: { seen: page },
  });
}
const maskedOf = (parts) => maskEvidence(readNucleiResult(resultOf(parts)).evidence).masked;

test.each([
  { header: 'X-Functions-Key: SECRET' },
  { header: 'X-Session: SECRET' },
  { header: 'X-Session-Id: SECRET-123456' },
  { header: 'X-Hub-Signature-256: SECRET' },
  { header: 'X-Anything: Bearer SECRET00' },
  { header: `X-Anything: SECRET${TOKEN}` },
  { header: 'X-Anything: eyJhbGciOiJub25lIn0.eyJSECRET.' },
  { head: 'X-Session-Key: SECRET' },
  { head: 'Location: /next?a=1&access_token=SECRET' },
  { header: 'Referer: https://app.example.com/#id_token=SECRET' },
  { path: '/?a=1&apiKey=SECRET&b=2' },
  { path: '/?code=SECRET-of-a-function==' },
  { path: '/?X-Amz-Signature=SECRET' },
  { path: '/?next=https://app.example.com/?token=SECRET' },
  { path: '/login;jsessionid=SECRET' },
  { body: "user%5Bpassword%5D=it's-SECRET&remember=1" },
  { body: String.raw`{"user": "a", "client_secret": "a\"SECRET"}` },
  { body: '<wsse:Password Type="text">SECRET</wsse:Password>' },
  { body: '--b\r\nContent-Disposition: form-data; name="token"\r\n\r\nSECRET\r\n--b--' },
  { header: `Authorization: Basic ${btoa('scan:SECRET-word-1')}`, page: 'Hello SECRET-word-1' },
  { header: 'Cookie: lang=en; session=SECRETsecret', path: '/?s=SECRETsecret' },
  { head: `Set-Cookie: id=SECRET${TOKEN}; Secure`, page: `SECRET${TOKEN}` },
  { path: '/?token=SECRET%2Fwith%2Bsigns', page: String.raw`SECRET/with+signs SECRET\/with+signs` },
])('%j is masked', (parts) => {
  const masked = maskedOf(parts);
  expect(JSON.stringify(masked)).not.toContain('SECRET');
  expect(maskEvidence({ ...masked }).masked).toEqual(masked);
});

test.each([
  { header: 'X-Bug-Bounty: researcher-2026' },
  { header: 'X-Request-Id: 0b0c7a52-5d8e-4d0b-9f37-3c1f1f2a9e11' },
  { header: `X-Tenant-Id: ${TOKEN}` },
  { header: 'X-Auth-Method: sso' },
  { header: 'X-Author: someone' },
  { header: 'X-Session-Id: nightly-7' },
  { header: `X-Original-Host: ${TOKEN}.oast.example` },
  { header: 'X-Requested-With: XMLHttpRequest' },
  { header: `If-None-Match: ${TOKEN}` },
  {
    head: `WWW-Authenticate: Basic realm="admin"\r\nAccess-Control-Allow-Credentials: true\r\nCF-Ray: ${TOKEN}`,
  },
  { path: `/?code=US&key=reports/2026-03.pdf&token_type=bearer&bypass=1&q=${TOKEN}` },
  { page: `DB_PASSWORD=${TOKEN}` },
])('%j is kept', (parts) => {
  expect(JSON.stringify(maskedOf(parts))).not.toContain(MASK);
});

test.each([
  [{ header: 'Cookie: site=app.example.com; last=administration-area', path: '/administration-area' }],
  [{ header: 'X-Api-Key: app.example.com', path: '/administrator', body: 'password=administrator' }],
])('a value that may be there by chance leaves the place alone: %j', (parts) => {
  expect(maskedOf(parts).matchedAt).toBe(SITE + parts.path);
});

test("no echo of a header's token survives, wherever and however it is written", () =>
  holds(
    fc.property(
      fc.constantFrom('Authorization: Bearer ', 'X-Functions-Key: ', 'Cookie: a=b; sid=', 'X-Custom: '),
      fc.string({ unit: fc.constantFrom('a', '7', '/', '+', '-', '_') }),
      fc.constantFrom(String, encodeURIComponent),
      (start, filler, spell) => {
        const token = `SECRET${TOKEN}${filler}x`;
        const echo = spell(token);
        const masked = maskedOf({
          header: start + token,
          path: `/a/${echo}/b?t=${echo}`,
          body: `{"x":"${echo}"}`,
          page: echo,
        });
        expect(JSON.stringify(masked)).not.toContain('SECRET');
        expect(masked.matchedAt).toBe(`${SITE}/a/${MASK}/b?t=${MASK}`);
      },
    ),
  ));

test('a piece of evidence has the digest that the first release gave it', () => {
  const { evidence } = readNucleiResult(
    resultOf({ header: `Authorization: Bearer ${TOKEN}`, path: `/?t=${TOKEN}&token=a`, page: TOKEN }),
  );
  expect(packEvidence(evidence).digest).toBe('ef79c2b3-bd63-eef0-a754-ffd25f6e6f2c');
});

test.each([
  ['Authorization', `/k/${TOKEN}/x?t=${TOKEN}1&page=2`, [`${TOKEN}1`, TOKEN]],
  ['Cookie', `/k/${TOKEN}/x`, []],
  ['Authorization', '/users/0b0c7a52-5d8e-4d0b-9f37-3c1f1f2a9e11?r=2Nf8aLq0Zx7Vb3Kd9Tm1Wc5Yh4E', []],
])('the lost value of a masked %s is looked for in %s', (name, path, guesses) => {
  expect(
    guessOrphanedEchoes({ request: `GET / HTTP/1.1\r\n${name}: ${MASK}\r\n\r\n`, matchedAt: SITE + path }),
  ).toEqual(guesses);
});

test.each(['=', '"', '>', 'a: b\n', "token='", '"token":"\\\\', "-H 'a: '\\'", 'token=a&', '<token '])(
  'a megabyte of %j is got through',
  (piece) => {
    const text = piece.repeat(2 ** 20 / piece.length);
    expect(
      maskEvidence({ request: text, curlCommand: text, response: text }).masked.request.length,
    ).toBeGreaterThan(0);
  },
);
