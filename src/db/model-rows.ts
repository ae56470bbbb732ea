// Rows of a Prisma model by plain SQL, for the lists where Prisma's own query would cost as much as all else.
import { selectList } from './bulk-rows.js';
import { visibleRows } from './shared-tables.js';
import { commaSeparated, raw, sql, type Sql } from './sql.js';
import type { TeamSql } from './team-store.js';

/** Gives the team's rows `r` that meet a condition. With `only`, they have just those properties. */
export type RowFinder<Row> = (store: TeamSql, condition: Sql, only?: string[]) => Promise<Row[]>;

/** `fields` is the model's `ScalarFieldEnum`, or some of it. Rows lack the `omitted` ones, whatever their type says. */
export function rowFinder<Row extends object>(
  table: string,
  fields: Partial<Record<keyof Row, unknown>>,
  omitted: Partial<Record<keyof Row, true>> = {},
  ...computed: Sql[]
): RowFinder<Row> {
  const readable = Object.keys(fields).filter((field) => !(field in omitted));
  const listOf = (some: string[]): Sql =>
    selectList('r', Object.fromEntries(some.map((field) => [field, true])));
  const all = commaSeparated([listOf(readable), ...computed]);
  const visible = sql`${raw(table)} r WHERE ${visibleRows(table, 'r')}`;
  return (store, condition, only) => {
    const columns = only?.every((field) => readable.includes(field)) ? listOf(only) : all;
    return store.query<Row>(sql`SELECT ${columns} FROM ${visible} AND ${condition}`);
  };
}
