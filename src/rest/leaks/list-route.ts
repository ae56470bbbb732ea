import { z } from 'zod';
import type { LeakOrderField, LeakStatus } from '../generated/operations.js';
import { PAGING } from '../lists/paging.js';
import { dateBound, list, oneOf, oneOfKeys, text, timeSpan, wholeNumber } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { LeakRecord, toLeakRecord } from './leak-record.js';

/** Later clients say `open` for `unfixed`. */
export const leakStatus = oneOfKeys<LeakStatus>({ fixed: 'FIXED', unfixed: 'UNFIXED', open: 'UNFIXED' });

const SORT_FIELDS: Record<string, LeakOrderField> = {
  url: 'URL',
  username: 'USERNAME',
  log_date: 'LOGGED',
  country: 'COUNTRY',
  device_ip: 'DEVICE_IP',
  host_username: 'HOST_USERNAME',
  hostname: 'HOSTNAME',
  os: 'OS',
  source: 'SOURCE',
  hardware_id: 'HARDWARE_ID',
  malware_path: 'MALWARE_PATH',
};

const TIME_RANGES = [
  'all_time',
  'current_month',
  'last_month',
  'last_3_months',
  'last_6_months',
  'last_12_months',
] as const;

/** The offset of the last page must fit GraphQL's Int. */
const MAX_PAGE = 2_000_000;

function startOf(range: (typeof TIME_RANGES)[number] | undefined): string | undefined {
  if (range === 'current_month') return `${new Date().toISOString().slice(0, 7)}-01T00:00:00.000Z`;
  return timeSpan('').parse(range)?.from;
}

export const leakListRoute: Route = defineRoute({
  method: 'GET',
  path: '/v1/leaks/domain',
  operationId: 'listLeaks',
  summary: "List the leaked logins of the team's domains",
  query: z.object({
    search: text('Text within any field but the password.'),
    domain: list('Domains that the login or the URL is at or under'),
    email: list('Whole logins'),
    status: leakStatus.optional(),
    start_date: dateBound('from', 'Logged on or after this day.'),
    end_date: dateBound('to', 'Logged on or before this day.'),
    time_range: oneOf(TIME_RANGES).optional().describe('Logged in this span, which ends now.'),
    sort_by: oneOfKeys(SORT_FIELDS).optional().describe('`log_date` by default.'),
    sort_order: oneOf(['ASC', 'DESC']).optional().describe('`desc` for `log_date`, else `asc`, by default.'),
    limit: PAGING.limit,
    page_number: wholeNumber(1, MAX_PAGE).default(1).describe('From 1.'),
  }),
  response: z.object({
    data: z.array(LeakRecord),
    total_leaks: z.int().describe('How many match, on all pages.'),
    filtered: z.boolean().describe('Whether any condition was given.'),
    search_query: z.string(),
    total_pages: z.int(),
    current_page: z.int(),
  }),
  async handle({ query, execute }) {
    const { search, limit, sort_by: field = 'LOGGED', start_date: start = '', end_date: to } = query;
    const rangeStart = startOf(query.time_range) ?? '';
    const from = (start > rangeStart ? start : rangeStart) || undefined;
    const filter = {
      search,
      domains: query.domain,
      usernames: query.email,
      statuses: query.status && [query.status],
      logged: from || to ? { from, to } : undefined,
    };
    const { leaks } = await execute('ListLeaks', {
      filter,
      orderBy: [{ field, direction: query.sort_order ?? (field === 'LOGGED' ? 'DESC' : 'ASC') }],
      first: limit,
      offset: (query.page_number - 1) * limit,
    });
    return {
      data: leaks.nodes.map(toLeakRecord),
      total_leaks: leaks.totalCount,
      filtered: Object.values(filter).some(Boolean),
      search_query: search ?? '',
      total_pages: Math.ceil(leaks.totalCount / limit),
      current_page: query.page_number,
    };
  },
});
