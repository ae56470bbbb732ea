import SchemaBuilder from '@pothos/core';
import DataloaderPlugin from '@pothos/plugin-dataloader';
import DirectivesPlugin from '@pothos/plugin-directives';
import FederationPlugin from '@pothos/plugin-federation';
import PrismaPlugin from '@pothos/plugin-prisma';
import ScopeAuthPlugin from '@pothos/plugin-scope-auth';
import { DATAMODEL } from '../db/datamodel.js';
import type PrismaTypes from '../db/generated/pothos.js';
import type { PrismaClient } from '../db/generated/prisma/client.js';
import { type Permission, requirePermission } from '../domain/access/actor.js';
import type { RetestRow } from '../domain/retests/retest-list.js';
import type { JsonObject } from '../primitives/text.js';
import { AnswerLimitPlugin } from './answer-limit.js';
import type { Context } from './context.js';
import { refusalIn } from './permissions.js';
import { StorableArgumentsPlugin } from './storable-arguments.js';

interface Types {
  Context: Context;
  AuthScopes: { permission: Permission };
  PrismaTypes: PrismaTypes;
  /** A field can give these types by their names, so that no feature imports a later one. */
  Objects: {
    [
      Model in 'User' | 'Tunnel' | 'ImportReceipt' | 'Scan' | 'Enumeration' | 'Execution'
    ]: PrismaTypes[Model]['Shape'];
  } & { Retest: RetestRow | string };
  DefaultFieldNullability: false;
  Scalars: {
    ID: { Input: string; Output: string };
    DateTime: { Input: Date; Output: Date | string };
    JSONObject: { Input: JsonObject; Output: unknown };
    ImportContent: { Input: AsyncIterable<Uint8Array>; Output: never };
  };
}

export type SchemaTypes = PothosSchemaTypes.ExtendDefaultTypes<Types>;

export const builder = new SchemaBuilder<Types>({
  // The first listed wraps the others, so nothing is loaded before the permission is checked.
  plugins: [
    AnswerLimitPlugin,
    ScopeAuthPlugin,
    StorableArgumentsPlugin,
    DirectivesPlugin,
    PrismaPlugin,
    DataloaderPlugin,
    FederationPlugin,
  ],
  defaultFieldNullability: false,
  scopeAuth: {
    authorizeOnSubscribe: true,
    treatErrorsAsUnauthorized: true,
    authScopes: ({ actor }) => ({
      permission(permission) {
        requirePermission(actor, permission);
        return true;
      },
    }),
    unauthorizedError: (_parent, _context, _info, { failure }) => refusalIn(failure),
  },
  prisma: {
    // Pothos's own fallback loads go through the team's client too. They use only its models.
    client: ({ actor }) => actor.store.prisma as PrismaClient,
    dmmf: DATAMODEL,
    onUnusedQuery: 'error',
  },
});

builder.queryType({
  description: 'Everything is read as the team that `X-Team-Id` names, or else your default team.',
});
builder.mutationType({
  description:
    'A mutation reports bad input in `userErrors`. A missing permission or a fault is a top-level error.',
});

builder.subscriptionType({
  description: 'Over graphql-ws or server-sent events. A subscription ends when its key stops working.',
});

/** Gives the options of a field that may be null. */
export function optional(description: string): { nullable: true; description: string } {
  return { nullable: true, description };
}
