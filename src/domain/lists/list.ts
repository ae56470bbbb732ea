import { sql, type Sql } from '../../db/sql.js';

/** Never null: a cursor could not be compared with that. */
export interface SortKey {
  expression: Sql;
  /** What a cursor's text is cast back to. */
  type: string;
}

export interface Ordering<Field extends string> {
  field: Field;
  direction: 'ASC' | 'DESC';
}

/** A team's table, as something to filter, order and page through. */
export interface List<Filter, Field extends string> {
  table: string;
  /** The name by which conditions and sort keys know the table. */
  alias: string;
  conditions(filter: Filter): Sql[];
  sortKeys: Record<Field, SortKey>;
  defaultOrder: Ordering<Field>[];
}

/** Narrows a list to the rows of one parent, which `condition` knows as `parent`. */
export interface ParentLink {
  parentTable: string;
  condition: Sql;
}

export function byTime(expression: Sql): SortKey {
  return { expression, type: 'timestamptz' };
}

export function byNumber(expression: Sql): SortKey {
  return { expression, type: 'bigint' };
}

/** Without regard to case, alike on every server, and short enough for a cursor. */
export function byText(expression: Sql): SortKey {
  return { expression: sql`lower(left(coalesce(${expression}, ''), 200)) COLLATE "C"`, type: 'text' };
}
