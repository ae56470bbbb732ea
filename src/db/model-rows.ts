// Prisma's own query would cost the big lists as much as all their other work, so their rows are read by SQL.
import { distinct } from '../primitives/text.js';
import { selectList } from './bulk-rows.js';
import { DATAMODEL } from './datamodel.js';
import { visibleRows } from './shared-tables.js';
import { commaSeparated, preparedIfRoom, raw, spaceSeparated, type Sql, sql, type TeamSql } from './sql.js';

export interface Selection {
  /** Rows then have just these properties, whatever their type says. One that is omitted otherwise is read too. */
  columns?: readonly string[];
  /** What to read with each row, under the link's name. Their keys must be among the columns. */
  links?: ReadonlyMap<Link, Selection>;
}

/** What a row leads to. It is a subquery, so a page and its links can be read in one statement. */
export interface Link<Key extends string = string, Value = unknown> {
  name: string;
  /** The SQL types of the properties that it follows. The subquery knows them as columns of `parent`. */
  by: Record<Key, string>;
  /** Joins to `parent` what the subquery needs besides. Links that have the same one share it. */
  join?: Sql;
  subquery(selection: Selection): Sql;
  /** Makes the value of what the subquery gave. */
  revive(found: unknown, selection: Selection): Value;
}

/** Finds the visible rows `r` that meet a condition. */
export interface RowFinder<Row> {
  (db: TeamSql, condition: Sql, selection?: Selection): Promise<Row[]>;
  statement(condition: Sql, selection: Selection): Sql;
  /** For a row that came as JSON, in which times are texts. */
  revive(row: Row, selection: Selection): Row;
}

type AnyRow = Record<string, unknown>;

const { models } = DATAMODEL.datamodel;

function timeFieldsOf(table: string): string[] {
  const model = models[table.replaceAll(/(?:^|_)(.)/g, (_all, letter: string) => letter.toUpperCase())];
  return model?.fields.filter(({ type }) => type === 'DateTime').map(({ name }) => name) ?? [];
}

function withLinksRevived<Row>(row: Row, { links }: Selection): Row {
  for (const [link, selection] of links ?? [])
    (row as AnyRow)[link.name] = link.revive((row as AnyRow)[link.name], selection);
  return row;
}

async function readRows<Row extends object>(
  db: TeamSql,
  statement: Sql,
  selection: Selection,
): Promise<Row[]> {
  return (await db.query<Row>(statement)).map((row) => withLinksRevived(row, selection));
}

const named = (value: Sql, name: string): Sql => sql`${value} AS ${raw(`"${name}"`)}`;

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
  const usual = Object.keys(fields).filter((field) => !(field in omit));
  const visible = sql`${raw(table)} r WHERE ${visibleRows(table, 'r')}`;
  const timeFields = timeFieldsOf(table);

  function statement(condition: Sql, { columns, links }: Selection): Sql {
    const isRead = (field: string): boolean => columns?.includes(field) ?? true;
    const stored = columns ? Object.keys(fields).filter(isRead) : usual;
    const selected = commaSeparated([
      ...(stored.length > 0 ? [selectList('r', stored)] : []),
      ...Object.entries<Sql>(computed ?? {})
        .filter(([name]) => isRead(name))
        .map(([name, value]) => named(value, name)),
    ]);
    const own = sql`SELECT ${selected} FROM ${visible} AND ${condition}`;
    if (!links?.size) return own;
    const linked = [...links].map(([link, selection]) => named(link.subquery(selection), link.name));
    const joins = distinct([...links.keys()].flatMap(({ join }) => join ?? []));
    return sql`SELECT parent.*, ${commaSeparated(linked)} FROM (${own}) parent ${spaceSeparated(joins)}`;
  }

  const find = (db: TeamSql, condition: Sql, selection: Selection = {}): Promise<Row[]> =>
    readRows(db, statement(condition, selection), selection);

  return Object.assign(find, {
    statement,
    revive(row: Row, selection: Selection): Row {
      for (const field of timeFields) {
        const time = (row as AnyRow)[field];
        if (typeof time === 'string') (row as AnyRow)[field] = new Date(time);
      }
      return withLinksRevived(row, selection);
    },
  });
}

/** Rows and links are all found by their keys, so one plan serves every team. */
export function findByIds<Row extends object>(
  find: RowFinder<Row>,
): (db: TeamSql, ids: string[], selection?: Selection) => Promise<Row[]> {
  return (db, ids, selection = {}) =>
    readRows(db, preparedIfRoom(find.statement(sql`r.id = ANY(${ids})`, selection)), selection);
}
