import { visibleRows } from '../../db/shared-tables.js';
import { allOf, commaSeparated, raw, spaceSeparated, sql, type Sql } from '../../db/sql.js';
import type { TeamDb, TeamSql } from '../../db/team-store.js';
import type { Optional } from '../../primitives/collections.js';
import { invalidInput } from '../../primitives/errors.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { distinct } from '../../primitives/text.js';
import { beyond, decodeCursor, encodeCursor, type OrderedKey } from './cursors.js';
import { type Bound, firstOfGroups } from './group-order.js';
import type { List, Ordering, ParentLink, SortKey } from './list.js';

export type ListRequest<Filter, Field extends string> = Optional<{
  filter: Filter;
  orderBy: Ordering<Field>[];
  first: number;
  after: string;
  last: number;
  before: string;
  offset: number;
}>;

export interface Page {
  rows: { id: string; cursor: () => string }[];
  hasNextPage: boolean;
  hasPreviousPage: boolean;
}

/** A checked request, as two scalar subqueries that can run alone or once for each of many parents. */
export interface ListQuery {
  /** As the list prepared it. */
  filter: unknown;
  count: Sql;
  sortValues: Sql;
  /** The most rows that the page can have. */
  size: number;
  toPage(sortValues: string[][]): Page;
}

function checkPaging(
  { first, last, offset, after, before }: ListRequest<unknown, string>,
  largestPage: number,
): void {
  for (const [param, value] of Object.entries({ first, last, offset })) {
    if ((value ?? 0) < 0) throw invalidInput(`${param} must not be negative.`, param);
    if (param !== 'offset' && (value ?? 0) > largestPage) {
      throw invalidInput(`${param} is over the limit of ${formatCount(largestPage)} rows a page.`, param);
    }
  }
  if (typeof first === 'number' && typeof last === 'number')
    throw invalidInput('Give first or last, not both.', 'last');
  if (offset && (after || before || typeof last === 'number')) {
    throw invalidInput('offset cannot be combined with after, before or last.', 'offset');
  }
}

function orderedKeys<Filter, Field extends string>(
  list: List<Filter, Field>,
  order: Ordering<Field>[],
  filter: Filter,
): OrderedKey[] {
  const keys = order.map(({ field, direction }) => {
    const key: SortKey | ((filter: Filter) => SortKey) = list.sortKeys[field];
    return {
      ...(typeof key === 'function' ? key(filter) : key),
      isDescending: direction === 'DESC',
    };
  });
  // The id breaks ties, in the direction that lets one index serve the whole order.
  return [
    ...keys,
    { expression: raw(`${list.alias}.id`), type: 'text', isDescending: keys.at(-1)?.isDescending ?? false },
  ];
}

export async function planList<Filter, Field extends string>(
  db: TeamDb,
  list: List<Filter, Field>,
  request: ListRequest<Filter, Field>,
  link?: ParentLink,
): Promise<ListQuery> {
  checkPaging(request, list.largestPage ?? LIMITS.pageSize);
  const { after, before, last } = request;
  // Every field of a filter is optional.
  const given = request.filter ?? ({} as Filter);
  const filter = (await list.prepareFilter?.(db, given)) ?? given;
  const order = (request.orderBy?.length ? request.orderBy : list.defaultOrder).filter(
    ({ field }, index, all) => all.findIndex((earlier) => earlier.field === field) === index,
  );
  const orderName = [list.table, ...order.flatMap(({ field, direction }) => [field, direction])].join(' ');
  const ordered = orderedKeys(list, order, filter);
  const groups = order.length === 1 && !link ? ordered[0]?.groups : undefined;
  const forwards = ordered.map((key) => (groups && key.groups ? { ...key, expression: sql`g.key` } : key));
  const backwards = forwards.map((key) => ({ ...key, isDescending: !key.isDescending }));
  const isFromEnd = typeof last === 'number' || (Boolean(before) && typeof request.first !== 'number');
  const keys = isFromEnd ? backwards : forwards;
  const size = request.first ?? last ?? LIMITS.defaultPageSize;
  const offset = request.offset ?? 0;

  const source = sql`${list.derive?.(filter) ?? raw(list.table)} ${raw(list.alias)}`;
  const joins = spaceSeparated(distinct(keys.flatMap(({ join }) => join ?? [])));
  const conditions = list.conditions(filter);
  const linked = link ? [link.condition] : [];
  const isListed = allOf([
    ...(list.derive ? [] : [visibleRows(list.table, list.alias)]),
    ...linked,
    ...conditions,
  ]);
  const bounds: Bound[] = [
    ...(after ? [{ keys: forwards, values: decodeCursor(orderName, after, 'after') }] : []),
    ...(before ? [{ keys: backwards, values: decodeCursor(orderName, before, 'before') }] : []),
  ];
  const candidates = groups
    ? firstOfGroups(groups, list, keys, bounds, offset + size + 1)
    : sql`${source} ${joins} WHERE ${allOf([isListed, link?.implied ?? sql`TRUE`, ...bounds.map((bound) => beyond(bound.keys, bound.values))])}`;
  const ownCount = !link || link.fitsOwnCount ? list.count?.(filter, ...linked) : undefined;
  const linkCount = conditions.length === 0 ? link?.count : undefined;
  const each = (spell: (name: Sql, key: OrderedKey) => Sql): Sql =>
    commaSeparated(keys.map((key, index) => spell(raw(`key${index}`), key)));
  const ordering = each((name, { isDescending }) => sql`${name} ${raw(isDescending ? 'DESC' : 'ASC')}`);

  return {
    filter,
    size,
    count: linkCount ?? ownCount ?? sql`(SELECT count(*)::int FROM ${source} WHERE ${isListed})`,
    // One row more than the page shows whether another page follows.
    sortValues: sql`ARRAY(
      SELECT ARRAY[${each((name) => sql`${name}::text`)}] FROM (
        SELECT ${each((name, { expression }) => sql`${expression} AS ${name}`)} FROM ${candidates}
        ORDER BY ${ordering} LIMIT ${size + 1} OFFSET ${offset}
      ) page ORDER BY ${ordering})`,
    toPage(sortValues) {
      const hasMore = sortValues.length > size;
      const found = sortValues
        .slice(0, size)
        .map((values) => ({ id: values.at(-1) ?? '', cursor: () => encodeCursor(orderName, values) }));
      return isFromEnd
        ? { rows: found.toReversed(), hasNextPage: Boolean(before), hasPreviousPage: hasMore }
        : { rows: found, hasNextPage: hasMore, hasPreviousPage: Boolean(after) || offset > 0 };
    },
  };
}

export async function evaluate<Value>(store: TeamSql, subquery: Sql): Promise<Value | undefined> {
  return (await store.query<{ value: Value }>(sql`SELECT ${subquery} AS value`))[0]?.value;
}

/** One statement, however many parents there are. */
export async function evaluateForEach<Value>(
  store: TeamSql,
  subquery: Sql,
  parentTable: string | undefined,
  parentIds: readonly string[],
): Promise<Map<string, Value>> {
  // The planner can use what it knows of a lone parent's id only if that is a constant.
  const ids = parentIds.length === 1 ? sql`${parentIds[0]}::text` : sql`unnest(${parentIds}::text[])`;
  const parents = parentTable
    ? sql`${raw(parentTable)} parent WHERE ${visibleRows(parentTable, 'parent')} AND parent.id = ANY(${parentIds}::text[])`
    : sql`(SELECT ${ids} COLLATE "C" AS id) parent`;
  const rows = await store.query<{ id: string; value: Value }>(
    sql`SELECT parent.id, ${subquery} AS value FROM ${parents}`,
  );
  return new Map(rows.map(({ id, value }) => [id, value]));
}
