import { z } from 'zod';
import { list, text } from '../parameters.js';
import { Receipt, toReceipt } from '../receipt.js';
import { defineRoute, type Route } from '../route.js';
import { picked } from '../shapes.js';
import { found, succeeded } from '../stored-documents.js';
import { searchRoutes } from './search-routes.js';
import { toVulnerabilityRecord, VulnerabilityRecord } from './vulnerability-record.js';

export const vulnerabilityRoutes: Route[] = [
  ...searchRoutes,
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
        data: picked(toVulnerabilityRecord(found(vulnerability, 'vulnerability'), naming), query.fields),
      };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/import/feed',
    operationId: 'importFeed',
    summary: 'Import vulnerability feeds for all teams',
    query: z.object({ filename: text('It dates an EPSS file that has no date within it.') }),
    params: { content: undefined },
    upload:
      'NVD 2.0, CVE JSON 5, CISA KEV, EPSS, or vulnerability records as JSON Lines: plain, gzipped, or in a zip or tar.',
    response: Receipt,
    async handle(request) {
      const data = await request.execute('ImportFeed', {
        content: request.stream(),
        filename: request.query.filename,
      });
      return toReceipt(found(succeeded(data.feedImport).receipt, 'receipt'));
    },
  }),
];
