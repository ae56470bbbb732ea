import { unescape } from 'node:querystring';
import { z } from 'zod';
import { invalidInput } from '../../primitives/errors.js';
import { normalizeCidr } from '../../primitives/hosts.js';
import type { AssetOrderField, ListAssetsVariables } from '../generated/operations.js';
import {
  either,
  flag,
  ifSet,
  list,
  numberList,
  orderOf,
  PAGING,
  phraseList,
  sorting,
  text,
  timeSpan,
} from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { pageOf, toPage } from '../shapes.js';
import { found } from '../stored-documents.js';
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
  vulnerabilities: 'LIVE_FINDING_COUNT',
};

const ContentsQuery = z.object({
  ...PAGING,
  ...sorting(SORT_FIELDS),
  search: text("Text within the asset's name."),
  time: timeSpan('Last seen within this span.'),
  labels: list('Labels'),
  host: list('Hosts, `host:port` pairs or URLs'),
  hosts: list('The same as `host`'),
  port: numberList('Ports', 65_535),
  ports: numberList('The same as `port`', 65_535),
  status_code: numberList('HTTP statuses'),
  title: phraseList('Whole page titles'),
  webserver: phraseList('Whole `Server` headers'),
  content_length: numberList('Response sizes', Number.MAX_SAFE_INTEGER),
  domain: list('Domains, with their subdomains'),
  favicon: list('Favicon hashes'),
  cname: list('Alias targets'),
  technologies: list('Technologies, with or without `:version`'),
  ip: list('Addresses or CIDR ranges').refine(
    (values) => values?.every(normalizeCidr) ?? true,
    'expected addresses or CIDR ranges',
  ),
  is_tech: flag('Only those with a detected technology.'),
  is_favicon: flag('Only those with a favicon.'),
  is_screenshot: flag('Only those with a screenshot.'),
  is_new: flag('Only those first seen in the last seven days.'),
  only_dns: flag('Only those whose host is a name.'),
  only_ip: flag('Only those whose host is an address.'),
  custom_filter: text('In the query language, percent-encoded twice.'),
});

/** Forgiving of clients that encode only once: a `+` is a space only in text that is all still encoded. */
function decodeAgain(encoded: string): string {
  return unescape(/^[\w.~%+*!'()/-]*$/.test(encoded) ? encoded.replaceAll('+', ' ') : encoded);
}

function listVariables(
  query: z.output<typeof ContentsQuery>,
  searchParams: URLSearchParams,
): ListAssetsVariables {
  if (query.only_dns && query.only_ip)
    throw invalidInput('only_dns and only_ip exclude each other.', 'only_ip');
  return {
    first: query.limit,
    offset: query.offset,
    orderBy: orderOf(searchParams, SORT_FIELDS),
    filter: {
      search: query.search,
      query: query.custom_filter && decodeAgain(query.custom_filter),
      lastSeen: query.time,
      labels: query.labels,
      hosts: either(query.host, query.hosts),
      ports: either(query.port, query.ports),
      statusCodes: query.status_code,
      titles: query.title,
      webservers: query.webserver,
      contentLengths: query.content_length,
      domains: query.domain,
      favicons: query.favicon,
      cnames: query.cname,
      technologies: query.technologies,
      ips: query.ip,
      hasTechnologies: ifSet(query.is_tech),
      hasFavicon: ifSet(query.is_favicon),
      hasScreenshot: ifSet(query.is_screenshot),
      isNew: ifSet(query.is_new),
      isAddress: query.only_dns ? false : ifSet(query.only_ip),
    },
  };
}

export const assetRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate/contents',
    operationId: 'listAssets',
    summary: "List the team's assets",
    query: ContentsQuery,
    params: { query: 'custom_filter' },
    response: pageOf(AssetRecord),
    async handle({ query, searchParams, execute }) {
      const { nodes, totalCount } = (await execute('ListAssets', listVariables(query, searchParams))).assets;
      return toPage(
        nodes.map((asset) => toAssetRecord(asset)),
        totalCount,
        query,
      );
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate/{enumerate_id}/contents',
    operationId: 'listEnumerationAssets',
    summary: 'List the assets of one enumeration',
    query: ContentsQuery,
    params: { query: 'custom_filter' },
    response: pageOf(AssetRecord),
    async handle({ id, query, searchParams, execute }) {
      const data = await execute('ListEnumerationAssets', { id, ...listVariables(query, searchParams) });
      const { assets, ...enumeration } = found(data.enumeration, 'enumeration');
      return toPage(
        assets.nodes.map((asset) => toAssetRecord(asset, enumeration)),
        assets.totalCount,
        query,
      );
    },
  }),
];
