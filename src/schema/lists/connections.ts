// A connection is known by its domain list, and looked up only when a type's fields are built. So any type
// can link to any list without importing its feature.
import type { InputFieldMap, InputObjectRef, ObjectRef } from '@pothos/core';
import { PrismaObjectRef, queryFromInfo } from '@pothos/plugin-prisma';
import type { GraphQLResolveInfo } from 'graphql';
import { isOpenToConfined } from '../../db/confinement.js';
import type { Selection } from '../../db/model-rows.js';
import type { TeamStore } from '../../db/team-store.js';
import type { Actor, Permission } from '../../domain/access/actor.js';
import type { List, ParentLink } from '../../domain/lists/list.js';
import type { Page } from '../../domain/lists/pages.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { builder, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { batchById, oncePerField } from '../loaders.js';
import { selectionOf } from '../look-ahead.js';
import { FILTER_RULES, type FilterFields, type InputBuilder } from './inputs.js';

/** Neither the page nor the count is read until a field asks for it. */
export interface Connection {
  filter: object;
  page(): Promise<Page>;
  count(): Promise<number | undefined>;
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

/** Limits a list to some readers. */
export interface ListAccess {
  permission: Permission;
  /** It is awaited once for each field of an operation, before anything is read. */
  beforeRead?: (context: Context, args: object, info: GraphQLResolveInfo) => Promise<void>;
}

interface ConnectionOptions<Row, Filter, Field extends string> {
  /** The connection's own types are named after it. */
  node: ObjectRef<SchemaTypes, unknown, Row>;
  /** A Prisma model's rows are read with `query`, and a derived list's are worked out from `filter`. */
  find: (
    store: TeamStore,
    ids: string[],
    asked: Selection & { actor: Actor; query: object; filter: Filter },
  ) => Promise<NoInfer<Row & { id: string }>[]>;
  /** It is the type of a filter that others take too, or else the fields of its own. */
  filter: InputObjectRef<SchemaTypes, Filter> | ((t: InputBuilder) => FilterFields<NoInfer<Filter>>);
  /** Says what each sort field means. */
  sortFields: Record<Field, string>;
  defaultOrder?: string;
  access?: ListAccess;
  /** Narrows the field of Query for a reader who may not see all rows. `find` must agree. */
  listedTo?: (actor: Actor) => ParentLink | undefined;
}

type AnyOptions = ConnectionOptions<unknown, object, string>;

const connections = new Map<
  object,
  AnyOptions & { access: ListAccess; type: ObjectRef<SchemaTypes, Connection>; args: () => InputFieldMap }
>();

export function prismaQuery(
  node: object,
  field: { context: Context; info: GraphQLResolveInfo; path?: string[] },
): object {
  return node instanceof PrismaObjectRef ? queryFromInfo(field) : {};
}

function connectionType({ node, find }: AnyOptions): ObjectRef<SchemaTypes, Connection> {
  type Edge = { node: unknown; cursor: () => string };
  const edge = builder.objectRef<Edge>(`${node.name}Edge`).implement({
    description: 'A row with its place in the list.',
    fields: (t) => ({
      cursor: t.string({
        description: 'Pass as `after` or `before`, with the same order.',
        resolve: ({ cursor }) => cursor(),
      }),
      node: t.field({ type: node, description: 'The row.', resolve: (parent) => parent.node }),
    }),
  });

  async function loadEdges(
    connection: Connection,
    context: Context,
    info: GraphQLResolveInfo,
    path?: string[],
  ): Promise<Edge[]> {
    const { actor } = context;
    const { rows } = await connection.page();
    context.spendRows(rows.length);
    const asked = { actor, query: prismaQuery(node, { context, info, path }), filter: connection.filter };
    const loader = oncePerField(context, info, () =>
      batchById((ids) => find(actor.store, ids, { ...asked, ...selectionOf(info, path) })),
    );
    const nodes = await Promise.all(rows.map(({ id }) => loader.load(id)));
    // A row that was deleted between the two statements is left out.
    return rows.flatMap(({ cursor }, index) => (nodes[index] ? [{ cursor, node: nodes[index] }] : []));
  }

  return builder.objectRef<Connection>(`${node.name}Connection`).implement({
    description: 'One page of a list, and the size of the whole.',
    fields: (t) => ({
      nodes: t.field({
        type: [node],
        description: 'The rows of this page.',
        resolve: async (connection, _args, context, info) =>
          (await loadEdges(connection, context, info)).map((each) => each.node),
      }),
      edges: t.field({
        type: [edge],
        description: 'The rows of this page, each with its cursor.',
        resolve: (connection, _args, context, info) => loadEdges(connection, context, info, ['node']),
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

/** Defines a list's connection, edge and order types. */
export function defineConnection<Row, Filter extends object, Field extends string>(
  list: List<Filter, Field>,
  typed: ConnectionOptions<Row, Filter, Field>,
): void {
  const options = typed as unknown as AnyOptions;
  const { node, filter: given, sortFields, defaultOrder = 'Newest first' } = options;
  const filter =
    typeof given === 'function'
      ? builder.inputType(`${node.name}Filter`, {
          description: FILTER_RULES,
          fields: given as () => InputFieldMap,
        })
      : given;
  const fieldEnum = describedEnum(`${node.name}OrderField`, 'What to sort by.', sortFields);
  const order = builder.inputType(`${node.name}Order`, {
    description: 'One step of an order.',
    fields: (t) => ({
      field: t.field({ type: fieldEnum, required: true, description: 'What to sort by.' }),
      direction: t.field({
        type: DirectionEnum,
        required: true,
        defaultValue: 'ASC',
        description: 'Which way.',
      }),
    }),
  });
  const args = (): InputFieldMap => ({
    ...pagingArgs(list.largestPage),
    ...builder.args((t) => ({
      filter: t.field({ type: filter, description: 'Which rows to list.' }),
      orderBy: t.field({ type: [order], description: `${defaultOrder} by default. The id breaks ties.` }),
    })),
  });
  const { access = { permission: isOpenToConfined(list.table) ? 'readOwned' : 'read' } } = options;
  connections.set(list, { ...options, access, type: connectionType(options), args });
}

export function pagingArgs(largestPage: number = LIMITS.pageSize): InputFieldMap {
  return builder.args((t) => ({
    first: t.int({
      description: `Rows from the start: ${LIMITS.defaultPageSize} by default, at most ${formatCount(largestPage)}.`,
    }),
    after: t.string({ description: 'Rows after this cursor.' }),
    last: t.int({ description: 'Rows from the end, in place of `first`.' }),
    before: t.string({ description: 'Rows before this cursor.' }),
    offset: t.int({ description: 'Rows to skip, in place of a cursor.' }),
  }));
}

export function connectionOf(list: { table: string }): NonNullable<ReturnType<typeof connections.get>> {
  const connection = connections.get(list);
  if (!connection) throw new Error(`No connection is defined for the list of ${list.table}.`);
  return connection;
}
