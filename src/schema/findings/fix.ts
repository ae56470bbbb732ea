import { FIX_LIST, type Fix } from '../../domain/findings/fix-list.js';
import { builder } from '../builder.js';
import { FindingFilterInput } from '../filters/filters.js';
import { defineConnection } from '../lists/connections.js';
import { loadDefinition } from './definition.js';
import { SeverityEnum } from './enums.js';

export const FixType = builder.objectRef<Fix>('Fix').implement({
  description:
    'The live findings that have one cause, which is their template. The most urgent of them describes it.',
  fields: (t) => ({
    templateSlug: t.string({
      description: "The id in the template's YAML.",
      resolve: async ({ definitionId }, _args, context) => (await loadDefinition(context, definitionId)).slug,
    }),
    name: t.string({
      description: "The template's name.",
      resolve: async ({ definitionId }, _args, context) => (await loadDefinition(context, definitionId)).name,
    }),
    severity: t.expose('severity', { type: SeverityEnum, description: 'Of its most urgent finding.' }),
    findingCount: t.exposeInt('findingCount', {
      description: "Its live findings that the list's filter selects.",
    }),
  }),
});

defineConnection({
  name: 'Fix',
  node: FixType,
  list: FIX_LIST,
  filter: FindingFilterInput,
  defaultOrder: 'Most urgent first, then most findings',
  sortFields: {
    PRIORITY: 'Most urgent first: by priority, then EPSS, then severity.',
    FINDING_COUNT: 'How many findings.',
  },
}).addToQuery(
  'fixes',
  'What to fix first: the live findings that a filter selects, one row for each template.',
);
