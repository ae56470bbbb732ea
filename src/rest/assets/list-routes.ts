import { z } from 'zod';
import { AssetFilters, findAssetSet, toAssetFilter } from '../filters/asset-filters.js';
import type { AssetOrderField } from '../generated/operations.js';
import { orderOf, pageOf, PAGING, sorting, toPage } from '../lists/paging.js';
import { defineRoute, type Draft, type RestRequest, type Route } from '../route.js';
import { AssetRecord, toAssetRecord } from './asset-record.js';

const SORT_FIELDS: Record<string, AssetOrderField> = {
  created_at: 'FIRST_SEEN',
  updated_at: 'UPDATED',
  last_seen_at: 'LAST_SEEN',
  id: 'NUMBER',
  name: 'NAME',
  host: 'HOST',
  port: 'PORT',
  type: 'TYPE',
  domain: 'DOMAIN',
  domain_name: 'DOMAIN',
  ip: 'IP',
  cname: 'CNAME',
  status_code: 'STATUS_CODE',
  content_length: 'CONTENT_LENGTH',
  title: 'TITLE',
  webserver: 'WEBSERVER',
  favicon: 'FAVICON',
  technologies: 'TECHNOLOGIES',
  labels: 'LABELS',
  tls_not_after: 'CERTIFICATE_EXPIRY',
  vulnerabilities: 'LIVE_FINDING_COUNT',
};

const ContentsQuery = AssetFilters.extend({ ...PAGING, ...sorting(SORT_FIELDS) });

const AssetsPage = pageOf(AssetRecord);

async function listAssets(
  { query, searchParams, execute }: RestRequest & { query: z.output<typeof ContentsQuery> },
  enumeration?: { id: string; name: string },
): Promise<Draft<z.output<typeof AssetsPage>>> {
  const { assets } = await execute('ListAssets', {
    first: query.limit,
    offset: query.offset,
    orderBy: orderOf(searchParams, SORT_FIELDS),
    filter: toAssetFilter({ enumeration_id: enumeration?.id, ...query }),
  });
  const records = assets.nodes.map((asset) => toAssetRecord(asset, enumeration));
  return toPage(records, assets.totalCount, query);
}

export const assetListRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate/contents',
    operationId: 'listAssets',
    summary: "List the team's assets",
    query: ContentsQuery,
    params: { query: 'custom_filter' },
    response: AssetsPage,
    handle: (request) => listAssets(request),
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate/{enumerate_id}/contents',
    operationId: 'listEnumerationAssets',
    summary: 'List the assets of one enumeration or group',
    query: ContentsQuery.omit({ enumeration_id: true }),
    params: { query: 'custom_filter' },
    response: AssetsPage,
    handle: async (request) => listAssets(request, await findAssetSet(request.execute, request.id)),
  }),
];
