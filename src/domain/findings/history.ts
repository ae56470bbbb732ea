import { type Columns, insertRows } from '../../db/bulk-rows.js';
import type { ChangeKind, FindingEvent } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { Optional } from '../../primitives/collections.js';
import type { FindingStatus } from '../../primitives/vocabulary.js';
import { compileFilter, type Conditions, type TimeRange, within } from '../lists/conditions.js';
import type { List, ParentLink } from '../lists/list.js';
import { announceFindings } from '../webhooks/announce.js';

export interface Change {
  findingId: string;
  kind: ChangeKind;
  event?: FindingEvent;
  oldValue: string | null;
  newValue: string | null;
  reason: string;
  /** The retest that made it. */
  retestId?: string;
}

const CHANGE_COLUMNS: Columns<Change> = {
  findingId: 'text',
  kind: 'change_kind',
  event: 'finding_event',
  oldValue: 'text',
  newValue: 'text',
  reason: 'text',
  retestId: 'text',
};

export function statusChange(
  before: { id: string; status: FindingStatus },
  after: { status: FindingStatus; fixedAt: Date | null },
  reason: string,
): Change {
  const [oldValue, newValue] = [before.status.toLowerCase(), after.status.toLowerCase()];
  const event = after.status === 'FIXED' ? 'FIXED' : after.fixedAt ? 'REGRESSED' : 'REOPENED';
  return { findingId: before.id, kind: 'STATUS', event, oldValue, newValue, reason };
}

/** Who asked, and the import that did it. */
export interface Cause {
  userId: string | null;
  receiptId?: string;
}

export async function recordChanges(
  tx: TeamSql,
  changes: readonly Change[],
  { userId, receiptId }: Cause,
): Promise<void> {
  for (const event of ['CREATED', 'FIXED', 'REGRESSED', 'REOPENED'] as const) {
    const ids = changes.filter((change) => change.event === event).map(({ findingId }) => findingId);
    await announceFindings(tx, `FINDING_${event}`, ids, receiptId);
  }
  await insertRows(tx, 'finding_change', CHANGE_COLUMNS, changes, {
    computed: {
      userId: sql`${userId}`,
      receiptId: sql`${receiptId}`,
      createdAt: sql`${new Date()}::timestamptz`,
    },
  });
}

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
