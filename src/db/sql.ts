import type { QueryResultRow } from 'pg';
import { Prisma } from './generated/prisma/client.js';

export type Sql = Prisma.Sql;
export const { sql, raw, empty } = Prisma;

/** Stands in a statement for the team's id. A team's store binds it, and refuses a statement without it. */
export const TEAM = Object.freeze({ placeholder: 'team' });

/** Stands for the ids of the owners that a store is confined to. */
export const OWNERS = Object.freeze({ placeholder: 'owners' });

class Alternatives {
  constructor(
    readonly confined: Sql,
    readonly whole: Sql,
  ) {}
}

/** The store that runs the statement takes one of the two, so that the planner never sees the other. */
export function ifConfined(confined: Sql, whole: Sql): Sql {
  return sql`${new Alternatives(confined, whole)}`;
}

export function withAlternativesChosen(statement: Sql, isConfined: boolean): Sql {
  if (!statement.values.some((value) => value instanceof Alternatives)) return statement;
  const values = statement.values.map((value) =>
    value instanceof Alternatives
      ? withAlternativesChosen(isConfined ? value.confined : value.whole, isConfined)
      : value,
  );
  return sql(statement.strings, ...values);
}

const preparedStatements = new WeakSet<Sql>();

/**
 * It is then planned once for each connection. It is for a frequent statement of one fixed text, whose best plan
 * does not depend on its values: a cached plan does not see that one team may own most of a table.
 */
export function prepared(statement: Sql): Sql {
  preparedStatements.add(statement);
  return statement;
}

/** Each takes memory in every connection, for as long as that lasts. */
const MAX_VARYING_STATEMENTS = 50;
const varyingTexts = new Set<string>();

/** The same for a statement whose text depends on what a client selects. Only the first so many texts are prepared. */
export function preparedIfRoom(statement: Sql): Sql {
  const { text } = statement;
  if (varyingTexts.size < MAX_VARYING_STATEMENTS) varyingTexts.add(text);
  return varyingTexts.has(text) ? prepared(statement) : statement;
}

export const isPrepared = (statement: Sql): boolean => preparedStatements.has(statement);

export interface TeamSql {
  /** Runs a parameterised statement, with `TEAM` bound to this team's id. */
  query: <Row extends QueryResultRow = never>(statement: Sql) => Promise<Row[]>;
}

export function commaSeparated(parts: readonly Sql[]): Sql {
  return Prisma.join(parts, ', ');
}

export function spaceSeparated(parts: readonly Sql[]): Sql {
  return parts.length === 0 ? empty : Prisma.join(parts, ' ');
}

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`TRUE` : Prisma.join(conditions, ') AND (', '((', '))');
}

export function anyOf(conditions: readonly Sql[]): Sql {
  return conditions.length === 0 ? sql`FALSE` : Prisma.join(conditions, ') OR (', '((', '))');
}

/** Makes a user's text match itself in a LIKE pattern. */
export function escapeLike(text: string): string {
  return text.replaceAll(/[\\%_]/g, '\\$&');
}

/** How many rows a statement gives, without fetching them. */
export async function countRows(db: TeamSql, statement: Sql): Promise<number> {
  const [row] = await db.query<{ count: number }>(
    sql`WITH counted AS (${statement}) SELECT count(*)::int FROM counted`,
  );
  return row?.count ?? 0;
}

/** A time as milliseconds since 1970, for JSON. */
export const inMs = (time: Sql): Sql => sql`(date_part('epoch', ${time}) * 1000)::bigint`;
