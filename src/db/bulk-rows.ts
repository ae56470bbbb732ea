import { commaSeparated, empty, raw, sql, TEAM, type Sql } from './sql.js';
import type { TeamSql } from './team-store.js';

/** The SQL type of each property. A property's column is its name in snake case. */
export type Columns<Row> = { readonly [Property in keyof Row]-?: string };

type SomeColumns = Readonly<Record<string, string>>;

function columnOf(property: string): string {
  return `"${property.replaceAll(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)}"`;
}

function listOf(properties: string[], spell: (property: string) => string): Sql {
  return raw(properties.map(spell).join(', '));
}

/** The columns of the table known as `alias`, each under its property's name. */
export function selectList(alias: string, columns: object): Sql {
  return listOf(Object.keys(columns), (property) => `${alias}.${columnOf(property)} AS "${property}"`);
}

/** Without nulls, which are the default, and with each time spelled only once: that is most of the work. */
function toJson(properties: string[], rows: readonly object[]): string {
  const spelled = new Map<Date, string>();
  const spell = (time: Date): string =>
    spelled.get(time) ?? spelled.set(time, time.toISOString()).get(time) ?? '';
  return JSON.stringify(
    rows.map((row) => {
      const sent: Record<string, unknown> = {};
      for (const property of properties) {
        const value = (row as Record<string, unknown>)[property];
        if (value !== null && value !== undefined)
          sent[property] = value instanceof Date ? spell(value) : value;
      }
      return sent;
    }),
  );
}

/** Any number of rows as a table `r`, in one parameter. It measured faster than `unnest` and than COPY. */
export function recordset(columns: SomeColumns, rows: readonly object[]): Sql {
  const definitions = listOf(Object.keys(columns), (property) => `"${property}" ${columns[property]}`);
  return sql`jsonb_to_recordset(${toJson(Object.keys(columns), rows)}::jsonb) AS r(${definitions})`;
}

/** For ON CONFLICT DO UPDATE SET: these properties take their new values. */
export function takeIncoming(properties: string[]): Sql {
  return listOf(properties, (property) => `${columnOf(property)} = excluded.${columnOf(property)}`);
}

interface InsertOptions {
  /** The rows' `team_id`, where that is not the team. */
  owner?: Sql;
  /** Further columns, as expressions over `r`. */
  computed?: Record<string, Sql>;
  /** Properties that are in `r` only for those expressions. */
  helperColumns?: SomeColumns;
  /** A table of one row that those expressions also use. */
  alsoFrom?: Sql;
  onConflict?: Sql;
}

export async function insertRows<Row extends object>(
  tx: TeamSql,
  table: string,
  columns: Columns<Row>,
  rows: readonly Row[],
  { owner, computed = {}, helperColumns, alsoFrom, onConflict = empty }: InsertOptions = {},
): Promise<void> {
  if (rows.length === 0) return;
  const properties = Object.keys(columns);
  const values = [listOf(properties, (property) => `r."${property}"`), ...Object.values(computed)];
  await tx.query(sql`
    INSERT INTO ${raw(table)} (team_id, ${listOf([...properties, ...Object.keys(computed)], columnOf)})
    SELECT ${owner ?? TEAM}, ${commaSeparated(values)} FROM ${recordset({ ...columns, ...helperColumns }, rows)}
    ${alsoFrom ? sql`CROSS JOIN ${alsoFrom}` : empty} ${onConflict}`);
}

/** Overwrites the given columns of the rows with these ids. */
export async function updateRows(
  tx: TeamSql,
  table: string,
  columns: SomeColumns,
  rows: readonly { id: string }[],
): Promise<void> {
  if (rows.length === 0) return;
  const properties = Object.keys(columns).filter((property) => property !== 'id');
  // The list of ids repeats the join, because the planner cannot see how many rows a recordset has.
  await tx.query(sql`
    UPDATE ${raw(table)} t SET ${listOf(properties, (property) => `${columnOf(property)} = r."${property}"`)}
    FROM ${recordset({ ...columns, id: 'text' }, rows)}
    WHERE t.team_id = ${TEAM} AND t.id = r.id AND t.id = ANY(${rows.map((row) => row.id)}::text[])`);
}
