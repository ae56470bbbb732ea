import { z } from 'zod';
import { allOf, anyOf, commaSeparated, raw, sql, type Sql } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { digestOf } from '../../primitives/ids.js';
import type { SortKey } from './list.js';

export interface OrderedKey extends SortKey {
  isDescending: boolean;
}

function checksum(orderName: string, values: string[]): string {
  return digestOf(orderName, values).slice(0, 8);
}

/** A cursor carries its row's sort values, so it still works after that row has changed or gone. */
export function encodeCursor(orderName: string, values: string[]): string {
  return Buffer.from(JSON.stringify([checksum(orderName, values), ...values])).toString('base64url');
}

export function decodeCursor(orderName: string, cursor: string, param: string): string[] {
  try {
    const [sum, ...values] = z
      .array(z.string())
      .parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
    if (sum === checksum(orderName, values)) return values;
  } catch {
    // Refused below, like a cursor of another list.
  }
  throw invalidInput(`${param} is not a cursor of this list in this order.`, param);
}

/** The rows that come after these sort values. */
export function beyond(keys: OrderedKey[], values: string[]): Sql {
  const terms = keys.map((key, index) => ({
    ...key,
    value: sql`${values[index]}::${raw(key.type)}`,
    operator: raw(key.isDescending ? '<' : '>'),
  }));
  const [first] = terms;
  if (first && terms.every(({ isDescending }) => isDescending === first.isDescending)) {
    // Only this form lets an index start at the cursor.
    const columns = commaSeparated(terms.map(({ expression }) => expression));
    return sql`(${columns}) ${first.operator} (${commaSeparated(terms.map(({ value }) => value))})`;
  }
  return anyOf(
    terms.map(({ expression, operator, value }, index) =>
      allOf([
        ...terms.slice(0, index).map((tie) => sql`${tie.expression} = ${tie.value}`),
        sql`${expression} ${operator} ${value}`,
      ]),
    ),
  );
}
