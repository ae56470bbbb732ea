import type { ApiKey } from '../../db/generated/prisma/client.js';
import { createKey, manageableKeys, revokeKey } from '../../domain/access/keys.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { attempt, payloadType } from '../payloads.js';

const KeyAccessEnum = describedEnum('KeyAccess', "How much of its owner's role a key may use.", {
  FULL: 'All of it.',
  READ: 'Reading only.',
  UPLOAD: 'Importing only, as a scanner needs.',
});

const ApiKeyType = builder.prismaObject('ApiKey', {
  description: 'A key to the API. Only a hash of its secret is kept.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'For revoking it. This is not the secret.' }),
    name: t.exposeString('name', { description: 'What it is for.' }),
    access: t.expose('access', { type: KeyAccessEnum, description: 'What it may do.' }),
    user: t.relation('user', { description: 'Its owner.' }),
    pinnedTeam: t.relation('pinnedTeam', {
      nullable: true,
      description: "Null if it works in all of its owner's teams.",
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
    expiresAt: t.expose('expiresAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null if it never expires.',
    }),
    revokedAt: t.expose('revokedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null unless it was revoked.',
    }),
  }),
});

builder.queryField('apiKeys', (t) =>
  t.prismaField({
    authScopes: { permission: 'manageKeys' },
    type: [ApiKeyType],
    description:
      "Your keys. An admin also sees those pinned to the team, and an operator its members' unpinned ones.",
    resolve: (query, _root, _args, { actor }) =>
      actor.store.prisma.apiKey.findMany({ ...query, where: manageableKeys(actor), orderBy: { id: 'asc' } }),
  }),
);

const ApiKeyInput = builder.inputType('ApiKeyInput', {
  description: 'A new key. It cannot reach further, or last longer, than the key that makes it.',
  fields: (t) => ({
    name: t.string({ required: true, description: 'What it is for.' }),
    access: t.field({ type: KeyAccessEnum, description: 'FULL by default.' }),
    isPinned: t.boolean({ description: 'Confine it to the team of this request.' }),
    expiresAt: t.field({ type: 'DateTime', description: 'By default, when your own key does.' }),
    userEmail: t.string({
      description: 'Make it for another member. For admins; pinned unless you are an operator.',
    }),
  }),
});

const ApiKeyPayload = payloadType<{ key: ApiKey; secret?: string }>(
  'ApiKeyPayload',
  'A key after a change.',
  (t) => ({
    apiKey: t.expose('key', { type: ApiKeyType, nullable: true, description: 'The key.' }),
    secret: t.exposeString('secret', { nullable: true, description: 'Shown once, when the key is made.' }),
  }),
);

builder.mutationFields((t) => ({
  apiKeyCreate: t.field({
    authScopes: { permission: 'manageKeys' },
    type: ApiKeyPayload,
    description: 'Makes a key.',
    args: { input: t.arg({ type: ApiKeyInput, required: true, description: 'The key to make.' }) },
    resolve: (_root, { input }, { actor }) => attempt(() => createKey(actor, input)),
  }),
  apiKeyRevoke: t.field({
    authScopes: { permission: 'manageKeys' },
    type: ApiKeyPayload,
    description: 'Ends a key at once and for good.',
    args: { id: t.arg.id({ required: true, description: 'An id from `apiKeys`.' }) },
    resolve: (_root, { id }, { actor }) => attempt(async () => ({ key: await revokeKey(actor, id) })),
  }),
}));
