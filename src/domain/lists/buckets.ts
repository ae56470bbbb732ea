// Counting rows by the values of one attribute.
import { sql, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { invalidInput } from '../../primitives/errors.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';

export interface Paging {
  first: number;
  offset: number;
}

export interface BucketPage<Bucket> {
  totalCount: number;
  nodes: Bucket[];
}

/** `buckets` is a SELECT with a `key` column, which breaks ties in the order. */
export async function pageOfBuckets<Bucket>(
  store: TeamSql,
  buckets: Sql,
  order: Sql,
  { first, offset }: Paging,
): Promise<BucketPage<Bucket>> {
  if (first < 0 || first > LIMITS.pageSize) {
    throw invalidInput(`first must be from 0 to the limit of ${formatCount(LIMITS.pageSize)}.`, 'first');
  }
  if (offset < 0) throw invalidInput('offset must not be negative.', 'offset');
  const ordering = sql`ORDER BY ${order}, key COLLATE "C"`;
  const [page] = await store.query<BucketPage<Bucket>>(sql`
    WITH bucket AS (${buckets})
    SELECT (SELECT count(*)::int FROM bucket) AS "totalCount", (
      SELECT coalesce(json_agg(page ${ordering}), '[]')
      FROM (SELECT * FROM bucket ${ordering} LIMIT ${first} OFFSET ${offset}) page) AS nodes`);
  return page ?? { totalCount: 0, nodes: [] };
}
