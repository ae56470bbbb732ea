import { visibleRows } from '../../db/shared-tables.js';
import { allOf, empty, raw, sql, type Sql } from '../../db/sql.js';
import type { TeamDb, TeamSql } from '../../db/team-store.js';
import { indexBy } from '../../primitives/collections.js';
import type { JsonObject } from '../../primitives/text.js';
import { assetConditions, type AssetFilter, type Expanded } from '../filters/linked-filters.js';
import { expandGroups } from '../filters/saved-filters.js';
import { type BucketPage, pageOfBuckets, type Paging } from '../lists/buckets.js';
import { ASSET_SORT_KEYS } from './asset-list.js';

interface Attribute {
  /** Each value that the asset `a` has, once. */
  values: Sql;
  /** It comes in any letter case, so several spellings can share a bucket. */
  isCased?: boolean;
  /** How `value` sorts, if not as text. */
  rank?: Sql;
}

const asNumber = sql`value::numeric`;

const ATTRIBUTES = {
  HOST: { values: sql`a.host` },
  PORT: { values: sql`nullif(a.port, 0)`, rank: asNumber },
  IP: { values: sql`unnest(a.ips)`, rank: sql`split_part(value, '%', 1)::inet` },
  CNAME: { values: sql`unnest(a.cnames)` },
  TECHNOLOGIES: { values: sql`unnest(a.technology_names)`, isCased: true },
  STATUS_CODE: { values: sql`a.status_code`, rank: asNumber },
  CONTENT_LENGTH: { values: sql`a.content_length::bigint`, rank: asNumber },
  TITLE: { values: sql`a.title`, isCased: true },
  WEBSERVER: { values: sql`a.webserver`, isCased: true },
  FAVICON: { values: sql`a.favicon`, isCased: true },
  DOMAIN: { values: sql`a.domain` },
  LABELS: { values: sql`unnest(a.labels)`, isCased: true },
} satisfies Record<string, Attribute>;

export type AssetAttribute = keyof typeof ATTRIBUTES;

interface AssetGrouping {
  groupBy: AssetAttribute;
  filter: Expanded<AssetFilter>;
}

interface AssetBucketRequest extends Paging {
  groupBy: AssetAttribute;
  filter?: AssetFilter | null;
  /** Left out to sort by count. */
  sortBy?: AssetAttribute | null;
  isDescending?: boolean | null;
}

interface CountedBucket {
  /** The value in lower case: filters ignore letter case, so buckets do too. */
  key: string;
  value: string;
  count: number;
  /** All of the value's spellings, where it can have several. */
  spellings?: string[];
}

/** The two methods cost too much to run for all buckets, so each reads once for a page, when it is first called. */
export interface AssetBucket extends CountedBucket {
  technologyCount(): Promise<number>;
  details(): Promise<BucketDetails | undefined>;
}

/** One row for each value of each asset that meets the condition. */
function members({ groupBy, filter }: AssetGrouping, columns: Sql, ...conditions: Sql[]): Sql {
  return sql`(
    SELECT ${ATTRIBUTES[groupBy].values} AS value ${columns}
    FROM asset a WHERE ${visibleRows('asset', 'a')} AND ${allOf([...conditions, ...assetConditions(filter)])}) member`;
}

/** Sorted by another attribute, a bucket stands where its first asset would in that order. */
export async function bucketAssets(
  store: TeamDb,
  request: AssetBucketRequest,
): Promise<BucketPage<AssetBucket>> {
  const { groupBy, sortBy } = request;
  const grouping = { groupBy, filter: await expandGroups(store, request.filter ?? {}) };
  const direction = (request.isDescending ?? !sortBy) ? 'DESC' : 'ASC';
  const { isCased, rank = sql`key` }: Attribute = ATTRIBUTES[groupBy];
  const other = sortBy && sortBy !== groupBy ? ASSET_SORT_KEYS[sortBy].expression : undefined;
  const firstOther = other ? sql`, ${raw(direction === 'ASC' ? 'min' : 'max')}(other) AS other` : empty;
  // Values are counted as they are stored, and only the distinct ones become text and lower case.
  const spelled = sql`
    SELECT value::text COLLATE "C" AS key, value::text, count(*)::int ${firstOther}
    FROM ${members(grouping, other ? sql`, ${other} AS other` : empty)}
    GROUP BY member.value HAVING value IS NOT NULL`;
  const buckets = isCased
    ? sql`
      SELECT lower(value) COLLATE "C" AS key, min(key) AS value, sum(count)::int AS count, array_agg(value) AS spellings
        ${firstOther} FROM (${spelled}) spelled GROUP BY 1`
    : spelled;
  const order = other ? sql`other` : sortBy ? rank : sql`count`;
  const { nodes, totalCount } = await pageOfBuckets<CountedBucket>(
    store,
    buckets,
    sql`${order} ${raw(direction)}`,
    request,
  );
  let counted: Promise<Map<string, number>> | undefined;
  let described: Promise<Map<string, BucketDetails>> | undefined;
  return {
    totalCount,
    nodes: nodes.map((bucket) => ({
      ...bucket,
      technologyCount: async () =>
        (await (counted ??= countTechnologies(store, grouping, nodes))).get(bucket.key) ?? 0,
      details: async () => (await (described ??= describeBuckets(store, grouping, nodes))).get(bucket.key),
    })),
  };
}

/** The distinct rows of these buckets' members, as a table `m` with each one's `key`. */
function membersOf(buckets: CountedBucket[], grouping: AssetGrouping, columns: Sql, condition: Sql): Sql {
  const spellings = buckets.flatMap((bucket) => bucket.spellings ?? bucket.value);
  return sql`(
    SELECT lower(value::text) COLLATE "C" AS key, * FROM (
      SELECT DISTINCT value, ${columns} FROM ${members(grouping, sql`, a.*`, condition)} WHERE value = ANY(${spellings})
    ) spelled) m`;
}

async function countTechnologies(
  store: TeamSql,
  grouping: AssetGrouping,
  buckets: CountedBucket[],
): Promise<Map<string, number>> {
  const named = membersOf(buckets, grouping, sql`unnest(technology_names) AS name`, sql`TRUE`);
  const rows = await store.query<{ key: string; count: number }>(
    sql`SELECT key, count(DISTINCT lower(name) COLLATE "C")::int FROM ${named} GROUP BY key`,
  );
  return new Map(rows.map(({ key, count }) => [key, count]));
}

interface BucketDetails {
  key: string;
  faviconBody?: string | null;
  technology?: JsonObject | null;
  cpe?: string | null;
}

/** For each attribute that has details: the columns they come from, which assets have any, and the details. */
const DETAILS: Partial<Record<AssetAttribute, [Sql, Sql, Sql]>> = {
  FAVICON: [sql`favicon_body`, sql`a.favicon_body IS NOT NULL`, sql`min(favicon_body) AS "faviconBody"`],
  TECHNOLOGIES: [
    sql`technology_details, cpes`,
    sql`a.technology_details IS NOT NULL OR a.cpes <> '{}'`,
    sql`
      min((SELECT min(d.value::text) FROM jsonb_each(m.technology_details) d
        WHERE lower(regexp_replace(d.key, ':[^:]*$', '')) = m.key AND jsonb_typeof(d.value) = 'object'))::jsonb AS technology,
      min((SELECT min(cpe) FROM unnest(m.cpes) cpe WHERE replace(m.key, ' ', '_')
        IN (split_part(cpe, ':', 5), split_part(cpe, ':', 4) || '_' || split_part(cpe, ':', 5)))) AS cpe`,
  ],
};

async function describeBuckets(
  store: TeamSql,
  grouping: AssetGrouping,
  buckets: CountedBucket[],
): Promise<Map<string, BucketDetails>> {
  const known = DETAILS[grouping.groupBy];
  if (!known) return new Map();
  const [columns, hasAny, details] = known;
  const rows = await store.query<BucketDetails>(
    sql`SELECT m.key, ${details} FROM ${membersOf(buckets, grouping, columns, hasAny)} GROUP BY m.key`,
  );
  return indexBy(rows, ({ key }) => key);
}
