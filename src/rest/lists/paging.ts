// How every list is paged and sorted.
import { z } from 'zod';
import { codeOf, invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { excerpt, splitList } from '../../primitives/text.js';
import { memberNamed } from '../../primitives/vocabulary.js';
import { list, listNames, MAX_INT, type Parameter, wholeNumber } from '../parameters.js';

export function paging(
  defaultLimit: number = LIMITS.defaultPageSize,
): Record<keyof Paging, z.ZodDefault<z.ZodCoercedNumber>> {
  return {
    offset: wholeNumber(0, MAX_INT).default(0).describe('Rows to skip.'),
    limit: wholeNumber(1, LIMITS.pageSize).default(defaultLimit).describe('Rows to return.'),
  };
}

export const PAGING = paging();

export interface Paging {
  offset: number;
  limit: number;
}

export function sorting(fields: Record<string, string>): {
  sort_asc: Parameter<string[]>;
  sort_desc: Parameter<string[]>;
} {
  return {
    sort_asc: list(`Fields to sort by, rising (${listNames(Object.keys(fields))})`),
    sort_desc: list('Fields to sort by, falling'),
  };
}

/** Where both parameters are given, the one written first sorts first. */
export function orderOf<Field extends string>(
  searchParams: URLSearchParams,
  fields: Record<string, Field>,
): { field: Field; direction: 'ASC' | 'DESC' }[] {
  return [...searchParams]
    .filter(([param]) => param === 'sort_asc' || param === 'sort_desc')
    .flatMap(([param, names]) =>
      splitList(names).map((name) => {
        const field = fields[memberNamed(Object.keys(fields), name) ?? ''];
        if (!field)
          throw invalidInput(
            `${param} is not valid: ${excerpt(name)} is not one of ${listNames(Object.keys(fields))}.`,
            param,
          );
        return { field, direction: param === 'sort_asc' ? 'ASC' : 'DESC' };
      }),
    );
}

const PAGE_COUNTERS = {
  message: z.string(),
  current_page: z.int(),
  result_count: z.int(),
  total_results: z.int(),
  total_pages: z.int(),
};

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<typeof PAGE_COUNTERS & { data: z.ZodArray<Item> }> {
  return z.object({ ...PAGE_COUNTERS, data: z.array(item) });
}

const RESULT_COUNTERS = {
  message: z.string(),
  count: z.int().describe('Rows on this page.'),
  total: z.int(),
};

/** The routes of templates have this envelope in place of a page's. */
export function resultsOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<typeof RESULT_COUNTERS & { results: z.ZodArray<Item> }> {
  return z.object({ ...RESULT_COUNTERS, results: z.array(item) });
}

export function toPage<Item>(
  data: Item[],
  total: number,
  { offset, limit }: Paging,
): z.output<z.ZodObject<typeof PAGE_COUNTERS>> & { data: Item[] } {
  return {
    message: 'OK',
    current_page: Math.floor(offset / limit) + 1,
    result_count: data.length,
    total_results: total,
    total_pages: Math.ceil(total / limit),
    data,
  };
}

export type Pages<Row> = AsyncIterable<Row[]>;

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/**
 * The first page is fetched at once, so that a refusal still gets its own status. Where rows are so large that
 * a page is over a limit, it is asked for again with fewer.
 */
export async function pagesOf<Node, Row>(
  maxSize: number,
  fetchPage: (page: { first: number; after: string | null }) => Promise<Connection<Node>>,
  toRow: (node: Node) => Row,
): Promise<Pages<Row>> {
  let size = maxSize;
  async function fetchFitting(after: string | null, first: number): Promise<Connection<Node>> {
    try {
      return await fetchPage({ first: (size = first), after });
    } catch (error) {
      if (codeOf(error) !== 'TOO_LARGE' || first === 1) throw error;
      return fetchFitting(after, Math.ceil(first / 8));
    }
  }
  let page = await fetchFitting(null, size);
  return (async function* () {
    yield page.nodes.map(toRow);
    while (page.pageInfo.hasNextPage) {
      page = await fetchFitting(page.pageInfo.endCursor, Math.min(maxSize, size * 2));
      yield page.nodes.map(toRow);
    }
  })();
}
