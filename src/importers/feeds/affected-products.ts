import { groupBy } from '../../primitives/collections.js';
import { distinct, type JsonObject } from '../../primitives/text.js';
import { asList, asText } from '../fields.js';
import { parseCpe } from './cpe.js';
import { asStated, objectsIn } from './feed-fields.js';
import type { AffectedProduct, VersionRange } from './feed-record.js';

const ANY_VERSION: VersionRange = {};
const BOUNDS = { '>=': 'atLeast', '>': 'above', '<=': 'atMost', '<': 'below' } as const;

export function productKey({ vendor, product }: AffectedProduct): string {
  return `${vendor ?? ''}\n${product}`.toLowerCase();
}

/** One entry for each product, with all of its names and ranges. */
export function byProduct(products: AffectedProduct[]): AffectedProduct[] {
  return [...groupBy(products, productKey).values()].map((same) => {
    const ranges = same.flatMap(({ versions }) => versions);
    return {
      ...(same[0] as AffectedProduct),
      cpes: distinct(same.flatMap(({ cpes }) => cpes)),
      versions: [...new Map(ranges.map((range) => [JSON.stringify(range), range])).values()],
    };
  });
}

export function exactly(version: string | undefined): VersionRange {
  return { atLeast: version, atMost: version };
}

/** From one of NVD's `cpeMatch` items. */
export function productOfCpeMatch(match: JsonObject): AffectedProduct | undefined {
  const criteria = asText(match.criteria) ?? '';
  const cpe = parseCpe(criteria);
  if (!cpe || match.vulnerable !== true) return undefined;
  const range = {
    atLeast: asText(match.versionStartIncluding),
    above: asText(match.versionStartExcluding),
    atMost: asText(match.versionEndIncluding),
    below: asText(match.versionEndExcluding),
  };
  const versions = [Object.values(range).some(Boolean) ? range : exactly(cpe.version)];
  return { vendor: cpe.vendor, product: cpe.product, cpes: [criteria], versions };
}

function asVersion(value: unknown): string | undefined {
  return /^v?(\d[\w.+~-]*)$/i.exec(asText(value) ?? '')?.[1];
}

/** Where `2.4.*` or `2.4.x` ends. */
function endOfSeries(value: unknown): string | undefined {
  const [, start, last] = /^v?((?:\d+\.)*)(\d{1,9})\.[*x]$/i.exec(asText(value) ?? '') ?? [];
  return last && `${start}${Number(last) + 1}`;
}

/** A lone `version` is free text: one version, a series, or comparisons like `>= 1.0, < 1.4`. */
function rangeOfText(text: string): VersionRange {
  const below = endOfSeries(text);
  if (below) return { atLeast: asVersion(text.slice(0, -2)), below };
  const comparisons = [...text.matchAll(/(?:^|,)\s*([<>]=?)\s*v?(\d[\w.+~-]*)/gi)];
  if (comparisons.length === 0) return exactly(asVersion(text.replace(/^=\s*/, '')));
  return Object.fromEntries(
    comparisons.map(([, sign, version]) => [BOUNDS[sign as keyof typeof BOUNDS], version]),
  );
}

function rangesOfEntry(entry: JsonObject): VersionRange[] {
  const last = entry.lessThan ?? entry.lessThanOrEqual;
  let isAffected = entry.status === 'affected';
  if (last === undefined) return isAffected ? [rangeOfText(asText(entry.version) ?? '')] : [];

  const seriesEnd = endOfSeries(last);
  const end =
    seriesEnd || entry.lessThan ? { below: seriesEnd ?? asVersion(last) } : { atMost: asVersion(last) };
  // Some authors repeat the end as the start, to mean "everything before".
  let atLeast = entry.version === last ? undefined : asVersion(entry.version);
  const ranges: VersionRange[] = [];
  for (const change of objectsIn(entry.changes)) {
    const at = asVersion(change.at);
    if (!at) continue;
    if (isAffected) ranges.push({ atLeast, below: at });
    [atLeast, isAffected] = [at, change.status === 'affected'];
  }
  return isAffected ? [...ranges, { atLeast, ...end }] : ranges;
}

/** From the `affected` list of a CVE record, which NVD also repeats. */
export function productsOfAffected(affected: unknown): AffectedProduct[] {
  return objectsIn(affected).flatMap((item) => {
    const product = asStated(item.product) ?? asStated(item.packageName);
    const entries = objectsIn(item.versions);
    const isAnyAffected =
      item.defaultStatus === 'affected' || (entries.length === 0 && item.defaultStatus !== 'unaffected');
    const versions = isAnyAffected
      ? [ANY_VERSION]
      : entries.flatMap((entry) => (entry.versionType === 'git' ? [ANY_VERSION] : rangesOfEntry(entry)));
    if (!product || versions.length === 0) return [];
    return { vendor: asStated(item.vendor), product, cpes: asList(item.cpes, asText) ?? [], versions };
  });
}
