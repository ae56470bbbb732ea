// The kinds of link, and how to follow one from rows that were read without it.
import type { Link, RowFinder, Selection } from './model-rows.js';
import { empty, raw, type Sql, sql, type TeamSql } from './sql.js';

type Start<Key extends string> = Pick<Link<Key>, 'name' | 'by' | 'join'>;

export function linkToValue<Key extends string, Value>(start: Start<Key>, subquery: Sql): Link<Key, Value> {
  return { ...start, subquery: () => subquery, revive: (found) => found as Value };
}

/** Leads to the row `r` that meets the condition, if there is one. */
export function linkToRow<Key extends string, Row>(
  start: Start<Key>,
  rows: RowFinder<Row>,
  condition: Sql,
): Link<Key, Row | null> {
  return {
    ...start,
    subquery: (selection) =>
      sql`(SELECT to_json(linked) FROM (${rows.statement(condition, selection)}) linked)`,
    revive: (found, selection) => (found ? rows.revive(found as Row, selection) : null),
  };
}

/** The condition ends with the rows' order. */
export function linkToRows<Key extends string, Row>(
  start: Start<Key>,
  rows: RowFinder<Row>,
  condition: Sql,
): Link<Key, Row[]> {
  return {
    ...start,
    subquery: (selection) =>
      sql`(SELECT json_agg(linked) FROM (${rows.statement(condition, selection)}) linked)`,
    revive: (found, selection) => ((found ?? []) as Row[]).map((row) => rows.revive(row, selection)),
  };
}

/** What `followLink` knows a row by. Rows that lead to the same have the same. */
export function startOf({ by }: Link, row: object): string {
  return JSON.stringify(Object.keys(by).map((key) => (row as Record<string, unknown>)[key]));
}

/** One statement, however many starts there are. */
export async function followLink<Value>(
  db: TeamSql,
  link: Link<string, Value>,
  starts: string[],
  selection: Selection,
): Promise<Map<string, Value>> {
  const columns = Object.entries(link.by).map(
    ([key, type], index) => `(start::json->>${index})::${type} AS "${key}"`,
  );
  const rows = await db.query<{ start: string; found: unknown }>(sql`
    SELECT start, ${link.subquery(selection)} AS found
    FROM (SELECT start, ${raw(columns.join(', '))} FROM unnest(${starts}::text[]) start OFFSET 0) parent ${link.join ?? empty}`);
  return new Map(rows.map(({ start, found }) => [start, link.revive(found, selection)]));
}
