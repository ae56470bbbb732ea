// Batches of a Prisma model's rows, each in one statement. Prisma's `createMany` takes several times as long.
import { dequal as isEqual } from 'dequal';
import { Prisma } from './generated/prisma/client.js';
import { SHARED } from './shared-tables.js';
import { commaSeparated, empty, raw, type Sql, sql, TEAM } from './sql.js';
import type { TeamTransaction } from './team-store.js';

type Scalars<Model extends Prisma.ModelName> = Prisma.TypeMap['model'][Model]['payload']['scalars'];
type Field<Model extends Prisma.ModelName> = keyof Scalars<Model> & string;
type Writable<Value> = Prisma.JsonObject extends Value
  ? unknown
  : Value extends Uint8Array
    ? Uint8Array
    : Value extends Date
      ? Date | string
      : Value;

/** Properties that are no field of the model are passed over. */
export type RowOf<Model extends Prisma.ModelName> = {
  [Key in Field<Model>]?: Writable<Scalars<Model>[Key]> | null;
};

const snakeCased = new Map<string, string>();

/** The names are the models' own, so they are few. */
function snakeCase(name: string): string {
  const known = snakeCased.get(name) ?? name.replaceAll(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
  snakeCased.set(name, known);
  return known;
}

const quoted = (name: string): string => `"${snakeCase(name)}"`;

export function fieldsOf<Model extends Prisma.ModelName>(model: Model): Field<Model>[] {
  // oxlint-disable-next-line import/namespace -- the compiler checks it
  return Object.keys(Prisma[`${model}ScalarFieldEnum`]) as Field<Model>[];
}

/** The columns of the table known as `alias`, each under its field's name. */
export function selectList(alias: string, fields: readonly string[] | object): Sql {
  const names: readonly string[] = Array.isArray(fields) ? fields : Object.keys(fields);
  return raw(names.map((field) => `${alias}.${quoted(field)} AS "${field}"`).join(', '));
}

/** For ON CONFLICT DO UPDATE SET: these fields take their new values. */
export function takeIncoming(fields: readonly string[]): Sql {
  return raw(fields.map((field) => `${quoted(field)} = excluded.${quoted(field)}`).join(', '));
}

type AnyRow = Readonly<Record<string, unknown>>;

/** Without nulls, which are the default, and with each time spelled only once: that is most of the work. */
function toJson(fields: string[], rows: readonly AnyRow[]): string {
  const columns = fields.map((field) => [field, snakeCase(field)] as const);
  const spelled = new Map<Date, string>();
  const spell = (time: Date): string =>
    spelled.get(time) ?? spelled.set(time, time.toISOString()).get(time) ?? '';
  return JSON.stringify(
    rows.map((row) => {
      const sent: Record<string, unknown> = {};
      for (const [field, column] of columns) {
        const value = row[field];
        if (value !== null && value !== undefined)
          sent[column] = value instanceof Date ? spell(value) : value;
      }
      return sent;
    }),
  );
}

const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

function isAlikeInAll(rows: readonly AnyRow[], field: string): boolean {
  const first = rows[0]?.[field];
  return rows.every((row) => row[field] === first || (isEmptyList(first) && isEmptyList(row[field])));
}

/**
 * The rows as a table `r`, and each field's value in it. JSON measured faster than `unnest` and than COPY. Bytes
 * would be slow in it, so they travel as one binary parameter that is cut up in SQL. What all rows share is sent once.
 */
function recordset(model: string, fields: string[], rows: readonly AnyRow[]): { from: Sql; values: Sql[] } {
  const binary = fields.filter((field) => rows.some((row) => row[field] instanceof Uint8Array));
  const starts = new Map<Uint8Array, number>();
  let end = 1;
  const startOf = (bytes: Uint8Array): number => {
    if (!starts.has(bytes)) starts.set(bytes, (end += bytes.length) - bytes.length);
    return starts.get(bytes) ?? 0;
  };
  const values = fields.map((field) => {
    if (!binary.includes(field)) return raw(`r.${quoted(field)}`);
    const pieces = rows.map((row) => row[field] as Uint8Array | null | undefined);
    return sql`substring(packed.bytes FROM nullif((${pieces.map((bytes) => (bytes ? startOf(bytes) : 0))}::int[])[r.ordinality], 0)
      FOR (${pieces.map((bytes) => bytes?.length ?? 0)}::int[])[r.ordinality])`;
  });
  const plain = fields.filter((field) => !binary.includes(field));
  const shared = plain.filter((field) => isAlikeInAll(rows, field));
  const json = toJson(
    plain.filter((field) => !shared.includes(field)),
    rows,
  );
  const base = sql`jsonb_populate_record(NULL::${raw(quoted(model))}, ${toJson(shared, rows.slice(0, 1))}::jsonb -> 0)`;
  const table = sql`jsonb_populate_recordset(${base}, ${json}::jsonb) WITH ORDINALITY r`;
  const packed = sql`, (SELECT ${Buffer.concat([...starts.keys()])}::bytea AS bytes OFFSET 0) packed`;
  return { from: sql`${table} ${binary.length > 0 ? packed : empty}`, values };
}

function givenFields<Model extends Prisma.ModelName>(model: Model, rows: readonly AnyRow[]): Field<Model>[] {
  return fieldsOf(model).filter(
    (field: string) => field !== 'teamId' && rows.some((row) => row[field] !== undefined),
  );
}

/** A column that no row gives takes its default. Returns what a RETURNING in `ending` asks for. */
export async function insertRows<Model extends Prisma.ModelName, Returned extends object = never>(
  tx: TeamTransaction,
  model: Model,
  rows: readonly NoInfer<RowOf<Model>>[],
  {
    isShared = false,
    beginning = empty,
    ending = empty,
  }: { isShared?: boolean; beginning?: Sql; ending?: Sql } = {},
): Promise<Returned[]> {
  if (rows.length === 0) return [];
  const fields = givenFields(model, rows);
  const { from, values } = recordset(model, fields, rows);
  const columns = [...fields, ...(isShared ? [] : ['teamId'])].map(quoted).join(', ');
  return tx.query<Returned>(sql`
    ${beginning} INSERT INTO ${raw(quoted(model))} AS stored (${raw(columns)})
    SELECT ${commaSeparated(values)} ${isShared ? empty : sql`, ${TEAM}`} FROM ${from} WHERE ${SHARED} ${ending}`);
}

/** Overwrites the given fields of the rows with these ids. */
export async function updateRows<Model extends Prisma.ModelName>(
  tx: TeamTransaction,
  model: Model,
  rows: readonly (NoInfer<RowOf<Model>> & { id: string })[],
  fields: string[] = givenFields(model, rows).filter((field) => field !== 'id'),
): Promise<void> {
  if (rows.length === 0) return;
  const { from, values } = recordset(model, [...fields, 'id'], rows);
  // The list of ids repeats the join, because the planner cannot see how many rows a recordset has.
  await tx.query(sql`
    UPDATE ${raw(quoted(model))} t SET ${commaSeparated(fields.map((field, index) => sql`${raw(quoted(field))} = ${values[index]}`))}
    FROM ${from} WHERE t.team_id = ${TEAM} AND t.id = r.id AND t.id = ANY(${rows.map((row) => row.id)}::text[])`);
}

/** Sends only the rows that differ, and only the fields that differ in one of them. */
export function updateChanged<Model extends Prisma.ModelName>(
  tx: TeamTransaction,
  model: Model,
  pairs: readonly Record<'before' | 'after', NoInfer<RowOf<Model>> & { id: string }>[],
): Promise<void> {
  const fields = givenFields(
    model,
    pairs.flatMap(({ before, after }) => [before, after]),
  );
  const changed = new Set<string>();
  const rows = pairs.flatMap(({ before, after }) => {
    const differing = fields.filter((field) => !isEqual(before[field], after[field]));
    for (const field of differing) changed.add(field);
    return differing.length > 0 ? [after] : [];
  });
  return updateRows(tx, model, rows, [...changed]);
}
