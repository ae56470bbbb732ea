import { z } from 'zod';
import type { ListScansVariables, ScanOrderField } from '../generated/operations.js';
import { orderOf, PAGING, sorting } from '../lists/paging.js';
import { listOf, text } from '../parameters.js';

const SORT_FIELDS: Record<string, ScanOrderField> = {
  created_at: 'CREATED',
  updated_at: 'UPDATED',
  name: 'NAME',
  status: 'STATUS',
};

export const RunsQuery = z.object({
  ...PAGING,
  ...sorting(SORT_FIELDS),
  search: text('Text within the name.'),
  status: listOf(['RUNNING', 'FINISHED', 'FAILED', 'STOPPED']),
});

export function runListVariables(
  query: z.output<typeof RunsQuery>,
  searchParams: URLSearchParams,
): ListScansVariables {
  return {
    first: query.limit,
    offset: query.offset,
    orderBy: orderOf(searchParams, SORT_FIELDS),
    filter: { search: query.search, statuses: query.status },
  };
}

export const NewName = z.object({ name: z.string() });
