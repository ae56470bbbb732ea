import { allOf, empty, raw, sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { indexBy } from '../../primitives/collections.js';
import type { JsonObject } from '../../primitives/text.js';
import { ASSET_SORT_KEYS } from '../assets/asset-list.js';
import { assetConditions, type AssetFilter } from '../linked-filters.js';
import { pageOfBuckets, type BucketPage, type Paging } from './buckets.js';

/** Without their versions, as the `technologies` filter reads a bare name. */
const TECHNOLOGY_NAMES = sql`regexp_replace(unnest(a.technologies), ':[^:]*$', '')`;

const asNumber = sql`key::numeric`;

/** The values that the asset `a` has, and how they sort if not as text. */
const ATTRIBUTES = {
  HOST: { values: sql`a.host` },
  PORT: { values: sql`nullif(a.port, 0)::text`, rank: asNumber },
  IP: { values: sql`unnest(a.ips)`, rank: sql`split_part(key, '%', 1)::inet` },
  CNAME: { values: sql`unnest(a.cnames)` },
  TECHNOLOGIES: { values: TECHNOLOGY_NAMES },
  STATUS_CODE: { values: sql`a.status_code::text`, rank: asNumber },
  CONTENT_LENGTH: { values: sql`a.content_length::bigint::text`, rank: asNumber },
  TITLE: { values: sql`a.title` },
  WEBSERVER: { values: sql`a.webserver` },
  FAVICON: { values: sql`a.favicon` },
  DOMAIN: { values: sql`a.domain` },
  LABELS: { values: sql`unnest(a.labels)` },
} satisfies Record<string, { values: Sql; rank?: Sql }>;

export type AssetAttribute = keyof typeof ATTRIBUTES;

export interface AssetGrouping {
  groupBy: AssetAttribute;
  filter?: AssetFilter | null;
}

export interface AssetBucketRequest extends AssetGrouping, Paging {
  /** Left out to sort by count. */
  sortBy?: AssetAttribute | null;
  isDescending?: boolean | null;
}

export interface AssetBucket {
  /** The value in lower case: filters ignore letter case, so buckets do too. */
  key: string;
  value: string;
  count: number;
}

/** One row for each value of each asset. */
function members({ groupBy, filter }: AssetGrouping, columns: Sql): Sql {
  return sql`(
    SELECT *, lower(value) COLLATE "C" AS key FROM (
      SELECT a.id, ${ATTRIBUTES[groupBy].values} AS value ${columns}
      FROM asset a WHERE a.team_id = ${TEAM} AND ${allOf(assetConditions(filter ?? {}))}
    ) valued WHERE value <> '') member`;
}

/** Sorted by another attribute, a bucket stands where its first asset would in that order. */
export function bucketAssets(store: TeamSql, request: AssetBucketRequest): Promise<BucketPage<AssetBucket>> {
  const { groupBy, sortBy } = request;
  const direction = (request.isDescending ?? !sortBy) ? 'DESC' : 'ASC';
  const { rank = sql`key` }: { values: Sql; rank?: Sql } = ATTRIBUTES[groupBy];
  const other = sortBy && sortBy !== groupBy ? ASSET_SORT_KEYS[sortBy].expression : undefined;
  const buckets = sql`
    SELECT key, min(value COLLATE "C") AS value, count(DISTINCT id)::int AS count
      ${other ? sql`, ${raw(direction === 'ASC' ? 'min' : 'max')}(other) AS other` : empty}
    FROM ${members(request, other ? sql`, ${other} AS other` : empty)} GROUP BY key`;
  const order = other ? sql`other` : sortBy ? rank : sql`count`;
  return pageOfBuckets(store, buckets, sql`${order} ${raw(direction)}`, request);
}

export interface BucketDetails {
  key: string;
  technologyCount: number | null;
  faviconBody: string | null;
  technology: JsonObject | null;
  cpe: string | null;
}

/** The rest of what is known of some buckets, by key. It costs too much to work out for all of them. */
export async function describeBuckets(
  store: TeamSql,
  grouping: AssetGrouping,
  keys: string[],
): Promise<Map<string, BucketDetails>> {
  const only = (attribute: AssetAttribute, value: Sql): Sql =>
    grouping.groupBy === attribute ? sql`min(${value})` : sql`NULL::text`;
  const technology = sql`(SELECT min(d.value::text) FROM jsonb_each(m.technology_details) d
    WHERE lower(regexp_replace(d.key, ':[^:]*$', '')) = m.key AND jsonb_typeof(d.value) = 'object')`;
  const cpe = sql`(SELECT min(cpe) FROM unnest(m.cpes) cpe
    WHERE replace(m.key, ' ', '_') IN (split_part(cpe, ':', 5), split_part(cpe, ':', 4) || '_' || split_part(cpe, ':', 5)))`;
  const rows = await store.query<BucketDetails>(sql`
    WITH m AS (SELECT * FROM ${members(grouping, sql`, a.technologies, a.technology_details, a.cpes, a.favicon_body`)}
      WHERE key = ANY(${keys}::text[]))
    SELECT * FROM (
      SELECT m.key, ${only('FAVICON', sql`m.favicon_body`)} AS "faviconBody",
        ${only('TECHNOLOGIES', technology)}::jsonb AS technology, ${only('TECHNOLOGIES', cpe)} AS cpe
      FROM m GROUP BY m.key
    ) described LEFT JOIN (
      SELECT key, count(DISTINCT lower(name) COLLATE "C")::int AS "technologyCount"
      FROM (SELECT key, ${TECHNOLOGY_NAMES} AS name FROM m a) named GROUP BY key
    ) counted USING (key)`);
  return indexBy(rows, ({ key }) => key);
}
