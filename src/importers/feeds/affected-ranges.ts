// CVE JSON 5's rule: the first entry that holds a version gives its status, as that entry's `changes` up to the
// version leave it. A version that no entry holds has the default status.
import { distinct, type JsonObject } from '../../primitives/text.js';
import { asText } from '../fields.js';
import { objectsIn } from './feed-fields.js';
import type { VersionRange } from './feed-record.js';
import { compareVersions, exactly } from './versions.js';

interface Span {
  range: VersionRange;
  isAffected: boolean;
  changes: { at: string; isAffected: boolean }[];
}

const COMMIT_TYPES = /^(?:git|hg|svn|original_commit_for_fix)$/i;
const VERSION = String.raw`v?(\d[\w.+~-]*)`;
const phrase = (pattern: string): RegExp => new RegExp(pattern.replaceAll('#', VERSION), 'i');

const ONE_VERSION = phrase('^(?:= ?|version )?#$');
/** A lone `version` is free text, and these are the usual ways to put bounds in it. */
const BOUNDS: [Exclude<keyof VersionRange, 'isWithoutUpdate'>, RegExp][] = [
  ['atLeast', phrase('(?:>= ?|\\bfrom )#|^# (?:to|through|before|-|and later|and above)(?: |$)')],
  ['above', phrase('> ?#')],
  ['atMost', phrase('(?:<= ?|\\bthrough |(?<!prior) (?:to|-) |^up to )#|^# and (?:earlier|prior|below)')],
  ['below', phrase('(?:< ?|\\b(?:before|prior to) (?:version )?)#')],
];

/** Authors paste versions with invisible characters. */
function cleanText(value: unknown): string {
  return (asText(value) ?? '')
    .replaceAll(/\p{Cf}/gu, '')
    .replaceAll(/\s+/g, ' ')
    .trim()
    .slice(0, 200);
}

function asVersion(text: string): string | undefined {
  return ONE_VERSION.exec(text)?.[1];
}

/** `2.4.*` or `2.4.x`. */
function asSeries(text: string): VersionRange | undefined {
  const [, start, last] = /^v?((?:\d+\.)*)(\d{1,9})\.[*x]$/i.exec(text) ?? [];
  return last ? { atLeast: `${start}${last}`, below: `${start}${Number(last) + 1}` } : undefined;
}

function rangeOfText(text: string): VersionRange | undefined {
  const version = asVersion(text);
  const bounds = BOUNDS.flatMap(([bound, pattern]) => {
    const [, first, second = first] = pattern.exec(text) ?? [];
    return second ? [[bound, second] as const] : [];
  });
  if (bounds.length > 0) return Object.fromEntries(bounds);
  return asSeries(text) ?? (version ? exactly(version) : undefined);
}

/** Undefined if it cannot be told which versions the entry holds. */
function rangeOfEntry(entry: JsonObject): VersionRange | undefined {
  const [first, last] = [cleanText(entry.version), cleanText(entry.lessThan ?? entry.lessThanOrEqual)];
  if (last === '') return first === '*' ? {} : rangeOfText(first);
  const isExclusive = entry.lessThan !== undefined;
  // "0" is no lower bound. Some authors also repeat the end as the start, to mean "everything before".
  const isOpen = first === '0' || (isExclusive && first === last);
  const atLeast = isOpen ? undefined : (asSeries(first)?.atLeast ?? asVersion(first));
  const below = asSeries(last)?.below;
  if (below || last === '*') return { atLeast, below };
  const end = asVersion(last);
  if (end) return isExclusive ? { atLeast, below: end } : { atLeast, atMost: end };
  return entry.status === 'affected' ? { atLeast } : undefined;
}

function spanOf(entry: JsonObject): Span[] {
  const isAffected = entry.status === 'affected';
  // An entry that cannot be read must not clear a version, and may affect any.
  const range = rangeOfEntry(entry) ?? (isAffected ? {} : undefined);
  const changes = objectsIn(entry.changes).flatMap((change) => {
    const at = asVersion(cleanText(change.at));
    return at ? { at, isAffected: change.status === 'affected' } : [];
  });
  return range ? [{ range, isAffected, changes }] : [];
}

/** The versions that the spans name cut the line into cells: each version, and each gap beside one. */
function rangesOf(spans: Span[], isAffectedByDefault: boolean): VersionRange[] {
  const named = spans.flatMap(({ range: { atLeast, above, atMost, below }, changes }) => [
    atLeast,
    above,
    atMost,
    below,
    ...changes.map(({ at }) => at),
  ]);
  const points: string[] = [];
  const cellOf = new Map<string | undefined, number>();
  for (const version of distinct(named.filter((each) => each !== undefined)).toSorted(compareVersions)) {
    const last = points.at(-1);
    if (last === undefined || compareVersions(last, version) !== 0) points.push(version);
    cellOf.set(version, 2 * points.length - 1);
  }

  const cells = new Uint8Array(2 * points.length + 1).fill(Number(isAffectedByDefault));
  for (const { range, isAffected, changes } of spans.toReversed()) {
    const start = cellOf.get(range.atLeast) ?? (cellOf.get(range.above) ?? -1) + 1;
    const end = cellOf.get(range.below) ?? (cellOf.get(range.atMost) ?? cells.length) + 1;
    cells.fill(Number(isAffected), start, end);
    for (const change of changes.toSorted((first, second) => compareVersions(first.at, second.at)))
      cells.fill(Number(change.isAffected), Math.max(start, cellOf.get(change.at) ?? 0), end);
  }

  return [...cells.join('').matchAll(/1+/g)].map(({ index: first, 0: run }) => {
    const last = first + run.length - 1;
    return {
      ...(first % 2 ? { atLeast: points[(first - 1) / 2] } : { above: points[first / 2 - 1] }),
      ...(last % 2 ? { atMost: points[(last - 1) / 2] } : { below: points[last / 2] }),
    };
  });
}

/** Of one item of `affected`. Undefined if no version is affected, and empty if it does not say which are. */
export function affectedRanges({ versions, defaultStatus }: JsonObject): VersionRange[] | undefined {
  const entries = objectsIn(versions);
  // No scanner reports a commit.
  const numbered = entries.filter(({ versionType }) => !COMMIT_TYPES.test(asText(versionType) ?? ''));
  if (numbered.length === 0 && (entries.length > 0 || defaultStatus !== 'affected'))
    return entries.length === 0 && defaultStatus === 'unaffected' ? undefined : [];
  const ranges = rangesOf(numbered.flatMap(spanOf), defaultStatus === 'affected');
  return ranges.length > 0 ? ranges : undefined;
}
