import { insertRows, type Columns } from '../../db/bulk-rows.js';
import type { ChangeKind } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { Optional } from '../../primitives/collections.js';
import type { FindingStatus } from '../../primitives/vocabulary.js';
import { compileFilter, within, type Conditions, type TimeRange } from '../lists/conditions.js';
import type { List, ParentLink } from '../lists/list.js';
import { announceFindings } from '../webhooks/announce.js';

export interface Change {
  findingId: string;
  kind: ChangeKind;
  oldValue: string | null;
  newValue: string | null;
  reason: string;
  /** The retest that made it. */
  retestId?: string;
}

const CHANGE_COLUMNS: Columns<Change> = {
  findingId: 'text',
  kind: 'change_kind',
  oldValue: 'text',
  newValue: 'text',
  reason: 'text',
  retestId: 'text',
};

export function statusChange(
  before: { id: string; status: FindingStatus },
  after: { status: FindingStatus },
  reason: string,
): Change {
  const [oldValue, newValue] = [before.status.toLowerCase(), after.status.toLowerCase()];
  return { findingId: before.id, kind: 'STATUS', oldValue, newValue, reason };
}

/** Who asked, and the import that did it. */
export interface Cause {
  userId: string;
  receiptId?: string;
}

export async function recordChanges(
  tx: TeamSql,
  changes: readonly Change[],
  { userId, receiptId }: Cause,
): Promise<void> {
  const moved = (side: 'oldValue' | 'newValue'): string[] =>
    changes
      .filter((change) => change.kind === 'STATUS' && change[side] === 'fixed')
      .map(({ findingId }) => findingId);
  await announceFindings(tx, 'FINDING_FIXED', moved('newValue'), receiptId);
  await announceFindings(tx, 'FINDING_REGRESSED', moved('oldValue'), receiptId);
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
  conditions: (filter) => compileFilter(HISTORY_CONDITIONS, filter),
  // Ids are drawn in order, which the clocks of several servers are not.
  sortKeys: { CREATED: { expression: sql`c.id`, type: 'text' } },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

export const HISTORY_OF_FINDING: ParentLink = {
  parentTable: 'finding',
  condition: sql`c.finding_id = parent.id`,
};
