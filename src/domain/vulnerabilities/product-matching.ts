// Scanners and feeds name one product differently: "Apache HTTP Server:2.4.49" is apache:http_server.
import { parseCpe } from '../../importers/feeds/cpe.js';
import type { AffectedProduct, VersionRange } from '../../importers/feeds/feed-record.js';
import { groupBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import { isBounded, isWithin } from './versions.js';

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

const ALIASES = new Map([
  ['apache', 'apachehttpserver'],
  ['apachehttpd', 'apachehttpserver'],
  ['iis', 'microsoftinternetinformationservices'],
  ['microsoftiis', 'microsoftinternetinformationservices'],
  ['microsoftiishttpd', 'microsoftinternetinformationservices'],
]);

/** Too many vendors have a product of such a name for it to mean anything alone. */
const GENERIC_NAMES = new Set([
  'server',
  'httpserver',
  'webserver',
  'core',
  'cms',
  'gateway',
  'portal',
  'firmware',
]);
const EDITION = /[ _](?:server|data[ _]center)$/i;
const LONGEST_DETECTION = 500;

function keyOf(...names: (string | undefined)[]): string {
  const key = names
    .join('')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}+#]/gu, '');
  return ALIASES.get(key) ?? key;
}

function readDetection(text: string): Detection {
  const start = text.slice(0, LONGEST_DETECTION);
  const cpe = parseCpe(start);
  if (cpe) return { text, key: keyOf(cpe.vendor, cpe.product), version: cpe.version };
  const [, name, version] = /^(.*?)[:/]v?(\d[\w.+~-]*)/i.exec(start) ?? [];
  return { text, key: keyOf(name ?? start.replace(/\(.*/, '')), version };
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
  return groupBy(texts.map(readDetection), ({ key }) => key);
}

/** A detection without a version counts only where no other on the asset shows the product to be safe. */
export function matchesOf(assetDetections: string[], evidence: ProductEvidence[]): ProductMatch[] {
  const onAsset = ({ detection }: ProductMatch): boolean => assetDetections.includes(detection.text);
  return evidence.flatMap(({ versioned, unversioned, cleared }) => {
    if (versioned.some(onAsset)) return versioned.filter(onAsset);
    return cleared.some((text) => assetDetections.includes(text)) ? [] : unversioned.filter(onAsset);
  });
}
