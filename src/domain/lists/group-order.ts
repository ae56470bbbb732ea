// An order that no index has, but that is the same for all rows of a group. The groups are few, so they are
// sorted, and each is read in the order of its ids until the page is full.
import { allOf, raw, sql, type Sql } from '../../db/sql.js';
import { beyond, type OrderedKey } from './cursors.js';

export interface Groups {
  /** A SELECT with a `key` column. */
  select: Sql;
  /** The list's rows that are in the group `g`. */
  members: Sql;
}

/** The rows beyond a cursor's values, in the direction of its keys. */
export interface Bound {
  keys: OrderedKey[];
  values: string[];
}

/** Stands in for a list's table, with at least its first `count` rows. `key` and `id` are the whole order. */
export function firstOfGroups(
  { select, members }: Groups,
  { table, alias }: { table: string; alias: string },
  [key]: OrderedKey[],
  bounds: Bound[],
  count: number,
): Sql {
  const direction = raw(key?.isDescending ? 'DESC' : 'ASC');
  const reachesBounds = bounds.map(
    ({ keys: [first], values: [value] }) =>
      sql`g.key ${raw(first?.isDescending ? '<=' : '>=')} ${value}::${raw(first?.type ?? '')}`,
  );
  const isWithin = bounds.map(({ keys, values }) => beyond(keys, values));
  return sql`
    (SELECT * FROM (${select}) g WHERE ${allOf(reachesBounds)} ORDER BY key ${direction}) g
    CROSS JOIN LATERAL (
      SELECT id FROM ${raw(table)} ${raw(alias)} WHERE ${allOf([members, ...isWithin])}
      ORDER BY id ${direction} LIMIT ${count}) ${raw(alias)}`;
}
