import type { Pool, QueryResultRow } from 'pg';

/** One request to Glacis, and the plain SQL that gives the same answer. */
export interface Question {
  operation: 3 | 7 | 10 | 18 | 20;
  /** The query string, which also names it. */
  asks: string;
  path: string;
  answer(ask: Ask): Promise<object>;
}

export type Ask = <Row extends QueryResultRow>(statement: string) => Promise<Row[]>;

/** Statements have their values written in and are prepared, so the floor pays for no parsing or planning. */
export function askerOn(pool: Pool): Ask {
  const names = new Map<string, string>();
  return async <Row extends QueryResultRow>(text: string) => {
    const name = names.get(text) ?? `statement ${names.size}`;
    names.set(text, name);
    return (await pool.query<Row>({ name, text })).rows;
  };
}

/** The rows of a page, as `alias`, and `place` to order them by. */
export function pageRows(table: string, alias: string, team: string, ids: string): string {
  return `unnest(ARRAY(${ids} LIMIT 100)) WITH ORDINALITY page (id, place)
    JOIN ${table} ${alias} ON ${alias}.team_id = '${team}' AND ${alias}.id = page.id`;
}

export async function countBy(ask: Ask, statement: string): Promise<number> {
  const [row] = await ask<{ count: string | null }>(statement);
  return Number(row?.count);
}

export function envelope(data: object[], total: number): object {
  const total_pages = Math.ceil(total / 100);
  return {
    message: 'OK',
    current_page: 1,
    result_count: data.length,
    total_results: total,
    total_pages,
    data,
  };
}

export const wireTime = (column: string): string => `to_char(${column}, 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`;

/** As the indexes of names and titles have it. */
export const asKey = (column: string): string => `lower(coalesce(${column}, '')::varchar(200) COLLATE "C")`;

export const asText = (column: string): string => `lower(coalesce(${column}, '') COLLATE "C")`;

/** A record leaves out what is not known. */
export function withoutNulls(row: Record<string, unknown>): object {
  for (const key in row) row[key] ??= undefined;
  return row;
}
