// Rows of a Prisma model by plain SQL, for the lists where Prisma's own query would cost as much as all else.
import { selectList } from './bulk-rows.js';
import { visibleRows } from './shared-tables.js';
import { commaSeparated, raw, sql, type Sql } from './sql.js';
import type { TeamSql } from './team-store.js';

/** Gives the team's rows `r` that meet a condition. */
export type RowFinder<Row> = (store: TeamSql, condition: Sql) => Promise<Row[]>;

/** `fields` is the model's `ScalarFieldEnum`, or some of it. Rows lack the `omitted` ones, whatever their type says. */
export function rowFinder<Row extends object>(
  table: string,
  fields: Partial<Record<keyof Row, unknown>>,
  omitted: Partial<Record<keyof Row, true>> = {},
  ...computed: Sql[]
): RowFinder<Row> {
  const read = Object.entries(fields).filter(([field]) => !(field in omitted));
  const columns = commaSeparated([selectList('r', Object.fromEntries(read)), ...computed]);
  const visible = sql`SELECT ${columns} FROM ${raw(table)} r WHERE ${visibleRows(table, 'r')}`;
  return (store, condition) => store.query<Row>(sql`${visible} AND ${condition}`);
}
