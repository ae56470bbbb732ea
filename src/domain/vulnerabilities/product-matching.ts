// Scanners and feeds name one product differently: "Apache HTTP Server:2.4.49" is apache:http_server.
import { NO_VERSION, parseCpe } from '../../importers/feeds/cpe.js';
import type { AffectedProduct, VersionRange } from '../../importers/feeds/feed-record.js';
import { isBounded, isWithin } from '../../importers/feeds/versions.js';
import { groupBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import { plainName, usualName } from './product-names.js';

/** One thing that a scanner saw: a technology, a CPE name or a `Server` header. */
export interface Detection {
  text: string;
  key: string;
  version?: string;
}

export interface ProductMatch {
  detection: Detection;
  product: AffectedProduct;
  /** The range that holds the detected version. Absent if either side has no version. */
  range?: VersionRange;
}

/** What the detections say about one product. An asset is affected as `matchesOf` decides. */
export interface ProductEvidence {
  /** Detected with a version that is, or may be, affected. */
  versioned: ProductMatch[];
  unversioned: ProductMatch[];
  /** Detected with a version that is not affected. */
  cleared: string[];
}

/** Too many vendors have a product of such a name for it to mean anything alone. */
const GENERIC_NAMES = new Set([
  'server',
  'httpd',
  'httpserver',
  'webserver',
  'core',
  'cms',
  'gateway',
  'portal',
  'firmware',
]);
const EDITION = /(?:[ _](?:server|data[ _]center|and|open[ _]source|community[ _]edition))+$/i;
const MAX_DETECTION_LENGTH = 500;

/** A name and its version: `Nginx:1.25`, `OpenSSL/1.1.1d`, `OpenSSH_9.6`, `Jetty(9.4)` or `Passenger 6.0`. */
const VERSIONED = /([^:/,]+?)(?:([:/])|[ _(](?=v?\d+\.\d))v?(\d[\w.+~-]*)\)?/gi;
const COMMENT = /\((?!\d+\.\d)[^()]*\)/g;

function keyOf(...names: (string | undefined)[]): string {
  return usualName(plainName(names.join('')));
}

/** A `Server` header may name several products. */
function readDetections(text: string): Detection[] {
  const start = text.slice(0, MAX_DETECTION_LENGTH);
  const cpe = parseCpe(start);
  if (cpe)
    return [
      {
        text,
        key: keyOf(cpe.vendor, cpe.product),
        version: cpe.version === NO_VERSION ? undefined : cpe.version,
      },
    ];
  const products = start.replaceAll(COMMENT, ',').replaceAll(' + ', ',');
  const detections: Detection[] = [];
  for (const [, name = '', separator, version] of products.matchAll(VERSIONED)) {
    // A header puts only a space between a product without a version and the next one.
    const names = separator === '/' ? [name, name.slice(name.lastIndexOf(' ') + 1)] : [name];
    detections.push(...distinct(names.map((each) => keyOf(each))).map((key) => ({ text, key, version })));
    // What follows a technology's version describes its build.
    if (separator === ':') return detections;
  }
  const rest = products.replaceAll(VERSIONED, ',').split(',');
  return [...detections, ...rest.map((name) => ({ text, key: keyOf(name) }))];
}

function keysOf({ vendor, product, cpes }: AffectedProduct): string[] {
  const names = [{ vendor, product }, ...cpes.flatMap((cpe) => parseCpe(cpe) ?? [])];
  const keys = names.flatMap((name) => [
    keyOf(name.product),
    keyOf(name.vendor, name.product),
    // "Atlassian Confluence" is confluence_server.
    keyOf(name.vendor, name.product.replace(EDITION, '')),
  ]);
  return distinct(keys).filter((key) => key !== '' && !GENERIC_NAMES.has(key));
}

/**
 * Feeds name a product in several ways, and KEV gives no versions. Were each name weighed alone, the
 * vaguest would bring back every asset that the most exact had cleared.
 */
function weigh(detections: Detection[], products: AffectedProduct[]): ProductEvidence {
  const exact = products.filter(({ versions }) => versions.some(isBounded));
  const candidates = exact.length > 0 ? exact : products;
  const evidence: ProductEvidence = { versioned: [], unversioned: [], cleared: [] };
  for (const detection of detections) {
    const { version } = detection;
    const matches = candidates.flatMap((product) =>
      product.versions
        .filter((range) => !version || isWithin(version, range))
        .map((range) => ({ detection, product, range: version && isBounded(range) ? range : undefined })),
    );
    const match = matches.find(({ range }) => range) ?? matches[0];
    if (match) evidence[version ? 'versioned' : 'unversioned'].push(match);
    else evidence.cleared.push(detection.text);
  }
  return evidence;
}

/** One item for each affected product that was detected at all. */
export function evidenceFor(
  products: AffectedProduct[],
  detected: Map<string, Detection[]>,
): ProductEvidence[] {
  // Entries that one detected name fits are the same product.
  let groups: { keys: string[]; products: AffectedProduct[] }[] = [];
  for (const product of products) {
    const keys = keysOf(product).filter((key) => detected.has(key));
    if (keys.length === 0) continue;
    const same = groups.filter((group) => group.keys.some((key) => keys.includes(key)));
    groups = [
      ...groups.filter((group) => !same.includes(group)),
      {
        keys: distinct([...same.flatMap((group) => group.keys), ...keys]),
        products: [...same.flatMap((group) => group.products), product],
      },
    ];
  }
  return groups.map((group) =>
    weigh(
      group.keys.flatMap((key) => detected.get(key) ?? []),
      group.products,
    ),
  );
}

export function indexDetections(texts: string[]): Map<string, Detection[]> {
  return groupBy(texts.flatMap(readDetections), ({ key }) => key);
}

/** A detection without a version counts only where no other on the asset shows the product to be safe. */
export function matchesOf(assetDetections: string[], evidence: ProductEvidence[]): ProductMatch[] {
  const onAsset = ({ detection }: ProductMatch): boolean => assetDetections.includes(detection.text);
  return evidence.flatMap(({ versioned, unversioned, cleared }) => {
    if (versioned.some(onAsset)) return versioned.filter(onAsset);
    return cleared.some((text) => assetDetections.includes(text)) ? [] : unversioned.filter(onAsset);
  });
}
