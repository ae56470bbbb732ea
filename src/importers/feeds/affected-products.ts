import { groupBy } from '../../primitives/collections.js';
import { distinct, type JsonObject } from '../../primitives/text.js';
import { asList, asText } from '../fields.js';
import { affectedRanges } from './affected-ranges.js';
import { parseCpe } from './cpe.js';
import { asStated, objectsIn } from './feed-fields.js';
import type { AffectedProduct } from './feed-record.js';
import { exactly } from './versions.js';

export function productKey({ vendor, product }: AffectedProduct): string {
  return `${vendor ?? ''}\n${product}`.toLowerCase();
}

/** One entry for each product, with all of its names and ranges. One without any may be affected in any version. */
export function byProduct(products: AffectedProduct[]): AffectedProduct[] {
  return [...groupBy(products, productKey).values()].map((same) => {
    const ranges = same.flatMap(({ versions }) => versions);
    return {
      ...(same[0] as AffectedProduct),
      cpes: distinct(same.flatMap(({ cpes }) => cpes)),
      versions:
        ranges.length === 0
          ? [{}]
          : [...new Map(ranges.map((range) => [JSON.stringify(range), range])).values()],
    };
  });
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
  const versions = [
    Object.values(range).some(Boolean)
      ? range
      : { ...exactly(cpe.version), isWithoutUpdate: cpe.isWithoutUpdate },
  ];
  return { vendor: cpe.vendor, product: cpe.product, cpes: [criteria], versions };
}

/** From the `affected` list of a CVE record, which NVD also repeats. */
export function productsOfAffected(affected: unknown): AffectedProduct[] {
  return objectsIn(affected).flatMap((item) => {
    const product = asStated(item.product) ?? asStated(item.packageName);
    const versions = affectedRanges(item);
    if (!product || !versions) return [];
    return { vendor: asStated(item.vendor), product, cpes: asList(item.cpes, asText) ?? [], versions };
  });
}
