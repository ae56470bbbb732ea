import type { InputObjectRef, ObjectRef, OutputType } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { Sql } from '../../db/sql.js';
import type { Actor, Permission } from '../../domain/access/actor.js';
import type { List, Ordering, ParentLink } from '../../domain/lists/list.js';
import { evaluate, type ListQuery, type ListRequest, type Page, planList } from '../../domain/lists/pages.js';
import { indexBy } from '../../primitives/collections.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { builder, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { computeFor, type RowLoader } from '../rows.js';
import { type Projection, projectionOf, reads } from '../selection.js';

/** Neither runs until a field asks for it. */
interface Connection {
  page(): Promise<Page>;
  count(): Promise<number | undefined>;
  /** For a derived list, whose rows depend on its filter. */
  derived(context: Context, id: string): Promise<unknown>;
}

export const PageInfo = builder.objectRef<Page>('PageInfo').implement({
  description: 'Where a page stands in its list.',
  // Other subgraphs have a type of this name too.
  shareable: true,
  fields: (t) => ({
    hasNextPage: t.exposeBoolean('hasNextPage', { description: 'Whether rows follow this page.' }),
    hasPreviousPage: t.exposeBoolean('hasPreviousPage', {
      description: 'Whether rows come before this page.',
    }),
    startCursor: t.string({
      nullable: true,
      description: 'Pass as `before` for the previous page. Null on an empty page.',
      resolve: ({ rows }) => rows[0]?.cursor(),
    }),
    endCursor: t.string({
      nullable: true,
      description: 'Pass as `after` for the next page. Null on an empty page.',
      resolve: ({ rows }) => rows.at(-1)?.cursor(),
    }),
  }),
});

const DirectionEnum = describedEnum('OrderDirection', 'Which way to sort.', {
  ASC: 'Smallest or earliest first.',
  DESC: 'Largest or latest first.',
});

/** For a list that not every reader may see. */
export interface ListAccess {
  permission: Permission;
  /** Awaited before anything is read. */
  beforeRead?: (context: Context, args: object, info: GraphQLResolveInfo) => Promise<void>;
}

interface ConnectionOptions<Row, Filter, Field extends string> {
  /** The node's type name, which the connection's own types are named after. */
  name: string;
  node: OutputType<SchemaTypes>;
  /** Left out for a derived list. */
  load?: RowLoader<Row>;
  defaultOrder?: string;
  list: List<Filter, Field>;
  access?: ListAccess;
  /** The rows that the field of Query lists to this reader, where that is not all. `load` must agree. */
  listedTo?: (actor: Actor) => ParentLink | undefined;
  filter: InputObjectRef<SchemaTypes, Filter>;
  /** What each sort field means. */
  sortFields: Record<Field, string>;
}

function connectionType<Row>({
  name,
  node,
  load,
}: Pick<ConnectionOptions<Row, never, never>, 'name' | 'node' | 'load'>): ObjectRef<SchemaTypes, Connection> {
  const edge = builder.objectRef<{ node: unknown; cursor: string }>(`${name}Edge`).implement({
    description: 'A row with its place in the list.',
    fields: (t) => ({
      cursor: t.exposeString('cursor', { description: 'Pass as `after` or `before`, with the same order.' }),
      node: t.field({ type: node, description: 'The row.', resolve: (parent) => parent.node as never }),
    }),
  });
  // A row deleted between the two statements is left out.
  const loadEdges = async (
    connection: Connection,
    context: Context,
    projection: Projection,
  ): Promise<{ row: Page['rows'][number]; node: unknown }[]> => {
    const { rows } = await connection.page();
    context.spendRows(rows.length);
    const nodes = await Promise.all(
      rows.map(({ id }) => load?.(context, id, projection) ?? connection.derived(context, id)),
    );
    return rows.flatMap((row, index) => (nodes[index] === undefined ? [] : [{ row, node: nodes[index] }]));
  };
  return builder.objectRef<Connection>(`${name}Connection`).implement({
    description: 'One page of a list, and the size of the whole.',
    fields: (t) => ({
      nodes: t.field({
        type: [node],
        description: 'The rows of this page.',
        resolve: async (connection, _args, context, info) =>
          (await loadEdges(connection, context, projectionOf(info))).map((each) => each.node) as never,
      }),
      edges: t.field({
        type: [edge],
        description: 'The rows of this page, each with its cursor.',
        resolve: async (connection, _args, context, info) =>
          (await loadEdges(connection, context, projectionOf(info, 'node'))).map((each) => ({
            node: each.node,
            cursor: each.row.cursor(),
          })),
      }),
      pageInfo: t.field({
        type: PageInfo,
        description: 'For paging on.',
        resolve: (connection) => connection.page(),
      }),
      totalCount: t.int({
        description: 'Exactly how many rows the filter matches, on all pages.',
        resolve: async (connection) => (await connection.count()) ?? 0,
      }),
    }),
  });
}

/** The same for a field in every row of a list, and so for all that have the same arguments. */
export function placeOf(info: GraphQLResolveInfo): string {
  const steps: string[] = [];
  for (let step: typeof info.path | undefined = info.path; step; step = step.prev) {
    // Under a union, fields of different types can have one path.
    if (typeof step.key === 'string') steps.unshift(`${step.typename}.${step.key}`);
  }
  return steps.join(' ');
}

function connect(
  place: string,
  query: ListQuery,
  run: <Value>(name: string, subquery: Sql) => Promise<Value | undefined>,
): Connection {
  let page: Promise<Page> | undefined;
  return {
    page: () => (page ??= run<string[][]>('page', query.sortValues).then((rows) => query.toPage(rows ?? []))),
    count: () => run('count', query.count),
    derived: (context, id) =>
      context.batch(`${place} rows`, id, async (ids) =>
        indexBy(
          (await context.actor.store.query<{ id: string }>(query.rows(ids))).map((row) => ({
            ...row,
            filter: query.filter,
          })),
          (row) => row.id,
        ),
      ),
  };
}

export interface ConnectionFields {
  /** With `part`, the field lists only some of the rows, under its own rules. */
  addToQuery(fieldName: string, description: string, part?: ListAccess & { link: ParentLink }): void;
  /** Adds the field of Query that gives one row by its id. */
  addLookup(fieldName: string): void;
  addTo(
    parent: OutputType<SchemaTypes>,
    fieldName: string,
    description: string,
    link: ParentLink | ((parent: never) => ParentLink),
  ): void;
}

/** Defines a list's connection, edge and order types. The result puts it on Query or on another type. */
export function defineConnection<Row, Filter, Field extends string>(
  options: ConnectionOptions<Row, Filter, Field>,
): ConnectionFields {
  const { name, list, filter, sortFields, defaultOrder = 'Newest first' } = options;
  const access = options.access ?? { permission: 'read' };
  const type = connectionType(options);
  const fieldEnum = describedEnum(`${name}OrderField`, 'What to sort by.', sortFields);
  const order = builder.inputRef<Ordering<string>>(`${name}Order`).implement({
    description: 'One step of an order.',
    fields: (t) => ({
      field: t.field({ type: fieldEnum, required: true, description: 'What to sort by.' }) as never,
      direction: t.field({
        type: DirectionEnum,
        required: true,
        defaultValue: 'ASC',
        description: 'Which way.',
      }),
    }),
  });
  const sizes = `${LIMITS.defaultPageSize} by default, at most ${formatCount(list.largestPage ?? LIMITS.pageSize)}`;
  const args = (): ReturnType<typeof builder.args> =>
    builder.args((t) => ({
      filter: t.field({ type: filter, description: 'Which rows to list.' }),
      orderBy: t.field({ type: [order], description: `${defaultOrder} by default. The id breaks ties.` }),
      first: t.int({ description: `Rows from the start: ${sizes}.` }),
      after: t.string({ description: 'Rows after this cursor.' }),
      last: t.int({ description: 'Rows from the end, in place of `first`.' }),
      before: t.string({ description: 'Rows before this cursor.' }),
      offset: t.int({ description: 'Rows to skip, in place of a cursor.' }),
    }));

  return {
    addToQuery(fieldName, description, part) {
      const { permission, beforeRead } = part ?? access;
      builder.queryField(fieldName, (t) =>
        t.field({
          authScopes: { permission },
          type,
          description,
          args: args(),
          async resolve(_root, request, context, info) {
            const link = part?.link ?? options.listedTo?.(context.actor);
            const query = planList(list, request as ListRequest<Filter, Field>, link);
            await beforeRead?.(context, request, info);
            return connect(placeOf(info), query, (_name, subquery) =>
              evaluate(context.actor.store, subquery),
            );
          },
        }),
      );
    },
    addLookup(fieldName) {
      builder.queryField(fieldName, (t) =>
        t.field({
          authScopes: { permission: access.permission },
          type: options.node,
          nullable: true,
          description: 'One by its id. Null if the team has none with that id.',
          args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
          async resolve(_root, { id }, context, info) {
            await access.beforeRead?.(context, { id }, info);
            return options.load?.(context, id) as never;
          },
        }),
      );
    },
    addTo(parentType, fieldName, description, linkOf) {
      builder.objectField(parentType as ObjectRef<SchemaTypes, { id: string }>, fieldName, (t) =>
        t.field({
          authScopes: { permission: access.permission },
          extensions: reads(),
          type,
          description,
          args: args(),
          resolve(parent, request, context, info) {
            const { id } = parent;
            const place = placeOf(info);
            const link = context.once(`${place} link`, () =>
              typeof linkOf === 'function' ? linkOf(parent as never) : linkOf,
            );
            const query = context.once(place, () =>
              planList(list, request as ListRequest<Filter, Field>, link),
            );
            const connection = connect(place, query, (part, subquery) =>
              computeFor(context, `${place} ${part}`, { table: link.parentTable, id }, subquery),
            );
            return access.beforeRead?.(context, request, info).then(() => connection) ?? connection;
          },
        }),
      );
    },
  };
}
