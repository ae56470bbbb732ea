import { z } from 'zod';
import { invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { excerpt } from '../../primitives/text.js';
import { Facet, toFacets } from '../lists/facets.js';
import { orderOf, PAGING, sorting } from '../lists/paging.js';
import { list, text, wholeNumber } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { pickFields, texts } from '../shapes.js';
import { found } from '../stored-documents.js';
import { wireName, type WireNaming } from '../wire-names.js';
import { toVulnerabilityRecord, VulnerabilityRecord } from './vulnerability-record.js';

const SORT_FIELDS = {
  cve_id: 'ID',
  doc_id: 'ID',
  name: 'NAME',
  cve_created_at: 'PUBLISHED',
  cve_updated_at: 'MODIFIED',
  created_at: 'PUBLISHED',
  updated_at: 'MODIFIED',
  age_in_days: 'AGE',
  'kev.added_date': 'KEV_ADDED',
  severity: 'SEVERITY',
  cvss_score: 'CVSS_SCORE',
  epss_score: 'EPSS_SCORE',
  epss_percentile: 'EPSS_PERCENTILE',
  poc_count: 'EXPLOIT_COUNT',
  ntps: 'THREAT_SCORE',
  'bounty_platform.reports': 'BOUNTY_REPORTS',
  'h1.reports': 'BOUNTY_REPORTS',
  'exposure.max_hosts': 'EXPOSED_HOSTS',
} as const;

const SearchResult = z
  .object({
    count: z.int(),
    total: z.int(),
    results: z.array(VulnerabilityRecord),
    facets: z.record(z.string(), Facet),
  })
  .meta({ id: 'VulnerabilitySearchResult' });

const Filter = z
  .object({
    field: z.string(),
    data_type: z.string(),
    description: z.string(),
    can_sort: z.boolean(),
    facet_possible: z.boolean(),
    search_analyzer: z.string(),
    examples: texts,
    enum_values: texts,
  })
  .meta({ id: 'VulnerabilityFilter' });

function toTermFacet(item: string, defaultSize: number): { field: string; size: number } {
  const [, field, count] = /^([^:=]+)(?:[:=](\d{1,9}))?$/.exec(item) ?? [];
  if (!field)
    throw invalidInput(`term_facets is not valid: ${excerpt(item)} is not like severity:5.`, 'term_facets');
  return { field, size: count ? Number(count) : defaultSize };
}

function toRange(item: string): { field: string; name: string; from?: string; to?: string } {
  const [, field, name, from, to] = /^(?:numeric|date):([^:]+):([^:]+):([^:]*):([^:]*)$/i.exec(item) ?? [];
  if (field && name) return { field, name, from: from || undefined, to: to || undefined };
  throw invalidInput(
    `range_facets is not valid: ${excerpt(item)} is not like numeric:cvss_score:high:7:9 or date:cve_created_at:recent:2024-01-01:2025-01-01.`,
    'range_facets',
  );
}

function spellField(name: string, naming: WireNaming): string {
  return name.replace(/^[^.]+/, (key) => wireName(key, naming));
}

export const vulnerabilityRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v2/vulnerability/{id}',
    operationId: 'getVulnerability',
    summary: 'Get a vulnerability by its CVE id',
    query: z.object({ fields: list('The fields to return') }),
    response: z.object({ data: VulnerabilityRecord }),
    async handle({ id, query, execute, naming }) {
      const { vulnerability } = await execute('GetVulnerability', { id });
      return {
        data: pickFields(toVulnerabilityRecord(found(vulnerability, 'vulnerability'), naming), query.fields),
      };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v2/vulnerability/search',
    operationId: 'searchVulnerabilities',
    summary: 'Search vulnerabilities',
    query: z.object({
      q: text('In the query language, over the fields that /v2/vulnerability/filters lists.'),
      offset: PAGING.offset,
      limit: wholeNumber(1, LIMITS.vulnerabilityPageSize).default(10).describe('Rows to return.'),
      ...sorting(SORT_FIELDS),
      fields: list('The fields to return'),
      term_facets: list('Fields to count by value, each as `field` or `field:size`'),
      range_facets: list(
        'Ranges to count, each as `numeric:field:name:from:to` or `date:field:name:from:to`',
      ),
      facet_size: wholeNumber(1, LIMITS.pageSize)
        .default(10)
        .describe('Buckets in a term facet that gives no size.'),
    }),
    params: { query: 'q', terms: 'term_facets', ranges: 'range_facets' },
    response: SearchResult,
    async handle({ query, searchParams, execute, naming }) {
      const { vulnerabilities, vulnerabilityFacets } = await execute('SearchVulnerabilities', {
        filter: { query: query.q },
        orderBy: orderOf(searchParams, SORT_FIELDS),
        first: query.limit,
        offset: query.offset,
        terms: (query.term_facets ?? []).map((item) => toTermFacet(item, query.facet_size)),
        ranges: query.range_facets?.map(toRange),
      });
      return {
        count: vulnerabilities.nodes.length,
        total: vulnerabilities.totalCount,
        results: vulnerabilities.nodes.map((node) =>
          pickFields(toVulnerabilityRecord(node, naming), query.fields),
        ),
        facets: toFacets(vulnerabilityFacets),
      };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v2/vulnerability/filters',
    operationId: 'listVulnerabilityFilters',
    summary: 'List the fields that a vulnerability search may name',
    response: z.array(Filter),
    async handle({ execute, naming }) {
      const { vulnerabilitySearchFields } = await execute('ListVulnerabilityFilters', {});
      return vulnerabilitySearchFields.map(({ name, type, description, example, values, isFacet }) => ({
        field: spellField(name, naming),
        data_type: type === 'TEXT' ? 'string' : type.toLowerCase(),
        description,
        can_sort: name in SORT_FIELDS,
        facet_possible: isFacet,
        search_analyzer: type === 'TEXT' ? 'text' : 'keyword',
        examples: [`${spellField(name, naming)}:${example}`],
        enum_values: values,
      }));
    },
  }),
];
