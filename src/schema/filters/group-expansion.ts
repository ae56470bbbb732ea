// Every `filter` argument has the groups that it names expanded here, so that no list or change can forget to.
import SchemaBuilder, { BasePlugin, type PothosOutputFieldConfig, type SchemaTypes } from '@pothos/core';
import type { GraphQLFieldResolver } from 'graphql';
import { withGroups, loadSavedFilters, mayNameGroup } from '../../domain/filters/saved-filters.js';
import { isJsonObject } from '../../primitives/text.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';

declare global {
  namespace PothosSchemaTypes {
    interface Plugins<Types extends SchemaTypes> {
      groupExpansion: GroupExpansion<Types>;
    }
  }
}

type Resolver = GraphQLFieldResolver<unknown, object, object>;

export class GroupExpansion<Types extends SchemaTypes> extends BasePlugin<Types> {
  override wrapResolve(resolve: Resolver, field: PothosOutputFieldConfig<Types>): Resolver {
    if (!('filter' in field.args)) return resolve;
    return (source, args, context, info) => {
      const filter = 'filter' in args ? args.filter : undefined;
      if (!isJsonObject(filter) || !mayNameGroup(filter)) return resolve(source, args, context, info);
      const { actor } = context as Context;
    };
  }
}

SchemaBuilder.registerPlugin('groupExpansion', GroupExpansion);
builder.options.plugins?.push('groupExpansion');
