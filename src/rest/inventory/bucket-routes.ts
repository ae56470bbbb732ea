import { z } from 'zod';
import { invalidInput } from '../../primitives/errors.js';
import { AssetFilters, findAssetSet, toAssetFilter } from '../assets/asset-filters.js';
import type { FindingAttribute } from '../generated/operations.js';
import { PAGING, word, wordFor } from '../parameters.js';
import { defineRoute, type Draft, type RestRequest, type Route } from '../route.js';
import { optionalText, pageOf, texts, toPage } from '../shapes.js';
import { ScanResultFilters, toFindingFilter } from './result-filters.js';

const ASSET_ATTRIBUTES = [
  'HOST',
  'PORT',
  'IP',
  'CNAME',
  'TECHNOLOGIES',
  'STATUS_CODE',
  'CONTENT_LENGTH',
  'TITLE',
  'WEBSERVER',
  'FAVICON',
  'DOMAIN',
  'LABELS',
] as const;

const SortField = word([...ASSET_ATTRIBUTES, 'COUNT']).optional();

const BucketsQuery = AssetFilters.extend({
  ...PAGING,
  group_by: word(ASSET_ATTRIBUTES).describe('What to count by.'),
  sort_asc: SortField.describe('Sort by this, rising. The default is by count, falling.'),
  sort_desc: SortField.describe('Sort by this, falling.'),
});

const AssetBuckets = pageOf(
  z
    .object({
      value: z.string(),
      count: z.int(),
      technologies: z.int().describe("How many different technologies the bucket's assets run."),
      labels: optionalText.describe('The value again, when grouping by labels.'),
      port: z.int().optional().describe('The value again, when grouping by port.'),
      categories: texts,
      description: optionalText,
      website: optionalText,
      cpe: optionalText,
      icon: optionalText,
      favicon_body: optionalText,
    })
    .meta({ id: 'AssetBucket' }),
);

async function bucketAssets(
  { execute }: RestRequest,
  query: z.output<typeof BucketsQuery>,
): Promise<Draft<z.output<typeof AssetBuckets>>> {
  if (query.sort_asc && query.sort_desc)
    throw invalidInput('Give sort_asc or sort_desc, not both.', 'sort_desc');
  const sortBy = query.sort_asc ?? query.sort_desc;
  const { assetBuckets } = await execute('BucketAssets', {
    groupBy: query.group_by,
    filter: toAssetFilter(query),
    sortBy: sortBy === 'COUNT' ? undefined : sortBy,
    isDescending: !query.sort_asc,
    first: query.limit,
    offset: query.offset,
  });
  const buckets = assetBuckets.nodes.map(({ technologyCount, faviconBody, ...bucket }) => ({
    ...bucket,
    technologies: technologyCount,
    favicon_body: faviconBody,
    labels: query.group_by === 'LABELS' ? bucket.value : undefined,
    port: query.group_by === 'PORT' ? Number(bucket.value) : undefined,
  }));
  return toPage(buckets, assetBuckets.totalCount, query);
}

const FINDING_ATTRIBUTES: Record<string, FindingAttribute> = {
  template: 'TEMPLATE',
  severity: 'SEVERITY',
  vuln_status: 'STATUS',
  host: 'HOST',
  port: 'PORT',
  target: 'TARGET',
  labels: 'LABELS',
  tags: 'TAGS',
  category: 'CATEGORY',
};

const counts = z.record(z.string(), z.int());

export const bucketRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate/filters',
    operationId: 'groupAssets',
    summary: "Count the team's assets by one attribute",
    query: BucketsQuery,
    params: { query: 'custom_filter' },
    response: AssetBuckets,
    handle: (request) => bucketAssets(request, request.query),
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate/{enumerate_id}/filters',
    operationId: 'groupEnumerationAssets',
    summary: 'Count the assets of an enumeration or group by one attribute',
    query: BucketsQuery.omit({ enumeration_id: true }),
    params: { query: 'custom_filter' },
    response: AssetBuckets,
    async handle(request) {
      const { id } = await findAssetSet(request.execute, request.id);
      return bucketAssets(request, { ...request.query, enumeration_id: id });
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/scans/results/filters',
    operationId: 'groupResults',
    summary: 'Count findings by one attribute',
    query: ScanResultFilters.extend({
      ...PAGING,
      type: wordFor(FINDING_ATTRIBUTES).describe('What to count by.'),
    }),
    response: pageOf(
      z.object({ value: z.string(), name: z.string(), severity: z.string(), count: z.int() }),
    ).extend({
      new_matched: z.int().describe('Findings first seen in the last seven days.'),
    }),
    async handle({ query, execute }) {
      const filter = toFindingFilter(query);
      const { findingBuckets, findings } = await execute('BucketFindings', {
        groupBy: query.type,
        filter,
        newFilter: { ...filter, isNew: true },
        first: query.limit,
        offset: query.offset,
      });
      const buckets = findingBuckets.nodes.map((bucket) => ({
        ...bucket,
        severity: bucket.severity.toLowerCase(),
      }));
      return { ...toPage(buckets, findingBuckets.totalCount, query), new_matched: findings.totalCount };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/scans/results/stats',
    operationId: 'getResultStats',
    summary: 'Sum up findings',
    query: ScanResultFilters,
    response: z.object({
      message: z.string(),
      stats: z.object({
        total_count: z.int(),
        matched: z.int(),
        not_matched: z.int().describe('Those that their latest check showed gone.'),
        cves: z.int().describe('Different CVEs.'),
        severity: counts,
        vuln_status: counts,
        total_scan: z.int(),
        total_target: z.int(),
        total_template: z.int(),
        total_regression: z.int(),
      }),
    }),
    async handle({ query, execute }) {
      const stats = (await execute('GetFindingStats', { filter: toFindingFilter(query) })).findingStats;
      return {
        message: 'OK',
        stats: {
          total_count: stats.findingCount,
          matched: stats.findingCount - stats.goneCount,
          not_matched: stats.goneCount,
          cves: stats.cveCount,
          severity: Object.fromEntries(
            stats.severities.map((each) => [each.severity.toLowerCase(), each.count]),
          ),
          vuln_status: Object.fromEntries(
            stats.statuses.map((each) => [each.status.toLowerCase(), each.count]),
          ),
          total_scan: stats.scanCount,
          total_target: stats.targetCount,
          total_template: stats.templateCount,
          total_regression: stats.regressionCount,
        },
      };
    },
  }),
];
