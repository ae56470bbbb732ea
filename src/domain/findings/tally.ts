// A tally counts the findings that are alike in a few columns, which have the same names there. So a condition on
// only those columns can be asked of it, as `f`, in place of the findings themselves.
import { visibleRows } from '../../db/shared-tables.js';
import { allOf, anyOf, ifConfined, raw, sql, type Sql, TEAM } from '../../db/sql.js';
import { distinct } from '../../primitives/text.js';
import { DAY_MS } from '../../primitives/time.js';
import { DUE_AT } from '../filters/finding-conditions.js';
import { type Expanded, findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import type { Groups } from '../lists/group-order.js';

type Filter = Expanded<FindingFilter>;
type Field = keyof FindingFilter;

const OF_OWNER: Field[] = ['owners', 'isUnowned'];
const IN_ALL: Field[] = [...OF_OWNER, 'statuses', 'isLive'];
const BY_OWNER: Field[] = [...IN_ALL, 'severities', 'isRegression'];

const BY_DEFINITION: Field[] = [
  ...BY_OWNER,
  'templates',
  'tags',
  'categories',
  'cveIds',
  'priorities',
  'isKnownExploited',
  'minEpssScore',
];

function asksOnly(fields: Field[], filter: Filter): boolean {
  return (
    findingConditions({ ...filter, ...Object.fromEntries(fields.map((key) => [key, null])) }).length === 0
  );
}

const ownerConditions = ({ owners, isUnowned }: Filter): Sql[] => findingConditions({ owners, isUnowned });

function rowsOf(table: string, columns: string): Sql {
  return sql`SELECT nullif(owner_id, '') AS owner_id, status, count, ${raw(columns)} FROM ${raw(table)} t WHERE ${visibleRows(table, 't')}`;
}

const OWNER_TALLY = rowsOf('owner_tally', 'severity, is_regression');

/** The whole team's rows are far fewer than all of its owners'. */
function definitionTally(filter: Filter): Sql {
  const byOwner = rowsOf('owner_definition_tally', 'definition_id, severity, is_regression');
  return ownerConditions(filter).length > 0
    ? byOwner
    : ifConfined(byOwner, sql`SELECT * FROM finding_tally WHERE team_id = ${TEAM}`);
}

/** A condition that reads the clock does so a moment before or after its tally is chosen. */
const CLOCK_LEEWAY_MS = 60_000;

/** It can be compared with these moments only: their days' findings are read one by one, and the rest by whole days. */
function dayTally(column: 'due_at' | 'created_at', indexed: Sql, moments: Date[]): Sql {
  const times = moments.flatMap((moment) => [-1, 1].map((sign) => moment.getTime() + sign * CLOCK_LEEWAY_MS));
  const days = distinct(times.map((time) => Math.floor(time / DAY_MS) * DAY_MS)).map((day) => new Date(day));
  const isOn = (day: Date): Sql =>
    sql`${indexed} >= ${day} AND ${indexed} < ${new Date(day.getTime() + DAY_MS)}`;
  return sql`${rowsOf('day_tally', `day AS ${column}`)} AND clock = ${column} AND day <> ALL(${days}::timestamptz[])
    UNION ALL SELECT f.owner_id, f.status, 1, f.${raw(column)} FROM finding f WHERE ${visibleRows('finding', 'f')} AND ${anyOf(days.map(isOn))}`;
}

/** The findings `f` that a filter selects, for a FROM clause. One row may stand for several, as `count` says. */
export interface Countable {
  rows: Sql;
  count: Sql;
}

function counted(tally: Sql | undefined, filter: Filter, conditions: Sql[]): Countable {
  const isSelected = allOf([...conditions, ...findingConditions(filter)]);
  return tally
    ? { rows: sql`(${tally}) f WHERE f.count > 0 AND ${isSelected}`, count: sql`f.count` }
    : { rows: sql`finding f WHERE ${visibleRows('finding', 'f')} AND ${isSelected}`, count: sql`1` };
}

/** The rows have a definition, a severity and a status, which the conditions may look at. */
export function rowsByDefinition(filter: Filter, ...conditions: Sql[]): Countable {
  return counted(asksOnly(BY_DEFINITION, filter) ? definitionTally(filter) : undefined, filter, conditions);
}

function deadlineTally(filter: Filter, moments: Date[]): Sql | undefined {
  return asksOnly([...IN_ALL, 'isOverdue'], filter)
    ? dayTally('due_at', DUE_AT, [new Date(), ...moments])
    : undefined;
}

/** The rows have an owner, a status, and a deadline that can be compared with the present and with these moments. */
export function rowsByDeadline(filter: Filter, ...moments: Date[]): Countable {
  return counted(deadlineTally(filter, moments), filter, []);
}

/** The first that can answer, since each is smaller than the next. */
function rowsForTotal(filter: Filter): Countable {
  const { news } = filter;
  const tally = asksOnly(BY_OWNER, filter)
    ? OWNER_TALLY
    : news?.kind === 'ARRIVED' && asksOnly([...IN_ALL, 'news'], filter)
      ? dayTally('created_at', sql`f.created_at`, [news.since])
      : deadlineTally(filter, []);
  return tally ? counted(tally, filter, []) : rowsByDefinition(filter);
}

/** A subquery. The conditions may look at a finding's definition. */
export function countOf(filter: Filter, ...conditions: Sql[]): Sql {
  const { rows, count } =
    conditions.length > 0 ? rowsByDefinition(filter, ...conditions) : rowsForTotal(filter);
  return sql`(SELECT coalesce(sum(${count}), 0)::int FROM ${rows})`;
}

/** For a key that follows from the definition and severity of `f`, and from what `join` adds. */
export function groupsBy(filter: Filter, key: Sql, join: Sql): Groups | undefined {
  if (!asksOnly(BY_DEFINITION, filter)) return undefined;
  return {
    select: sql`
      SELECT f.*, ${key} AS key FROM (
        SELECT f.definition_id, f.severity, array_agg(f.status) AS statuses, array_agg(f.is_regression) AS regressions
        FROM ${rowsByDefinition(filter).rows} GROUP BY 1, 2) f ${join}`,
    members: allOf([
      visibleRows('finding', 'f'),
      ...ownerConditions(filter),
      sql`f.definition_id = g.definition_id AND f.severity = g.severity
        AND f.status = ANY(g.statuses) AND f.is_regression = ANY(g.regressions)`,
    ]),
  };
}
