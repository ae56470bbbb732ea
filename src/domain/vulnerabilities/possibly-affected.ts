// Versions are compared here, once for each distinct thing that the team's scanners saw. The database
// then finds the assets on which those things were seen, so that paging and counting stay exact.
import { visibleRows } from '../../db/shared-tables.js';
import { sql } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import type { AffectedProduct } from '../../importers/feeds/feed-record.js';
import { indexBy } from '../../primitives/collections.js';
import { ASSET_LIST } from '../assets/asset-list.js';
import type { ListedAsset } from '../assets/asset-rows.js';
import { findingsForCve } from '../filters/knowledge.js';
import { type AssetFilter, findingsOfAsset } from '../filters/linked-filters.js';
import { evaluateForEach, type ListRequest, type Page, planList } from '../lists/pages.js';
import {
  evidenceFor,
  indexDetections,
  matchesOf,
  type ProductEvidence,
  type ProductMatch,
} from './product-matching.js';

export interface PossiblyAffected {
  page: Page;
  totalCount: number;
  matchesOn(asset: ListedAsset): ProductMatch[];
}

const DETECTIONS = sql`(a.technologies || a.cpes || a.webserver)`;

function toRule({ versioned, unversioned, cleared }: ProductEvidence): Record<string, string[]> {
  const textsOf = (matches: ProductMatch[]): string[] => matches.map(({ detection }) => detection.text);
  return { versioned: textsOf(versioned), unversioned: textsOf(unversioned), cleared };
}

/** The answers are by CVE id, and take three statements however many there are. */
export async function findPossiblyAffected(
  store: TeamDb,
  cveIds: string[],
  request: Omit<ListRequest<AssetFilter, never>, 'orderBy'>,
): Promise<Map<string, PossiblyAffected>> {
  const seen = await store.query<{ text: string }>(sql`
    SELECT DISTINCT text FROM asset a, unnest(${DETECTIONS}) text WHERE ${visibleRows('asset', 'a')} AND text IS NOT NULL`);
  const detected = indexDetections(seen.map(({ text }) => text));
  const known = indexBy(
    await store.prisma.vulnerability.findMany({
      where: { id: { in: cveIds } },
      select: { id: true, status: true, products: true },
    }),
    ({ id }) => id,
  );
  const evidence = cveIds.map((id) => {
    const { status, products = [] } = known.get(id) ?? {};
    return {
      id,
      items: status === 'REJECTED' ? [] : evidenceFor(products as unknown as AffectedProduct[], detected),
    };
  });
  const rules = Object.fromEntries(
    evidence.filter(({ items }) => items.length > 0).map(({ id, items }) => [id, items.map(toRule)]),
  );

  const query = await planList(store, ASSET_LIST, request, {
    condition: sql`a.missing_since IS NULL AND EXISTS (
        SELECT 1 FROM jsonb_to_recordset(${JSON.stringify(rules)}::jsonb -> parent.id)
          AS rule(versioned text[], unversioned text[], cleared text[])
        WHERE ${DETECTIONS} && rule.versioned
          OR (${DETECTIONS} && rule.unversioned AND NOT ${DETECTIONS} && rule.cleared))
      AND NOT EXISTS (SELECT 1 ${findingsOfAsset(findingsForCve(sql`parent.id`))})`,
  });
  const found = await evaluateForEach<[number, string[][]]>(
    store,
    sql`jsonb_build_array(${query.count}, ${query.sortValues})`,
    undefined,
    Object.keys(rules),
  );
  return new Map(
    evidence.map(({ id, items }) => {
      const [totalCount, sortValues] = found.get(id) ?? [0, []];
      const matchesOn = ({ technologies, cpes, webserver }: ListedAsset): ProductMatch[] =>
        matchesOf([...technologies, ...cpes, webserver ?? ''], items);
      return [id, { page: query.toPage(sortValues), totalCount, matchesOn }];
    }),
  );
}
