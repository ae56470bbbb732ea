// Findings filter by their asset and assets by their findings, so the two filters are completed together.
import { visibleRows } from '../../db/shared-tables.js';
import { allOf, sql, type Sql } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { compileFilter, type FilterOf, is } from '../lists/conditions.js';
import { ASSET_CONDITIONS } from './asset-conditions.js';
import { type CveConditions, cveConditions } from './cve-conditions.js';
import { FINDING_CONDITIONS, IS_LIVE } from './finding-conditions.js';
import { type FindingNews, hasNews } from './finding-news.js';
import { searchCondition, type WithMatches } from './finding-search.js';

export interface FindingFilter extends FilterOf<typeof FINDING_CONDITIONS> {
  asset?: AssetFilter | null;
  news?: FindingNews | null;
  search?: string | null;
}

export interface AssetFilter extends FilterOf<typeof ASSET_CONDITIONS & CveConditions> {
  hasLiveFindings?: boolean | null;
  findings?: FindingFilter | null;
  /** The filter of the group that `enumerationId` named, put in its place by `withGroups`. */
  group?: AssetFilter | null;
}

declare const isExpanded: unique symbol;

/** Only a filter that `expandGroups` gave, or that has no field to name a group in, can be compiled. */
export type Expanded<Filter> = Filter &
  WithMatches &
  ({ readonly [isExpanded]: true } | { enumerationId?: never; asset?: never; findings?: never });

const SAME_ENDPOINT = sql`f.host = a.host AND f.port = a.port`;

/** The findings of the asset `a` that meet a condition, as the tail of a SELECT. */
export function findingsOfAsset(condition: Sql): Sql {
  return sql`FROM finding f WHERE ${visibleRows('finding', 'f')} AND ${SAME_ENDPOINT} AND ${condition}`;
}

const CVE_CONDITIONS = cveConditions(findingsOfAsset);

function deeper(depth: number): number {
  if (depth >= LIMITS.filterNesting) {
    throw invalidInput(`Filters are nested over the limit of ${LIMITS.filterNesting} deep.`, 'filter');
  }
  return depth + 1;
}

export function findingConditions(filter: Expanded<FindingFilter>, depth = 1): Sql[] {
  const conditions = [...compileFilter(FINDING_CONDITIONS, filter), ...searchCondition(filter)];
  if (filter.news) conditions.push(hasNews(filter.news));
  const ofAsset = filter.asset ? assetConditions(filter.asset as Expanded<AssetFilter>, deeper(depth)) : [];
  if (ofAsset.length > 0) {
    conditions.push(
      sql`EXISTS (SELECT 1 FROM asset a WHERE ${visibleRows('asset', 'a')} AND ${SAME_ENDPOINT} AND ${allOf(ofAsset)})`,
    );
  }
  return conditions;
}

export function assetConditions(filter: Expanded<AssetFilter>, depth = 1): Sql[] {
  const conditions = [...compileFilter(ASSET_CONDITIONS, filter), ...compileFilter(CVE_CONDITIONS, filter)];
  if (filter.group) conditions.push(...assetConditions(filter.group as Expanded<AssetFilter>));
  if (typeof filter.hasLiveFindings === 'boolean') {
    conditions.push(is(sql`EXISTS (SELECT 1 ${findingsOfAsset(IS_LIVE)})`, filter.hasLiveFindings));
  }
  const ofFinding = filter.findings
    ? findingConditions(filter.findings as Expanded<FindingFilter>, deeper(depth))
    : [];
  if (ofFinding.length > 0) conditions.push(sql`EXISTS (SELECT 1 ${findingsOfAsset(allOf(ofFinding))})`);
  return conditions;
}
