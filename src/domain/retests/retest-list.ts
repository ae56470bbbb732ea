import type { Retest, RetestStatus } from '../../db/generated/prisma/client.js';
import { linkToValue } from '../../db/links.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import { compileFilter, type FilterOf, is, type TimeRange, within } from '../lists/conditions.js';
import { byTime, type List, type ParentLink } from '../lists/list.js';

export type RetestFilter = FilterOf<typeof CONDITIONS>;

const CONDITIONS = {
  ids: (ids: string[]) => sql`r.id = ANY(${ids}::text[])`,
  statuses: (statuses: RetestStatus[]) => sql`r.status = ANY(${statuses}::retest_status[])`,
  verdicts: (verdicts: Verdict[]) => sql`r.verdict = ANY(${verdicts}::verdict[])`,
  isDecisive: (isIt: boolean) => is(sql`r.is_decisive`, isIt),
  isAutomatic: (isIt: boolean) => is(sql`r.is_automatic`, isIt),
  created: (range: TimeRange) => within(sql`r.created_at`, range),
};

export const RETEST_LIST: List<RetestFilter, 'CREATED'> = {
  table: 'retest',
  alias: 'r',
  conditions: (filter) => compileFilter(CONDITIONS, filter),
  sortKeys: { CREATED: byTime(sql`r.created_at`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

export const RETESTS_OF_FINDING: ParentLink = { condition: sql`r.finding_id = parent.id` };

/** The exchange and the source are bulky, and the others may hold secrets. */
export const UNREAD_RETEST_COLUMNS = {
  request: true,
  response: true,
  curlCommand: true,
  source: true,
  proxyUrl: true,
  callbackWait: true,
} as const;

export type RetestRow = Omit<Retest, keyof typeof UNREAD_RETEST_COLUMNS>;

export function findRetests({ prisma }: TeamStore, ids: string[]): Promise<RetestRow[]> {
  return prisma.retest.findMany({ where: { id: { in: ids } }, omit: UNREAD_RETEST_COLUMNS });
}

export const STANDING_SCAN_ID = linkToValue<'id', string | null>(
  { name: 'standingScanId', by: { id: 'text' } },
  sql`(SELECT id FROM scan WHERE team_id = ${TEAM} AND is_standing LIMIT 1)`,
);
