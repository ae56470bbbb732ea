import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatEndpoint, normalizeHost, parseLocation } from '../../src/primitives/hosts.js';
import { parseTimestamp } from '../../src/primitives/time.js';
import { holds } from '../support/properties.js';

test('a location gives back the host, port and path that it was written from', () =>
  holds(
    fc.property(
      fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()),
      fc.integer({ min: 1, max: 65_535 }),
      fc.webPath(),
      (written, port, path) => {
        const host = normalizeHost(written);
        expect(normalizeHost(host)).toBe(host);
        expect(
          parseLocation(`HTTPS://${formatEndpoint({ host: written.toUpperCase(), port })}${path}?q#f`),
        ).toMatchObject({ scheme: 'https', host, port, path: path || '/' });
      },
    ),
  ));

test.each([
  '',
  'a b',
  'example.com:0',
  'example.com:65536',
  '1.2.3',
  'a..b',
  'https://',
  `${'a'.repeat(64)}.com`,
])('%j is no location', (text) => {
  expect(parseLocation(text)).toBeUndefined();
});

test('a time reads the same in each of its spellings', () =>
  holds(
    fc.property(
      fc.date({ min: new Date('1971-01-01'), max: new Date('9000-01-01'), noInvalidDate: true }),
      (time) => {
        const text = time.toISOString();
        const twoHoursEast = new Date(time.getTime() + 7_200_000).toISOString().replace('Z', '999999+02:00');
        for (const spelling of [
          text,
          text.toLowerCase(),
          text.slice(0, -1).replace('T', ' '),
          text.replaceAll('-', '/'),
          twoHoursEast,
        ]) {
          expect(parseTimestamp(spelling), spelling).toEqual(time);
        }
      },
    ),
  ));

test.each(['01/02/2026', '2026-02-30', '2026-13-01', '2026-03-02T25:00:00Z', 'yesterday'])(
  '%j is no time',
  (text) => {
    expect(parseTimestamp(text)).toBeUndefined();
  },
);
