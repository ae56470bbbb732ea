import type { GraphQLResolveInfo } from 'graphql';
import { recordLeakRead } from '../../domain/access/record-audit.js';
import { bareLogin, withoutPasswords } from '../../domain/leaks/leak-conditions.js';
import { newId } from '../../primitives/ids.js';
import { isJsonObject } from '../../primitives/text.js';
import type { Context } from '../context.js';
import { placeOf, type ListAccess } from '../lists/connections.js';

/**
 * Await it before giving out anything about leaks, so that a read which cannot be logged does not happen.
 * An operation gets one entry, which names each such field once, however many rows it is asked of.
 */
export function auditLeakRead(context: Context, args: object, info: GraphQLResolveInfo): Promise<void> {
  return context.once(`${placeOf(info)} audit`, () => {
    const filter = 'filter' in args && isJsonObject(args.filter) ? withoutPasswords(args.filter) : undefined;
    return recordLeakRead(context.actor, context.once('leak audit entry', newId), {
      field: `${info.parentType.name}.${info.fieldName}`,
      ...args,
      filter,
      email: 'email' in args ? bareLogin(String(args.email)) : undefined,
    });
  });
}

export const LEAK_ACCESS: ListAccess = { permission: 'readLeaks', beforeRead: auditLeakRead };
