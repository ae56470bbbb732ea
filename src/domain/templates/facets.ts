import { visibleRows } from '../../db/shared-tables.js';
import { allOf, commaSeparated, sql, type Sql } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { newSince } from '../../primitives/time.js';
import type { Actor } from '../access/actor.js';
import { evaluate } from '../lists/pages.js';
import { templateConditions, type TemplateFilter } from './template-list.js';

export interface Facet {
  name: string;
  buckets: { value: string; count: number }[];
  missing: number;
  other: number;
  total: number;
}

/** A template without a value gives one NULL, which is how it is counted as missing. */
const eachOf = (list: Sql): Sql => sql`unnest(CASE WHEN ${list} = '{}' THEN '{NULL}' ELSE ${list} END)`;

function facetValues(): Record<string, Sql> {
  return {
    is_new: sql`(created_at >= ${newSince()})::text`,
    creation_stats: sql`to_char(created_at, 'YYYY-MM')`,
    author: eachOf(sql`authors`),
    is_early: sql`'false'::text`,
    dir: sql`directory`,
    product: sql`product`,
    severity: sql`lower(severity::text)`,
    tags: eachOf(sql`tags`),
    type: sql`protocol`,
    vendor: sql`vendor`,
  };
}

type Counted = Pick<Facet, 'name' | 'missing' | 'total'> & { buckets: Facet['buckets'] | null };

/** All ten facets of the templates that a filter selects, in one statement. */
export async function templateFacets(
  { store }: Actor,
  filter: TemplateFilter,
  size: number,
): Promise<Facet[]> {
  if (size < 0 || size > LIMITS.pageSize)
    throw invalidInput(`size must be from 0 to the limit of ${formatCount(LIMITS.pageSize)}.`, 'size');
  const facets = Object.entries(facetValues()).map(
    ([name, value]) => sql`(
      WITH counts AS (SELECT value, count(*) AS count FROM (SELECT ${value} AS value FROM listed) each_value GROUP BY value)
      SELECT json_build_object(
        'name', ${name}::text,
        'missing', coalesce(sum(count) FILTER (WHERE value IS NULL), 0),
        'total', coalesce(sum(count) FILTER (WHERE value IS NOT NULL), 0),
        'buckets', (SELECT json_agg(top) FROM (
          SELECT * FROM counts WHERE value IS NOT NULL ORDER BY count DESC, value COLLATE "C" LIMIT ${size}) top)
      ) FROM counts)`,
  );
  const counted = await evaluate<Counted[]>(
    store,
    sql`(
    WITH listed AS MATERIALIZED (
      SELECT created_at, authors, directory, product, severity, tags, protocol, vendor
      FROM template t WHERE ${visibleRows('template', 't')} AND ${allOf(templateConditions(filter))})
    SELECT json_build_array(${commaSeparated(facets)}))`,
  );
  return (counted ?? []).map(({ buckets, ...facet }) => ({
    ...facet,
    buckets: buckets ?? [],
    other: (buckets ?? []).reduce((left, { count }) => left - count, facet.total),
  }));
}
