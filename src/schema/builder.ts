import SchemaBuilder from '@pothos/core';
import DirectivesPlugin from '@pothos/plugin-directives';
import FederationPlugin from '@pothos/plugin-federation';
import PrismaPlugin from '@pothos/plugin-prisma';
import { getDatamodel, type default as PrismaTypes } from '../db/generated/pothos.js';
import type { PrismaClient } from '../db/generated/prisma/client.js';
import type { JsonObject } from '../primitives/text.js';
import type { Context } from './context.js';

interface Types {
  Context: Context;
  PrismaTypes: PrismaTypes;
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
  plugins: [DirectivesPlugin, PrismaPlugin, FederationPlugin],
  defaultFieldNullability: false,
  prisma: {
    // Pothos's own fallback loads go through the team's client too. They use only its models.
    client: ({ actor }) => actor.store.prisma as PrismaClient,
    dmmf: getDatamodel(),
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
