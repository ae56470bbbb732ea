// The database refuses a NUL even in a search term, so no resolver is given one.
import SchemaBuilder, { BasePlugin, type PothosOutputFieldConfig, type SchemaTypes } from '@pothos/core';
import type { GraphQLFieldResolver } from 'graphql';
import { storableValue } from '../primitives/text.js';

declare global {
  namespace PothosSchemaTypes {
    interface Plugins<Types extends SchemaTypes> {
      storableArguments: StorableArguments<Types>;
    }
  }
}

type Resolver = GraphQLFieldResolver<unknown, object, object>;

class StorableArguments<Types extends SchemaTypes> extends BasePlugin<Types> {
  override wrapResolve(resolve: Resolver, field: PothosOutputFieldConfig<Types>): Resolver {
    if (Object.keys(field.args).length === 0) return resolve;
    return (source, args, context, info) => resolve(source, storableValue(args) as object, context, info);
  }

  override wrapSubscribe(
    subscribe: Resolver | undefined,
    field: PothosOutputFieldConfig<Types>,
  ): Resolver | undefined {
    return subscribe && this.wrapResolve(subscribe, field);
  }
}

export const StorableArgumentsPlugin = 'storableArguments';

SchemaBuilder.registerPlugin(StorableArgumentsPlugin, StorableArguments);
