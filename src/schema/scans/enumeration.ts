import { ASSET_LIST, ASSETS_OF_ENUMERATION } from '../../domain/assets/asset-list.js';
import { RECEIPT_LIST, RECEIPTS_OF_ENUMERATION } from '../../domain/imports/receipts.js';
import { ENUMERATION } from '../../domain/imports/runs.js';
import { ENUMERATION_LIST } from '../../domain/scans/run-lists.js';
import { ENUMERATION_SUMMARY, type EnumerationSummary } from '../../domain/scans/run-summaries.js';
import { builder, optional } from '../builder.js';
import { loadLink } from '../links.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection, lookup, rootConnection } from '../lists/list-fields.js';
import { findModels } from '../loaders.js';
import { addRunFields, RUN_SORT_FIELDS, runFilterFields } from './run-fields.js';

const STANDING = 'The one that Glacis keeps for the assets that only findings name.';

const SummaryType = builder.objectRef<EnumerationSummary>('EnumerationSummary').implement({
  description: 'An enumeration in figures.',
  fields: (t) => ({
    assetCount: t.exposeInt('assetCount', { description: 'Assets in it.' }),
    newAssetCount: t.exposeInt('newAssetCount', {
      description: 'Assets that the team did not have before its imports.',
    }),
    domains: t.stringList({
      description: "Its assets' domains, in order.",
      resolve: ({ domains }) => domains ?? [],
    }),
  }),
});

const EnumerationType = builder.prismaObject('Enumeration', {
  description: 'One run of discovery tools. An asset can be in several.',
  fields: (t) => ({
    isStanding: t.exposeBoolean('isStanding', { description: STANDING }),
    summary: t.field({
      authScopes: { permission: 'read' },
      type: SummaryType,
      description: 'The enumeration in figures.',
      resolve: (run, _args, context) => loadLink(context, ENUMERATION_SUMMARY, run),
    }),
    schedule: t.relation('schedule', {
      ...optional('Null if it has none.'),
      authScopes: { permission: 'read' },
    }),
    assets: t.field(linkedConnection(ASSET_LIST, ASSETS_OF_ENUMERATION, 'The assets in it.')),
    receipts: t.field(
      linkedConnection(RECEIPT_LIST, RECEIPTS_OF_ENUMERATION, 'One for each of its uploads.'),
    ),
  }),
});
addRunFields(ENUMERATION, EnumerationType);

defineConnection(ENUMERATION_LIST, {
  node: EnumerationType,
  find: findModels('Enumeration'),
  filter: (t) => ({ ...runFilterFields(t), isStanding: t.boolean({ description: STANDING }) }),
  sortFields: RUN_SORT_FIELDS,
});

builder.queryFields((t) => ({
  enumerations: t.field(rootConnection(ENUMERATION_LIST, "The team's enumerations.")),
  enumeration: t.field(lookup(ENUMERATION_LIST)),
}));
