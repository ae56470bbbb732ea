import type { TemplateScope } from '../../domain/filters/knowledge.js';
import { type Facet, templateFacets } from '../../domain/templates/facets.js';
import { TEMPLATE_LIST, type TemplateFilter } from '../../domain/templates/template-list.js';
import { findTemplates } from '../../domain/templates/template-rows.js';
import { builder } from '../builder.js';
import { describedEnum, SeverityEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES, TimeRangeInput } from '../lists/inputs.js';
import { lookup, rootConnection } from '../lists/list-fields.js';
import { TemplateType } from './template.js';

const ScopeEnum = describedEnum<TemplateScope>('TemplateScope', 'Whose templates.', {
  PUBLIC: 'The public library.',
  PRIVATE: "The team's own.",
  EFFECTIVE: "Both, with the team's own in place of a public one that has the same id.",
});

export const TemplateFilterInput = builder.inputRef<TemplateFilter>('TemplateFilter').implement({
  description: FILTER_RULES,
  fields: (t) => ({
    scope: t.field({ type: ScopeEnum, description: 'EFFECTIVE by default.' }),
    ids: t.idList({ description: 'Just these. An empty list matches nothing.' }),
    slugs: t.stringList({ description: 'Ids as in the YAML, in any letter case.' }),
    query: t.string({
      description: 'In the query language, like `wordpress severity:>=high NOT tags:intrusive`.',
    }),
    authors: t.stringList({ description: 'Authors.' }),
    tags: t.stringList({ description: 'Tags.' }),
    severities: t.field({ type: [SeverityEnum], description: 'Severities.' }),
    protocols: t.stringList({ description: 'Like `http` or `tcp`.' }),
    created: t.field({ type: TimeRangeInput, description: 'When it was first loaded.' }),
  }),
});

defineConnection(TEMPLATE_LIST, {
  node: TemplateType,
  find: findTemplates,
  filter: TemplateFilterInput,
  defaultOrder: 'Most relevant first, then newest',
  sortFields: {
    RELEVANCE: "How well it fits the words of the filter's `query`.",
    CREATED: 'When it was first loaded.',
    UPDATED: 'The latest change.',
    SLUG: 'The id in its YAML.',
    NAME: 'The name.',
    SEVERITY: 'From unknown up to critical.',
    PROTOCOL: 'The protocol.',
    DIRECTORY: 'The folder.',
    FILENAME: "The file's name.",
    AUTHOR: 'The first author.',
    VENDOR: 'The vendor.',
    PRODUCT: 'The product.',
    CVSS_SCORE: 'The CVSS score that it states.',
    EPSS_SCORE: 'The EPSS score that it states.',
  },
});

builder.queryFields((t) => ({
  templates: t.field(rootConnection(TEMPLATE_LIST, "The public library and the team's own templates.")),
  template: t.field(lookup(TEMPLATE_LIST)),
}));

const BucketType = builder.objectRef<Facet['buckets'][number]>('TemplateFacetBucket').implement({
  description: 'One value of a facet.',
  fields: (t) => ({
    value: t.exposeString('value', { description: 'The value.' }),
    count: t.exposeInt('count', { description: 'How many templates have it.' }),
  }),
});

const FacetType = builder.objectRef<Facet>('TemplateFacet').implement({
  description: 'The commonest values of one field among some templates. Every figure is exact.',
  fields: (t) => ({
    name: t.exposeString('name', {
      description: 'The field. `creation_stats` is the month of first loading.',
    }),
    buckets: t.expose('buckets', { type: [BucketType], description: 'Commonest first.' }),
    total: t.exposeInt('total', {
      description: 'All values counted. A template with three tags gives three.',
    }),
    other: t.exposeInt('other', { description: 'Those of them that are in no bucket.' }),
    missing: t.exposeInt('missing', { description: 'Templates that have no value.' }),
  }),
});

builder.queryField('templateFacets', (t) =>
  t.field({
    authScopes: { permission: 'readOwned' },
    type: [FacetType],
    description: 'Ten facets of the templates that a filter selects.',
    args: {
      filter: t.arg({ type: TemplateFilterInput, description: 'Which templates to count.' }),
      size: t.arg.int({ required: true, defaultValue: 5, description: 'Buckets in each facet.' }),
    },
    resolve: (_root, { filter, size }, { actor }) => templateFacets(actor, filter ?? {}, size),
  }),
);
