import { formatCount } from '../../primitives/limits.js';
import { distinct, type JsonObject } from '../../primitives/text.js';
import { entryOf, ForeignRecordError, type Entry } from '../entries.js';
import { asCount, asList, asText } from '../fields.js';
import { asStated, asTime, asWeakness, objectsIn, requireCveId } from './feed-fields.js';
import type { FactRecord, KevCatalogue, KevRecord } from './feed-record.js';

function readEntry(entry: JsonObject, releasedAt: string): FactRecord {
  const vendor = asStated(entry.vendorProject);
  const product = asStated(entry.product);
  const ransomwareUse = asText(entry.knownRansomwareCampaignUse)?.toLowerCase();
  const urls = asText(entry.notes)?.match(/https?:\/\/[^\s;]*[^\s;,.]/g) ?? [];
  return {
    feed: 'KEV',
    id: requireCveId(entry.cveID),
    datedAt: releasedAt,
    facts: {
      name: asText(entry.vulnerabilityName),
      description: asText(entry.shortDescription),
      remediation: asText(entry.requiredAction),
      vendor,
      product,
      weaknesses: asList(entry.cwes, asWeakness),
      citations: distinct(urls).map((url) => ({ url, source: 'cisa', tags: [] })),
      products: product ? [{ vendor, product, cpes: [], versions: [{}] }] : [],
      isKev: true,
      kevEntries: [
        {
          source: 'cisa',
          addedAt: asTime(entry.dateAdded),
          dueAt: asTime(entry.dueDate),
          isUsedByRansomware: ransomwareUse === undefined ? undefined : ransomwareUse === 'known',
        },
      ],
    },
  };
}

/** What a catalogue lacks loses its flag, so one that may be incomplete is refused whole. */
export function readKevCatalogue(document: JsonObject, line: number): Entry<KevRecord>[] {
  const items = objectsIn(document.vulnerabilities);
  const count = asCount(document.count) ?? items.length;
  if (count !== items.length) {
    throw new ForeignRecordError(
      `the KEV catalogue's count is ${formatCount(count)} but it lists ${formatCount(items.length)}, so it is incomplete and was not used`,
    );
  }
  if (count === 0) throw new ForeignRecordError('the KEV catalogue lists nothing, so it was not used');
  const releasedAt =
    asTime(document.dateReleased) ?? asTime(asText(document.catalogVersion)?.replaceAll('.', '-'));
  if (!releasedAt)
    throw new ForeignRecordError('the KEV catalogue has no dateReleased like 2026-03-02T12:00:00Z');

  const catalogue: KevCatalogue = { releasedAt, entries: [], isWhole: false };
  const entries = items.map((item, index) =>
    entryOf<KevRecord>({ line, item: index + 1, size: 0 }, () => {
      catalogue.entries.push(readEntry(item, releasedAt));
      return { catalogue };
    }),
  );
  catalogue.isWhole = catalogue.entries.length === count;
  if (catalogue.isWhole) return entries;
  return [
    ...entries,
    { type: 'warning', message: 'Some KEV entries could not be read, so no CVE was taken off the list.' },
  ];
}
