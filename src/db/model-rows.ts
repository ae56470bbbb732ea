// Prisma's own query would cost the big lists as much as all their other work, so their rows are read by SQL.
import type { JsonObject } from '../primitives/text.js';
import { selectList } from './bulk-rows.js';
import { getDatamodel } from './generated/pothos.js';
import { visibleRows } from './shared-tables.js';
import { commaSeparated, raw, type Sql, sql, type TeamSql } from './sql.js';

const TIME_FIELDS = new Set(
  Object.values(getDatamodel().datamodel.models).flatMap(({ fields }) =>
    fields.filter(({ type }) => type === 'DateTime').map(({ name }) => name),
  ),
);

/** Finds the visible rows `r` that meet a condition. */
export type RowFinder<Row> = (db: TeamSql, condition: Sql) => Promise<Row[]>;

/**
 * `fields` is the model's `ScalarFieldEnum`, or some of it, so a new column is read without an edit here.
 * The compiler refuses a `Row` with a property that is neither read nor computed.
 */
export function rowFinder<Row extends object, Computed extends keyof Row = never>(
  table: string,
  fields: Record<Exclude<keyof Row, Computed>, unknown>,
  {
    omit = {},
    computed,
  }: { omit?: Record<string, true> & { [Key in keyof Row]?: never }; computed?: Record<Computed, Sql> } = {},
): RowFinder<Row> {
  const stored = Object.fromEntries(Object.entries(fields).filter(([field]) => !(field in omit)));
  const columns = commaSeparated([
    selectList('r', stored),
    ...Object.entries<Sql>(computed ?? {}).map(([name, value]) => sql`${value} AS ${raw(`"${name}"`)}`),
  ]);
  const visible = sql`${raw(table)} r WHERE ${visibleRows(table, 'r')}`;
  const times = Object.keys(stored).filter((field) => TIME_FIELDS.has(field));
  return async (db, condition) => {
    // One JSON value is decoded several times faster than a row's columns are one by one.
    const found = await db.query<{ row: JsonObject }>(
      sql`SELECT to_json(found) AS row FROM (SELECT ${columns} FROM ${visible} AND ${condition}) found`,
    );
    return found.map(({ row }) => {
      for (const field of times) row[field] &&= new Date(row[field] as string);
      return row as Row;
    });
  };
}

export function findByIds<Row>(find: RowFinder<Row>): (db: TeamSql, ids: string[]) => Promise<Row[]> {
  return (db, ids) => find(db, sql`r.id = ANY(${ids})`);
}
