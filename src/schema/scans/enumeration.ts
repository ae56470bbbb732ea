import { type Enumeration, Prisma } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { ENUMERATION_LIST, type EnumerationFilter } from '../../domain/scans/run-lists.js';
import { ENUMERATION_SUMMARY, type EnumerationSummary } from '../../domain/scans/run-summaries.js';
import { builder } from '../builder.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES } from '../lists/inputs.js';
import { computeFor, sqlRowLoader } from '../rows.js';
import { addRunFields, RUN_SORT_FIELDS, runFilterFields } from './run-fields.js';

export const loadEnumerations = sqlRowLoader(
  'enumeration',
  rowFinder<Enumeration>('enumeration', Prisma.EnumerationScalarFieldEnum),
);

const STANDING = 'The one that Glacis keeps for the assets that only findings name.';

const SummaryType = builder.objectRef<Partial<EnumerationSummary>>('EnumerationSummary').implement({
  description: 'An enumeration in figures.',
  fields: (t) => ({
    assetCount: t.int({ description: 'Assets in it.', resolve: ({ assetCount }) => assetCount ?? 0 }),
    newAssetCount: t.int({
      description: 'Assets that the team did not have before its imports.',
      resolve: ({ newAssetCount }) => newAssetCount ?? 0,
    }),
    domains: t.stringList({
      description: "Its assets' domains, in order.",
      resolve: ({ domains }) => domains ?? [],
    }),
  }),
});

export const EnumerationType = builder.prismaObject('Enumeration', {
  description: 'One run of discovery tools. An asset can be in several.',
  fields: (t) => ({
    isStanding: t.exposeBoolean('isStanding', { description: STANDING }),
    summary: t.field({
      authScopes: { permission: 'read' },
      type: SummaryType,
      description: 'The enumeration in figures.',
      resolve: async ({ id }, _args, context) =>
        (await computeFor<EnumerationSummary>(
          context,
          'enumeration summary',
          { table: 'enumeration', id },
          ENUMERATION_SUMMARY,
        )) ?? {},
    }),
  }),
});
addRunFields(EnumerationType);

export const enumerationConnection = defineConnection({
  name: 'Enumeration',
  node: EnumerationType,
  load: loadEnumerations,
  list: ENUMERATION_LIST,
  filter: builder.inputRef<EnumerationFilter>('EnumerationFilter').implement({
    description: FILTER_RULES,
    fields: (t) => ({ ...runFilterFields(t), isStanding: t.boolean({ description: STANDING }) }),
  }),
  sortFields: RUN_SORT_FIELDS,
});

enumerationConnection.addToQuery('enumerations', "The team's enumerations.");
enumerationConnection.addLookup('enumeration');
