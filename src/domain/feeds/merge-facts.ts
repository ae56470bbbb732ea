// A vulnerability is a function of its sources alone. That is why feeds may arrive in any order.
import { productKey } from '../../importers/feeds/affected-products.js';
import type {
  AffectedProduct,
  Citation,
  CveFacts,
  FactFeed,
  Weakness,
} from '../../importers/feeds/feed-record.js';
import { groupBy } from '../../primitives/collections.js';
import { searchableWords } from '../../primitives/query/words.js';
import { distinct } from '../../primitives/text.js';
import type { Severity } from '../../primitives/vocabulary.js';

export type FactsByFeed = Partial<Record<FactFeed, CveFacts>>;

export type MergedFacts = Omit<CveFacts, 'cvss'> & {
  id: string;
  severity: Severity;
  cvssScore?: number;
  cvssVector?: string;
  words: string;
};

const ANALYSTS_FIRST: FactFeed[] = ['NVD', 'CVE_LIST', 'KEV', 'SUPPLEMENT'];
/** CISA writes the most readable names. */
const CISA_FIRST: FactFeed[] = ['KEV', 'CVE_LIST', 'NVD', 'SUPPLEMENT'];
/** A vendor's own advice is more to the point than "apply updates". */
const AUTHOR_FIRST: FactFeed[] = ['CVE_LIST', 'KEV', 'NVD', 'SUPPLEMENT'];

function mergeWeaknesses(weaknesses: Weakness[]): Weakness[] {
  return [...groupBy(weaknesses, ({ cweId }) => cweId)].map(([cweId, same]) => ({
    cweId,
    name: same.find(({ name }) => name)?.name,
  }));
}

function mergeCitations(citations: Citation[]): Citation[] {
  return [...groupBy(citations, ({ url }) => url)].map(([url, same]) => {
    const tags = groupBy(
      same.flatMap((each) => each.tags),
      (tag) => tag.toLowerCase().replaceAll('-', ' '),
    );
    return {
      url,
      source: same[0]?.source,
      tags: [...tags.values()].flatMap((spellings) => spellings.slice(0, 1)),
    };
  });
}

/** The first feed to name a product decides its versions. */
function mergeProducts(products: AffectedProduct[]): AffectedProduct[] {
  return [...groupBy(products, productKey).values()].map((same) => ({
    ...(same[0] as AffectedProduct),
    cpes: distinct(same.flatMap(({ cpes }) => cpes)),
    supplement: same.find(({ supplement }) => supplement)?.supplement,
  }));
}

/** Once a catalogue is loaded it alone decides, since the copies in other feeds outlive a removal. */
function mergeKev(sources: FactsByFeed, hasCatalogue: boolean): Pick<CveFacts, 'isKev' | 'kevEntries'> {
  const decider = hasCatalogue
    ? sources.KEV
    : ANALYSTS_FIRST.map((feed) => sources[feed]).find((facts) => facts?.isKev);
  const isCisa = ({ source }: { source: string }): boolean => source.toLowerCase() === 'cisa';
  return {
    isKev: decider?.isKev ?? false,
    kevEntries: [
      ...(decider?.kevEntries ?? []).filter(isCisa),
      ...(sources.SUPPLEMENT?.kevEntries ?? []).filter((entry) => !isCisa(entry)),
    ],
  };
}

export function mergeFacts(id: string, sources: FactsByFeed, hasCatalogue: boolean): MergedFacts {
  const stated = <Key extends keyof CveFacts>(
    key: Key,
    order = ANALYSTS_FIRST,
  ): NonNullable<CveFacts[Key]>[] =>
    order.map((feed) => sources[feed]?.[key]).filter((value) => value !== undefined);
  const { SUPPLEMENT: given = {} } = sources;

  const [cvss] = stated('cvss');
  const products = mergeProducts(stated('products').flat());
  const main = CISA_FIRST.map((feed) => sources[feed]).find((facts) => facts?.product) ?? products[0];
  const citations = mergeCitations(stated('citations').flat());
  const tagged = (wanted: string): Citation[] =>
    citations.filter(({ tags }) => tags.some((tag) => tag.toLowerCase() === wanted));
  const allExploits = [
    ...(given.exploits ?? []),
    ...tagged('exploit').map(({ url, source }) => ({ url, source })),
  ];
  const exploits = [...groupBy(allExploits, ({ url }) => url).values()].flatMap((same) => same.slice(0, 1));
  // Only these two feeds tag their references, so without them an absent tag says nothing.
  const areTagsKnown = Boolean(sources.NVD ?? sources.CVE_LIST);
  const exploitCount = Math.max(exploits.length, given.exploitCount ?? 0);
  const orUnknown = (isShown: boolean, supplied: boolean | undefined): boolean | undefined =>
    isShown || (supplied ?? (areTagsKnown ? false : undefined));
  const hasExploit = orUnknown(exploitCount > 0, given.hasExploit);
  const [name] = stated('name', CISA_FIRST);
  const [description] = stated('description');

  return {
    id,
    name,
    description,
    impact: stated('impact')[0],
    remediation: stated('remediation', AUTHOR_FIRST)[0],
    vendor: main?.vendor ?? given.vendor,
    product: main?.product,
    assignee: stated('assignee')[0],
    status: stated('status', AUTHOR_FIRST)[0],
    publishedAt: stated('publishedAt')[0],
    modifiedAt: stated('modifiedAt', ['NVD', 'CVE_LIST']).toSorted().at(-1) ?? given.modifiedAt,
    severity: cvss?.severity ?? 'UNKNOWN',
    cvssScore: cvss?.score,
    cvssVector: cvss?.vector,
    epssScore: given.epssScore,
    epssPercentile: given.epssPercentile,
    ...mergeKev(sources, hasCatalogue),
    weaknesses: mergeWeaknesses(stated('weaknesses').flat()),
    citations,
    products,
    exploits,
    exploitCount: hasExploit === undefined ? given.exploitCount : exploitCount,
    hasExploit,
    hasPatch: orUnknown(tagged('patch').length > 0, given.hasPatch),
    isRemote: cvss?.vector ? /\bAV:N\b/.test(cvss.vector) : given.isRemote,
    supplement: given.supplement,
    words: searchableWords([
      id,
      name,
      description,
      ...products.map(({ vendor, product }) => `${vendor ?? ''} ${product}`),
    ]),
  };
}
