import { createContextCache } from '@pothos/core';
import {
  countMembers,
  createGroup,
  deleteGroup,
  GROUP_LIST,
  updateGroup,
} from '../../domain/assets/groups.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { AssetFilterInput } from '../filters/filters.js';
import { defineConnection } from '../lists/connections.js';
import { lookup, rootConnection } from '../lists/list-fields.js';
import { batch, findModels, loadModel } from '../loaders.js';
import { attempt, DeletePayload, payloadType } from '../payloads.js';

const countsIn = createContextCache(({ actor }: Context) => batch((ids) => countMembers(actor.store, ids)));

const GroupType = builder.prismaObject('AssetGroup', {
  description:
    "A saved filter, evaluated whenever it is used. Give its id as an asset filter's `enumerationId`.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    name: t.exposeString('name', { description: 'For people.' }),
    filter: t.expose('filter', { type: 'JSONObject', description: 'In the shape of `AssetFilter`.' }),
    assetCount: t.int({
      description: 'Assets that it selects now.',
      resolve: async ({ id }, _args, context) => (await countsIn(context).load(id))?.all ?? 0,
    }),
    newAssetCount: t.int({
      description: 'Those of them first seen in the last seven days.',
      resolve: async ({ id }, _args, context) => (await countsIn(context).load(id))?.new ?? 0,
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was saved.' }),
    updatedAt: t.expose('updatedAt', {
      type: 'DateTime',
      description: 'When its name or filter was last set.',
    }),
  }),
});

defineConnection(GROUP_LIST, {
  node: GroupType,
  find: findModels('AssetGroup'),
  filter: (t) => ({ search: t.string({ description: 'Text within the name.' }) }),
  sortFields: { CREATED: 'When it was saved.', NAME: 'The name.' },
});

builder.queryFields((t) => ({
  assetGroups: t.field(rootConnection(GROUP_LIST, "The team's groups of assets.")),
  assetGroup: t.field(lookup(GROUP_LIST)),
}));

const GroupPayload = payloadType<{ id: string }>('AssetGroupPayload', 'A group after a change.', (t) => ({
  group: t.field({
    nullable: true,
    type: GroupType,
    description: 'The group.',
    resolve: ({ id }, _args, context, info) => loadModel('AssetGroup', id, context, info),
  }),
}));

const ModeEnum = describedEnum('FilterUpdateMode', 'What to do with the filter given.', {
  APPEND: 'Merge it into the saved one: lists are united, and other fields are overwritten.',
  REPLACE: 'Save it in place of the old one.',
});

const GroupInput = builder.inputType('AssetGroupInput', {
  description: 'A new group.',
  fields: (t) => ({
    name: t.string({ required: true, description: 'For people.' }),
    filter: t.field({ type: AssetFilterInput, required: true, description: 'Which assets are in it.' }),
  }),
});

const GroupChangeInput = builder.inputType('AssetGroupChange', {
  description: 'What is left out stays as it is.',
  fields: (t) => ({
    name: t.string({ description: 'The new name.' }),
    filter: t.field({ type: AssetFilterInput, description: 'Which assets are in it.' }),
    mode: t.field({ type: ModeEnum, defaultValue: 'APPEND', description: 'What to do with the filter.' }),
  }),
});

const ID = { required: true, description: 'The group.' } as const;

builder.mutationFields((t) => ({
  assetGroupCreate: t.field({
    authScopes: { permission: 'triage' },
    type: GroupPayload,
    description: 'Saves a filter as a group. For members.',
    args: { input: t.arg({ type: GroupInput, required: true, description: 'The group.' }) },
    resolve: (_root, { input }, { actor }) => attempt(async () => ({ id: await createGroup(actor, input) })),
  }),
  assetGroupUpdate: t.field({
    authScopes: { permission: 'triage' },
    type: GroupPayload,
    description: "Changes a group's name or filter. For members.",
    args: {
      id: t.arg.id(ID),
      input: t.arg({ type: GroupChangeInput, required: true, description: 'The change.' }),
    },
    resolve: (_root, { id, input }, { actor }) =>
      attempt(() => updateGroup(actor, id, input).then(() => ({ id }))),
  }),
  assetGroupDelete: t.field({
    authScopes: { permission: 'triage' },
    type: DeletePayload,
    description: 'Deletes a group. Its assets stay, and a filter that names it selects nothing. For members.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, { actor }) =>
      attempt(() => deleteGroup(actor, id).then(() => ({ deletedCount: 1 }))),
  }),
}));
