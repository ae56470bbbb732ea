// The fields that give a list, or one of its rows.
import type { InputFieldMap, ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import type { Sql } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import type { Actor, Permission } from '../../domain/access/actor.js';
import type { List, ParentLink } from '../../domain/lists/list.js';
import {
  evaluate,
  evaluateForEach,
  type ListRequest,
  type Page,
  planList,
} from '../../domain/lists/pages.js';
import { LIMITS } from '../../primitives/limits.js';
import { builder, optional, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { batch, oncePerField, UNCACHED } from '../loaders.js';
import { selectionOf } from '../look-ahead.js';
import { type Connection, connectionOf, type ListAccess, prismaQuery } from './connections.js';

/** These are given to `t.field`. */
interface FieldOptions<Parent, Type, Result> {
  type: ObjectRef<SchemaTypes, Type>;
  description: string;
  authScopes: { permission: Permission };
  args: InputFieldMap;
  resolve: (
    parent: Parent,
    args: Record<string, unknown>,
    context: Context,
    info: GraphQLResolveInfo,
  ) => Promise<Result>;
}

/** Plans a field's list once, however many parents it has. */
function connectionField<Parent, Filter, Field extends string>(
  list: List<Filter, Field>,
  description: string,
  { permission, beforeRead }: ListAccess,
  linkOf: (parent: Parent, actor: Actor) => ParentLink | undefined,
  evaluator: (
    store: TeamStore,
    subquery: Sql,
    rowCount: number,
    link?: ParentLink,
  ) => (parent: Parent) => Promise<unknown>,
): FieldOptions<Parent, Connection, Connection> {
  const { type, args } = connectionOf(list);
  return {
    type,
    description,
    authScopes: { permission },
    args: args(),
    async resolve(parent, request, context, info) {
      const { query, sortValuesOf, countOf } = await oncePerField(context, info, async () => {
        const { store } = context.actor;
        const link = linkOf(parent, context.actor);
        const planned = await planList(store, list, request as ListRequest<Filter, Field>, link);
        await beforeRead?.(context, request, info);
        return {
          query: planned,
          sortValuesOf: evaluator(store, planned.sortValues, planned.size, link),
          countOf: evaluator(store, planned.count, 1, link),
        };
      });
      let page: Promise<Page> | undefined;
      return {
        filter: query.filter as object,
        page: () =>
          (page ??= sortValuesOf(parent).then((values) => query.toPage((values ?? []) as string[][]))),
        count: () => countOf(parent) as Promise<number | undefined>,
      };
    },
  };
}

/** Lists the team's rows on Query. With `part`, it lists only some of them, under its own rules. */
export function rootConnection<Filter, Field extends string>(
  list: List<Filter, Field>,
  description: string,
  part?: ListAccess & { link: ParentLink },
): FieldOptions<unknown, Connection, Connection> {
  const { access, listedTo } = connectionOf(list);
  return connectionField(
    list,
    description,
    part ?? access,
    (_root, actor) => part?.link ?? listedTo?.(actor),
    (store, subquery) => () => evaluate(store, subquery),
  );
}

/** Lists the rows of one parent. A link that is a function is asked of the field's first parent only. */
export function linkedConnection<Parent extends { id: string }, Filter, Field extends string>(
  list: List<Filter, Field>,
  link: ParentLink | ((parent: Parent) => ParentLink),
  description: string,
): FieldOptions<NoInfer<Parent>, Connection, Connection> {
  const { access } = connectionOf(list);
  return connectionField(
    list,
    description,
    access,
    typeof link === 'function' ? link : () => link,
    (store, subquery, rowCount, planned) => {
      // No one statement may give many more rows than the whole answer can hold.
      const parentCount = Math.min(UNCACHED.maxBatchSize, Math.ceil(LIMITS.rowsPerOperation / rowCount));
      const values = batch((ids) => evaluateForEach(store, subquery, planned?.parentTable, ids), parentCount);
      return ({ id }) => values.load(id);
    },
  );
}

/** Gives one of a list's rows by its id, on Query. */
export function lookup(list: {
  table: string;
}): FieldOptions<unknown, unknown, unknown> & { nullable: true } {
  const { node, find, access } = connectionOf(list);
  return {
    ...optional('One by its id. Null if the team has none with that id.'),
    type: node,
    authScopes: { permission: access.permission },
    args: builder.args((t) => ({ id: t.id({ required: true, description: 'Its id.' }) })),
    async resolve(_root, args, context, info) {
      await access.beforeRead?.(context, args, info);
      return (
        await find(context.actor.store, [String(args.id)], {
          actor: context.actor,
          query: prismaQuery(node, { context, info }),
          filter: {},
          ...selectionOf(info),
        })
      )[0];
    },
  };
}
