import { z } from 'zod';
import { Receipt } from '../imports/receipt.js';
import { encoding, text } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { found } from '../stored-documents.js';

export const feedRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/v1/import/feed',
    operationId: 'importFeed',
    summary: 'Import vulnerability feeds for all teams',
    query: z.object({ encoding, filename: text('It dates an EPSS file that has no date within it.') }),
    params: { content: undefined },
    upload:
      'NVD 2.0, CVE JSON 5, CISA KEV, EPSS, or vulnerability records as JSON Lines: plain, gzipped, or in a zip or tar.',
    response: Receipt,
    async handle(request) {
      const data = await request.execute('ImportFeed', {
        content: request.stream(),
        encoding: request.query.encoding,
        filename: request.query.filename,
      });
      return found(data.feedImport.receipt, 'receipt');
    },
  }),
];
