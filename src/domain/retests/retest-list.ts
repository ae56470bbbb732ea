import type { RetestStatus } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import { compileFilter, is, within, type Conditions, type TimeRange } from '../lists/conditions.js';
import { byTime, type List, type ParentLink } from '../lists/list.js';

interface RetestFields {
  ids: string[];
  statuses: RetestStatus[];
  verdicts: Verdict[];
  isDecisive: boolean;
  created: TimeRange;
}

export type RetestFilter = Optional<RetestFields>;

const CONDITIONS: Conditions<RetestFields> = {
  ids: (ids) => sql`r.id = ANY(${ids}::text[])`,
  statuses: (statuses) => sql`r.status = ANY(${statuses}::retest_status[])`,
  verdicts: (verdicts) => sql`r.verdict = ANY(${verdicts}::verdict[])`,
  isDecisive: (isIt) => is(sql`r.is_decisive`, isIt),
  created: (range) => within(sql`r.created_at`, range),
};

export const RETEST_LIST: List<RetestFilter, 'CREATED'> = {
  table: 'retest',
  alias: 'r',
  conditions: (filter) => compileFilter(CONDITIONS, filter),
  sortKeys: { CREATED: byTime(sql`r.created_at`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

export const RETESTS_OF_FINDING: ParentLink = { condition: sql`r.finding_id = parent.id` };
