import { z } from 'zod';
import { invalidInput } from '../../primitives/errors.js';
import { AssetFilters, findAssetSet, toAssetFilter } from '../filters/asset-filters.js';
import { pageOf, PAGING, toPage } from '../lists/paging.js';
import { oneOf } from '../parameters.js';
import { defineRoute, type Draft, type RestRequest, type Route } from '../route.js';
import { optionalText, texts } from '../shapes.js';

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

const SortField = oneOf([...ASSET_ATTRIBUTES, 'COUNT']).optional();

const BucketsQuery = AssetFilters.extend({
  ...PAGING,
  group_by: oneOf(ASSET_ATTRIBUTES).describe('What to count by.'),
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
  const buckets = assetBuckets.nodes.map((bucket) => ({
    ...bucket,
    labels: query.group_by === 'LABELS' ? bucket.value : undefined,
    port: query.group_by === 'PORT' ? Number(bucket.value) : undefined,
  }));
  return toPage(buckets, assetBuckets.totalCount, query);
}

export const assetBucketRoutes: Route[] = [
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
];
