import { beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';

const ADDRESSES = {
  low: ['198.51.100.1'],
  high: ['198.51.100.200'],
  alike: ['198.51.10.1'],
  next: ['198.51.101.1'],
  several: ['192.0.2.7', '198.51.100.130'],
  six: ['2001:db8::5'],
  zoned: ['fe80::1%eth0'],
};

let team;

beforeAll(async () => {
  team = await newTeam();
  await team.importAssets(
    Object.entries(ADDRESSES).map(([name, ips]) => ({
      host: `${name}.example.com`,
      [ips[0].includes(':') ? 'aaaa' : 'a']: ips,
    })),
  );
});

test.each([
  ['198.51.100.0/24', 'high low several'],
  ['198.51.10.0/24', 'alike'],
  ['198.51.100.128/25', 'high several'],
  ['198.51.100.77/23', 'high low next several'],
  ['198.51.0.0/16', 'alike high low next several'],
  ['192.0.0.0/5', 'alike high low next several'],
  ['198.51.101.1,192.0.2.0/24', 'next several'],
  ['2001:db8::/32', 'six'],
  ['2001:db8::/32,198.51.10.0/24', 'alike six'],
  ['fe80::/10', 'zoned'],
  ['::ffff:198.51.100.0/120', ''],
])('ip=%s', async (ranges, expected) => {
  const { data } = await team.get(`/v1/asset/enumerate/contents?sort_asc=host&ip=${ranges}`);
  expect(data.map(({ host }) => host.split('.')[0]).join(' ')).toBe(expected);
});
