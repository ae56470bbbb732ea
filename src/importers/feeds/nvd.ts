import type { JsonObject } from '../../primitives/text.js';
import { asObject, asText } from '../fields.js';
import { byProduct, productOfCpeMatch, productsOfAffected } from './affected-products.js';
import {
  asCvss,
  asTime,
  asWeakness,
  citationsIn,
  inEnglish,
  objectsIn,
  requireCveId,
} from './feed-fields.js';
import { UNDATED, type CveStatus, type Cvss, type FactRecord } from './feed-record.js';

const STATUSES = new Map<string, CveStatus>([
  ['received', 'NEW'],
  ['awaiting analysis', 'UNCONFIRMED'],
  ['undergoing analysis', 'UNCONFIRMED'],
  ['deferred', 'UNCONFIRMED'],
  ['analyzed', 'CONFIRMED'],
  ['modified', 'MODIFIED'],
  ['rejected', 'REJECTED'],
]);

const METRICS = { cvssMetricV40: '4.0', cvssMetricV31: '3.1', cvssMetricV30: '3.0', cvssMetricV2: '2.0' };

/** The newest version of CVSS, and within it the primary score. */
function cvssOf(metrics: JsonObject): Cvss | undefined {
  return Object.entries(METRICS).flatMap(([key, version]) =>
    objectsIn(metrics[key])
      .toSorted((first, second) => Number(second.type === 'Primary') - Number(first.type === 'Primary'))
      .flatMap(
        ({ baseSeverity, cvssData }) => asCvss({ baseSeverity, ...asObject(cvssData) }, version) ?? [],
      ),
  )[0];
}

/** Reads the `cve` object of an NVD 2.0 file or API page. */
export function readNvdRecord(cve: JsonObject): FactRecord {
  const modifiedAt = asTime(cve.lastModified);
  const status = asText(cve.vulnStatus)?.toLowerCase();
  const addedAt = asTime(cve.cisaExploitAdd);
  const named = objectsIn(cve.affected).flatMap(({ affectedData }) => productsOfAffected(affectedData));
  const analysed = objectsIn(cve.configurations)
    .flatMap(({ nodes }) => objectsIn(nodes))
    .filter(({ negate }) => negate !== true)
    .flatMap(({ cpeMatch }) => objectsIn(cpeMatch))
    .flatMap((match) => productOfCpeMatch(match) ?? []);
  return {
    feed: 'NVD',
    id: requireCveId(cve.id),
    datedAt: modifiedAt ?? UNDATED,
    facts: {
      name: asText(cve.cisaVulnerabilityName),
      description: inEnglish(cve.descriptions),
      remediation: asText(cve.cisaRequiredAction),
      // The first CPE is often some appliance that merely contains the product.
      vendor: named[0]?.vendor,
      product: named[0]?.product,
      assignee: asText(cve.sourceIdentifier),
      status: status === undefined ? undefined : (STATUSES.get(status) ?? 'UNKNOWN'),
      publishedAt: asTime(cve.published),
      modifiedAt,
      cvss: cvssOf(asObject(cve.metrics)),
      weaknesses: objectsIn(cve.weaknesses)
        .flatMap(({ description }) => objectsIn(description))
        .flatMap(({ value }) => asWeakness(value) ?? []),
      citations: citationsIn(cve.references),
      products: byProduct(analysed.length > 0 ? analysed : named),
      ...(addedAt && {
        isKev: true,
        kevEntries: [{ source: 'cisa', addedAt, dueAt: asTime(cve.cisaActionDue) }],
      }),
    },
  };
}
