import { createContextCache } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import { recordLeakRead } from '../../domain/access/record-audit.js';
import { bareLogin, withoutPasswords } from '../../domain/leaks/leak-conditions.js';
import { newId } from '../../primitives/ids.js';
import { isJsonObject } from '../../primitives/text.js';
import type { Context } from '../context.js';
import type { ListAccess } from '../lists/connections.js';

const entryIdOf = createContextCache(() => newId());

/**
 * Await it before giving out anything about leaks, so that a read which cannot be logged does not happen.
 * An operation gets one entry, which names each such field.
 */
export function auditLeakRead(context: Context, args: object, info: GraphQLResolveInfo): Promise<void> {
  const filter = 'filter' in args && isJsonObject(args.filter) ? withoutPasswords(args.filter) : undefined;
  return recordLeakRead(context.actor, entryIdOf(context), {
    field: `${info.parentType.name}.${info.fieldName}`,
    ...args,
    filter,
    email: 'email' in args ? bareLogin(String(args.email)) : undefined,
  });
}

export const LEAK_ACCESS: ListAccess = { permission: 'readLeaks', beforeRead: auditLeakRead };
