import type { ChangeKind } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { compileFilter, type Conditions, type TimeRange, within } from '../lists/conditions.js';
import type { List, ParentLink } from '../lists/list.js';

interface HistoryFields {
  kinds: ChangeKind[];
  created: TimeRange;
}

export type HistoryFilter = Optional<HistoryFields>;

const HISTORY_CONDITIONS: Conditions<HistoryFields> = {
  kinds: (kinds) => sql`c.kind = ANY(${kinds}::change_kind[])`,
  created: (range) => within(sql`c.created_at`, range),
};

export const HISTORY_LIST: List<HistoryFilter, 'CREATED'> = {
  table: 'finding_change',
  alias: 'c',
  conditions: (filter) => [
    ...compileFilter(HISTORY_CONDITIONS, filter),
    ...(filter.kinds?.length ? [] : [sql`c.kind <> 'CREATED'`]),
  ],
  // Ids are drawn in order, which the clocks of several servers are not.
  sortKeys: { CREATED: { expression: sql`c.id`, type: 'text' } },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

export const HISTORY_OF_FINDING: ParentLink = {
  parentTable: 'finding',
  condition: sql`c.finding_id = parent.id`,
};
