import {
  defaultFieldResolver,
  isObjectType,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLSchema,
} from 'graphql';
import { requirePermission, type Permission } from '../domain/access/actor.js';
import { storableValue } from '../primitives/text.js';
import type { Context } from './context.js';

type Resolver = GraphQLFieldResolver<unknown, Context>;

/** Spread into a field's options. */
export function needs(permission: Permission): { extensions: { permission: Permission } } {
  return { extensions: { permission } };
}

function guardField(field: GraphQLField<unknown, Context>): void {
  const permission = field.extensions.permission as Permission | undefined;
  if (!permission && field.args.length === 0) return;
  const guarded =
    (resolve: Resolver): Resolver =>
    (source, args, context, info) => {
      if (permission) requirePermission(context.actor, permission);
      // The database refuses a NUL even in a search term.
      return resolve(source, storableValue(args), context, info);
    };
  field.resolve = guarded(field.resolve ?? defaultFieldResolver);
  field.subscribe &&= guarded(field.subscribe);
}

/** Enforces each field's `needs`, and refuses a schema with a root field that has none. */
export function guardSchema(schema: GraphQLSchema): GraphQLSchema {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || type.name.startsWith('__')) continue;
    for (const field of Object.values(type.getFields())) {
      if (roots.includes(type) && !field.extensions.permission) {
        throw new Error(`${type.name}.${field.name} does not say what permission it needs.`);
      }
      guardField(field);
    }
  }
  return schema;
}
