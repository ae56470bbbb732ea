import { z } from 'zod';
import { invalidInput, notFound } from '../../primitives/errors.js';
import { plural } from '../../primitives/text.js';
import type { DateOrder } from '../generated/operations.js';
import { Receipt } from '../imports/receipt.js';
import { either, encoding, nonBlankText, oneOfKeys } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { optionalText, texts } from '../shapes.js';
import { found } from '../stored-documents.js';
import { LeakRecord, toLeakRecord } from './leak-record.js';
import { leakListRoute, leakStatus } from './list-route.js';
import { leakStatisticsRoutes } from './statistics-routes.js';

const DATE_ORDERS: Record<string, DateOrder> = { 'day-first': 'DAY_FIRST', 'month-first': 'MONTH_FIRST' };

const asList = (value: string | null | undefined): string[] | undefined =>
  typeof value === 'string' ? [value] : undefined;

export const leakRoutes: Route[] = [
  leakListRoute,
  ...leakStatisticsRoutes,
  defineRoute({
    method: 'POST',
    path: '/v1/import/leaks',
    operationId: 'importLeaks',
    summary: "Import the leaked logins of the team's domains, without their passwords",
    query: z.object({
      encoding,
      date_order: oneOfKeys(DATE_ORDERS).optional().describe('How to read a date like 02/03/2026.'),
    }),
    params: { content: undefined },
    upload: 'CSV with a header, or JSON Lines: plain, gzipped, or in a zip or tar.',
    response: Receipt,
    async handle(request) {
      const { leaksImport } = await request.execute('ImportLeaks', {
        content: request.stream(),
        encoding: request.query.encoding,
        dateOrder: request.query.date_order,
      });
      return found(leaksImport.receipt, 'receipt');
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/leaks/info',
    operationId: 'getLeak',
    summary: 'Get one leak',
    isStrict: false,
    body: z.object({ leakid: z.string() }),
    response: z.object({ success: z.boolean(), data: LeakRecord }),
    async handle({ body, execute }) {
      const { leak } = await execute('GetLeak', { id: body.leakid });
      return { success: true, data: toLeakRecord(found(leak, 'leak')) };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/leaks/status',
    operationId: 'setLeakStatus',
    summary: 'Mark leaks fixed or unfixed, by id or by selectors',
    body: z.object({
      leakid: z.string().nullish(),
      leakids: texts.nullish(),
      email: nonBlankText.nullish().describe('A whole login.'),
      domain: nonBlankText.nullish(),
      search: nonBlankText.nullish(),
      status: leakStatus,
    }),
    params: { filter: undefined },
    response: z.object({
      status: z.string(),
      message: z.string(),
      leak_id: optionalText.describe('Where one id was given.'),
      new_status: z.string(),
      count: z.int().describe('How many leaks were selected.'),
    }),
    async handle({ body, execute }) {
      const ids = either(asList(body.leakid), body.leakids) ?? [];
      // A program that found no ids means none, not all that the other selectors allow.
      if (body.leakids && ids.length === 0)
        throw invalidInput('leakids is empty, and so names no leak.', 'leakids');
      const filter = {
        ids: ids.length > 0 ? ids : undefined,
        usernames: asList(body.email),
        domains: asList(body.domain),
        search: body.search,
      };
      const data = await execute('SetLeakStatus', { filter, status: body.status });
      const count = data.leaksSetStatus.matchedCount ?? 0;
      if (filter.ids && count === 0) throw notFound('leak');
      const newStatus = body.status.toLowerCase();
      const missed = ids.length > count ? ` ${plural(ids.length - count, 'id')} matched none.` : '';
      return {
        status: 'success',
        message: `Marked ${plural(count, 'leak')} ${newStatus}.${missed}`,
        leak_id: ids.length === 1 ? ids[0] : undefined,
        new_status: newStatus,
        count,
      };
    },
  }),
];
