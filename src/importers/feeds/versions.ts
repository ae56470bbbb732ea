// Products follow no one scheme, so this orders what is common to most: 1.9 < 1.10-rc1 < 1.10 = 1.10.0 < 1.10p1.
import { NO_VERSION } from './cpe.js';
import type { VersionRange } from './feed-record.js';

/** A rank, then what orders the parts of one rank. */
type Part = [rank: number, number: bigint, word: string];

const END: Part = [1, 0n, ''];
const ZERO: Part = [3, 0n, ''];
const PRE_RELEASES = ['dev', 'snapshot', 'alpha', 'beta', 'milestone', 'pre', 'rc'];
/** Before a number, as in `3.9a1` and `9.0.0.M4`. Alone, as in `1.1.1a`, a letter is a later patch. */
const SHORT_PRE_RELEASES = new Map([
  ['a', 'alpha'],
  ['b', 'beta'],
  ['m', 'milestone'],
]);
/** What a distribution or a build adds to the version that it packages. */
const PACKAGING =
  /(?:\+|[-~][\d.]{0,12}(?:ubuntu|deb|el\d|alpine)|[-.](?:final|release|ga|fips|freebsd|log|mariadb|lts)$).*/;

function toPart(token: string, next: string | undefined): Part {
  if (/^\d/.test(token)) return [3, BigInt(token), ''];
  const stage = PRE_RELEASES.indexOf((/^\d/.test(next ?? '') && SHORT_PRE_RELEASES.get(token)) || token);
  return stage >= 0 ? [0, BigInt(stage), ''] : [2, BigInt(token.length), token];
}

function partsOf(version: string): { release: Part[]; suffix: Part[] } {
  const [, release = '', suffix = ''] =
    /^v?([\d.]*)(.*)$/s.exec(version.toLowerCase().replace(PACKAGING, '')) ?? [];
  const split = (text: string): Part[] =>
    (text.match(/\d+|[a-z]+/g) ?? []).map((token, index, all) => toPart(token, all[index + 1]));
  return { release: split(release), suffix: split(suffix) };
}

function compareParts(first: Part[], second: Part[], padding: Part): number {
  for (let index = 0; index < Math.max(first.length, second.length); index += 1) {
    const [left, right] = [first[index] ?? padding, second[index] ?? padding];
    for (const key of [0, 1, 2] as const)
      if (left[key] !== right[key]) return left[key] < right[key] ? -1 : 1;
  }
  return 0;
}

export function compareVersions(first: string, second: string): number {
  const [left, right] = [partsOf(first), partsOf(second)];
  return compareParts(left.release, right.release, ZERO) || compareParts(left.suffix, right.suffix, END);
}

export function isBounded({ atLeast, above, atMost, below }: VersionRange): boolean {
  return Boolean(atLeast ?? above ?? atMost ?? below);
}

const UPDATE = /(?<=\d)[-._]?p\d+$/i;
const FIRST_UPDATE = /(?<=\d)[-._]?p1$/i;

/** CPE files the `p1` of 7.9p1 as an update of 7.9, and many builds of it say only 7.9. */
function compareToBound(version: string, bound: string): number {
  const isSame =
    compareVersions(version.toLowerCase().replace(PACKAGING, '').replace(UPDATE, ''), bound) === 0 ||
    compareVersions(version, bound.replace(FIRST_UPDATE, '')) === 0;
  return isSame ? 0 : compareVersions(version, bound);
}

export function isWithin(version: string, range: VersionRange): boolean {
  const { atLeast, above, atMost, below } = range;
  if (atLeast === NO_VERSION) return false;
  const compare = range.isWithoutUpdate ? compareVersions : compareToBound;
  return (
    (!atLeast || compare(version, atLeast) >= 0) &&
    (!above || compare(version, above) > 0) &&
    (!atMost || compare(version, atMost) <= 0) &&
    (!below || compare(version, below) < 0)
  );
}

export function exactly(version: string | undefined): VersionRange {
  return { atLeast: version, atMost: version };
}

export function describeRange(range: VersionRange): string {
  const { atLeast, above, atMost, below } = range;
  if (!isBounded(range)) return '*';
  if (atLeast && atLeast === atMost) return `= ${atLeast}`;
  const bounds = [
    atLeast && `>= ${atLeast}`,
    above && `> ${above}`,
    atMost && `<= ${atMost}`,
    below && `< ${below}`,
  ];
  return bounds.filter(Boolean).join(', ');
}
