import { SHARED } from '../../db/shared-tables.js';
import { allOf, anyOf, commaSeparated, sql, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { groupBy, type Optional } from '../../primitives/collections.js';
import { GlacisError, invalidInput } from '../../primitives/errors.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import type { Term } from '../../primitives/query/parse.js';
import { excerpt } from '../../primitives/text.js';
import { evaluate } from '../lists/pages.js';
import { FIELDS_AND_ALIASES, type SearchField } from './search-fields.js';
import { VULNERABILITY_LIST, type VulnerabilityFilter } from './vulnerability-list.js';

export interface TermFacetRequest {
  field: string;
  size: number;
}

export type RangeRequest = { field: string; name: string } & Optional<{ from: string; to: string }>;

export interface Facet {
  field: string;
  buckets: { value: string; count: number }[];
  missing: number;
  other: number;
  total: number;
}

/** Each facet reads every row that the filter matches. */
const MAX_FACETS = 20;

function fieldNamed(name: string, isFit: (field: SearchField) => boolean, param: string): SearchField {
  const fit = new Map(Object.entries(FIELDS_AND_ALIASES).filter(([, field]) => isFit(field)));
  const field = fit.get(name.trim().toLowerCase());
  if (field) return field;
  throw invalidInput(`${excerpt(name)} is not one of ${[...fit.keys()].toSorted().join(', ')}.`, param);
}

function termFacet({ field, size }: TermFacetRequest, rows: Sql): Sql {
  const { facetValues } = fieldNamed(field, (each) => each.facetValues !== undefined, 'terms');
  if (size < 1 || size > LIMITS.pageSize) {
    throw invalidInput(
      `A facet has from 1 to the limit of ${formatCount(LIMITS.pageSize)} buckets.`,
      'terms',
    );
  }
  // A row without a value joins as one null, and so is counted as missing.
  return sql`(
    WITH counts AS (
      SELECT value, count(*) FROM vulnerability v
      LEFT JOIN LATERAL (SELECT DISTINCT value FROM unnest(${facetValues}) value WHERE value IS NOT NULL) own ON TRUE
      WHERE ${rows} GROUP BY value
    ), top AS (
      SELECT * FROM counts WHERE value IS NOT NULL ORDER BY count DESC, value COLLATE "C" LIMIT ${size}
    )
    SELECT jsonb_build_object(
      'field', ${field}::text,
      'buckets', ARRAY(SELECT to_jsonb(top) FROM top ORDER BY count DESC, value COLLATE "C"),
      'missing', coalesce(sum(count) FILTER (WHERE value IS NULL), 0),
      'total', coalesce(sum(count) FILTER (WHERE value IS NOT NULL), 0),
      'other', coalesce(sum(count) FILTER (WHERE value IS NOT NULL), 0) - (SELECT coalesce(sum(count), 0) FROM top)
    ) FROM counts)`;
}

function rangeFacet(name: string, ranges: RangeRequest[], rows: Sql): Sql {
  const { condition } = fieldNamed(name, ({ type }) => type === 'NUMBER' || type === 'DATE', 'ranges');
  const compare = (comparison: Term['comparison'], text: string): Sql => {
    try {
      return condition({
        type: 'term',
        position: 0,
        field: { name, position: 0 },
        comparison,
        text,
        isQuoted: false,
      });
    } catch (error) {
      if (!(error instanceof GlacisError)) throw error;
      throw invalidInput(`${excerpt(text)} cannot be a bound of ${name}.`, 'ranges');
    }
  };
  const isKnown = compare(undefined, '*');
  const buckets = ranges.map(({ name: value, from, to }) => {
    // A range includes its end, unless another starts there.
    const end = ranges.some((next) => next.from === to) ? '<' : '<=';
    return {
      value,
      isIn: allOf([isKnown, ...(from ? [compare('>=', from)] : []), ...(to ? [compare(end, to)] : [])]),
    };
  });
  const count = (which: Sql): Sql => sql`count(*) FILTER (WHERE ${which})`;
  return sql`(SELECT jsonb_build_object(
      'field', ${name}::text,
      'buckets', ARRAY[${commaSeparated(buckets.map(({ value, isIn }) => sql`jsonb_build_object('value', ${value}::text, 'count', ${count(isIn)})`))}],
      'missing', ${count(sql`NOT ${isKnown}`)},
      'total', ${count(isKnown)},
      'other', ${count(sql`${isKnown} AND NOT ${anyOf(buckets.map(({ isIn }) => isIn))}`)}
    ) FROM vulnerability v WHERE ${rows})`;
}

/** Counts the vulnerabilities that a filter matches, by value and by range, in one statement. */
export async function countFacets(
  store: TeamSql,
  request: Optional<{ filter: VulnerabilityFilter; terms: TermFacetRequest[]; ranges: RangeRequest[] }>,
): Promise<Facet[]> {
  const [terms, ranges] = [request.terms ?? [], request.ranges ?? []];
  if (terms.length > MAX_FACETS || ranges.length > MAX_FACETS) {
    throw invalidInput(`Facets are over the limit of ${MAX_FACETS} fields and ${MAX_FACETS} ranges.`);
  }
  const rows = allOf([SHARED, ...VULNERABILITY_LIST.conditions(request.filter ?? {})]);
  const facets = [
    ...terms.map((term) => termFacet(term, rows)),
    ...[...groupBy(ranges, ({ field }) => field)].map(([field, same]) => rangeFacet(field, same, rows)),
  ];
  if (facets.length === 0) return [];
  return (await evaluate<Facet[]>(store, sql`to_jsonb(ARRAY[${commaSeparated(facets)}])`)) ?? [];
}
