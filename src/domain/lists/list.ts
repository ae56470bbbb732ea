import { raw, sql, type Sql } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import type { Groups } from './group-order.js';

/** Never null: a cursor could not be compared with that. */
export interface SortKey {
  expression: Sql;
  /** What a cursor's text is cast back to. */
  type: string;
  /** Joins what the expression needs besides the list's own table. */
  join?: Sql;
  /** A quicker way to the same order, when it is the only key. */
  groups?: Groups;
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
  /** Completes a filter with what must first be read, before anything else is given it. */
  prepareFilter?: (db: TeamDb, filter: Filter) => Promise<Filter>;
  conditions: (filter: Filter) => Sql[];
  sortKeys: Record<Field, SortKey | ((filter: Filter) => SortKey)>;
  /** For a list whose rows are worked out, not stored: the subquery that gives the team's. */
  derive?: (filter: Filter) => Sql;
  /** Counts the team's rows that the filter and these conditions select. A link's condition is given only if it `fitsOwnCount`. */
  count?: (filter: Filter, ...conditions: Sql[]) => Sql;
  largestPage?: number;
  defaultOrder: Ordering<Field>[];
}

/** Narrows a list to the rows of one parent, which `condition` knows as `parent`. */
export interface ParentLink {
  /** Leave it out if the condition needs only `parent.id`. */
  parentTable?: string;
  condition: Sql;
  /** Follows from the condition. It shortens the search for a page, but would slow a count. */
  implied?: Sql;
  /** The list's own `count` can take this condition. */
  fitsOwnCount?: boolean;
  /** How many rows the parent has in all, where that is known without reading them. */
  count?: Sql;
}

export function byTime(expression: Sql): SortKey {
  return { expression, type: 'timestamptz' };
}

export function byNumber(expression: Sql): SortKey {
  return { expression, type: 'bigint' };
}

/** Some indexes are made with it. */
export const TEXT_KEY_LENGTH = 200;

/** Without regard to the case of A to Z, alike on every server, and short enough for a cursor. */
export function byText(expression: Sql): SortKey {
  return {
    expression: sql`lower(coalesce(${expression}, '')::varchar(${raw(String(TEXT_KEY_LENGTH))}) COLLATE "C")`,
    type: 'text',
  };
}
