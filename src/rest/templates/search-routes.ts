import { z } from 'zod';
import { notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { SEVERITIES } from '../../primitives/vocabulary.js';
import type { SearchTemplatesVariables, TemplateOrderField, TemplateScope } from '../generated/operations.js';
import { Facet, toFacets } from '../lists/facets.js';
import { orderOf, paging, resultsOf, sorting } from '../lists/paging.js';
import { dateBound, flag, list, listOf, oneOfKeys, text, wholeNumber } from '../parameters.js';
import { defineRoute, type Draft, type RestRequest, type Route } from '../route.js';
import { pickFields, texts } from '../shapes.js';
import { found } from '../stored-documents.js';
import { FIELDS, TemplateRecord, toTemplateRecord } from '../template-record.js';

const SORT_FIELDS: Record<string, TemplateOrderField> = {
  relevance: 'RELEVANCE',
  created_at: 'CREATED',
  updated_at: 'UPDATED',
  id: 'SLUG',
  template_id: 'SLUG',
  name: 'NAME',
  severity: 'SEVERITY',
  type: 'PROTOCOL',
  dir: 'DIRECTORY',
  filename: 'FILENAME',
  author: 'AUTHOR',
  vendor: 'VENDOR',
  product: 'PRODUCT',
  'classification.cvss-score': 'CVSS_SCORE',
  'classification.epss-score': 'EPSS_SCORE',
};

const SCOPES: Record<string, TemplateScope> = {
  public: 'PUBLIC',
  private: 'PRIVATE',
  public_private: 'EFFECTIVE',
};

const Results = resultsOf(
  TemplateRecord.extend({ highlight: z.record(z.string(), texts).optional().describe('HTML, by field.') }),
).extend({
  facets: z.record(z.string(), Facet.meta({ id: 'TemplateFacet' })),
});

const ResultsQuery = z.object({
  ...FIELDS,
  ...paging(50),
  ...sorting(SORT_FIELDS),
  facet_size: wholeNumber(0, LIMITS.pageSize).default(5).describe('Buckets in each facet.'),
});

async function search(
  { query, searchParams, execute, naming }: RestRequest & { query: z.output<typeof ResultsQuery> },
  filter: NonNullable<SearchTemplatesVariables['filter']>,
  withHighlights = false,
): Promise<Draft<z.output<typeof Results>>> {
  const { templates, templateFacets } = await execute('SearchTemplates', {
    filter,
    orderBy: orderOf(searchParams, SORT_FIELDS),
    first: query.limit,
    offset: query.offset,
    facetSize: query.facet_size,
    query: filter.query ?? '',
    withHighlights,
  });
  return {
    message: 'OK',
    results: templates.nodes.map((template) => ({
      ...pickFields(toTemplateRecord(template, naming), query.fields),
      highlight:
        template.highlights &&
        Object.fromEntries(template.highlights.map(({ field, fragments }) => [field, fragments])),
    })),
    count: templates.nodes.length,
    total: templates.totalCount,
    facets: toFacets(templateFacets),
  };
}

const Contributor = z.object({
  contributor: z.string(),
  score: z.int(),
  total_templates: z.int(),
  category_breakdown: z.record(z.string(), z.int()),
});

export const templateSearchRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v2/template/search',
    operationId: 'searchTemplates',
    summary: 'Search templates',
    query: ResultsQuery.extend({
      scope: oneOfKeys(SCOPES).optional().describe('`public_private` by default.'),
      q: text('In the query language.'),
      highlight: flag("Add to each result where the query's words are."),
    }),
    params: { query: 'q' },
    response: Results,
    handle: (request) =>
      search(request, { scope: request.query.scope, query: request.query.q }, request.query.highlight),
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/template/leaderboard/{name}',
    operationId: 'listAuthorTemplates',
    summary: "List one author's public templates",
    query: ResultsQuery,
    response: Results,
    async handle(request) {
      const results = await search(request, { scope: 'PUBLIC', authors: [request.id] });
      if (results.total === 0) throw notFound('author of public templates');
      return results;
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/template/leaderboard',
    operationId: 'rankAuthors',
    summary: "Rank the public library's authors",
    query: z.object({
      ...paging(),
      category: listOf(['KEV', 'CVE', 'DAST', 'CLOUD', 'OTHER']),
      severity: listOf(SEVERITIES),
      type: list('Protocols'),
      created_at_gte: dateBound('from', 'First loaded at or after this.'),
      created_at_lte: dateBound('to', 'First loaded at or before this.'),
    }),
    response: resultsOf(Contributor),
    async handle({ query, execute }) {
      const templates = {
        severities: query.severity,
        protocols: query.type,
        created: { from: query.created_at_gte, to: query.created_at_lte },
      };
      const variables = {
        filter: { templates, kinds: query.category },
        first: query.limit,
        offset: query.offset,
      };
      const { nodes, totalCount } = (await execute('ListTemplateAuthors', variables)).templateAuthors;
      const results = nodes.map(({ name, score, templateCount, contributions }) => ({
        contributor: name,
        score,
        total_templates: templateCount,
        category_breakdown: Object.fromEntries(
          contributions.map(({ kind, count }) => [kind.toLowerCase(), count]),
        ),
      }));
      return { message: 'OK', count: results.length, total: totalCount, results };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/template/public/{template_id}',
    operationId: 'getPublicTemplate',
    summary: 'Get a public template',
    query: z.object(FIELDS),
    response: z.object({ message: z.string(), data: TemplateRecord }),
    async handle({ id, query, execute, naming }) {
      const { nodes } = (await execute('ListTemplates', { filter: { scope: 'PUBLIC', slugs: [id] } }))
        .templates;
      return {
        message: 'OK',
        data: pickFields(toTemplateRecord(found(nodes[0], 'public template'), naming), query.fields),
      };
    },
  }),
];
