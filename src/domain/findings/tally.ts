// A tally counts the findings that are alike in a few columns, which have the same names there. So a condition on
// only those columns can be asked of it, as `f`, in place of the findings themselves.
import { visibleRows } from '../../db/shared-tables.js';
import { allOf, ifConfined, sql, type Sql, TEAM } from '../../db/sql.js';
import { type Expanded, findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import type { Groups } from '../lists/group-order.js';

type Field = keyof FindingFilter;

const IN_BOTH: Field[] = ['severities', 'statuses', 'isLive', 'isRegression'];

const BY_OWNER: Field[] = [...IN_BOTH, 'owners', 'isUnowned'];

const BY_DEFINITION: Field[] = [
  ...IN_BOTH,
  'templates',
  'tags',
  'categories',
  'cveIds',
  'priorities',
  'isKnownExploited',
  'minEpssScore',
];

/** `finding_tally` knows no owners, so a confined member's is added up from an index. */
const DEFINITION_TALLY = ifConfined(
  sql`(SELECT f.team_id, f.definition_id, f.severity, f.status, f.is_regression, count(*)
    FROM finding f WHERE ${visibleRows('finding', 'f')} GROUP BY 1, 2, 3, 4, 5)`,
  sql`finding_tally`,
);

const OWNER_TALLY = sql`(SELECT nullif(t.owner_id, '') AS owner_id, t.severity, t.status, t.is_regression, t.count
  FROM owner_tally t WHERE ${visibleRows('owner_tally', 't')})`;

const SUM = sql`coalesce(sum(f.count), 0)::int`;

function asksOnly(fields: Field[], filter: Expanded<FindingFilter>): boolean {
  return (
    findingConditions({ ...filter, ...Object.fromEntries(fields.map((key) => [key, null])) }).length === 0
  );
}

/** The findings `f` that a filter selects, for a FROM clause, and the aggregate that counts them. */
export function countable(filter: Expanded<FindingFilter>, ...conditions: Sql[]): { rows: Sql; count: Sql } {
  const isSelected = allOf([...conditions, ...findingConditions(filter)]);
  return asksOnly(BY_DEFINITION, filter)
    ? {
        rows: sql`${DEFINITION_TALLY} f WHERE f.team_id = ${TEAM} AND f.count > 0 AND ${isSelected}`,
        count: SUM,
      }
    : {
        rows: sql`finding f WHERE ${visibleRows('finding', 'f')} AND ${isSelected}`,
        count: sql`count(*)::int`,
      };
}

/** A subquery. The conditions may look at a finding's definition. */
export function countOf(filter: Expanded<FindingFilter>, ...conditions: Sql[]): Sql {
  if (conditions.length === 0 && asksOnly(BY_OWNER, filter))
    return sql`(SELECT ${SUM} FROM ${OWNER_TALLY} f WHERE ${allOf(findingConditions(filter))})`;
  const { rows, count } = countable(filter, ...conditions);
  return sql`(SELECT ${count} FROM ${rows})`;
}

/** For a key that follows from the definition and severity of `f`, and from what `join` adds. */
export function groupsBy(filter: Expanded<FindingFilter>, key: Sql, join: Sql): Groups | undefined {
  if (!asksOnly(BY_DEFINITION, filter)) return undefined;
  return {
    select: sql`
      SELECT f.*, ${key} AS key FROM (
        SELECT f.definition_id, f.severity, array_agg(f.status) AS statuses, array_agg(f.is_regression) AS regressions
        FROM ${countable(filter).rows} GROUP BY 1, 2) f ${join}`,
    members: sql`${visibleRows('finding', 'f')} AND f.definition_id = g.definition_id AND f.severity = g.severity
      AND f.status = ANY(g.statuses) AND f.is_regression = ANY(g.regressions)`,
  };
}
