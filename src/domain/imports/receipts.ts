import type { ImportKind, ImportReceipt, RunStatus } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import { formatCount } from '../../primitives/limits.js';
import { plural } from '../../primitives/text.js';
import { type Actor, can } from '../access/actor.js';
import { compileFilter, type FilterOf, is } from '../lists/conditions.js';
import { byTime, type List, type ParentLink } from '../lists/list.js';

export interface Rejection {
  /** Where the upload held several. */
  file?: string;
  line: number;
  reason: string;
}

export type ReceiptFilter = FilterOf<typeof RECEIPT_CONDITIONS>;

const RECEIPT_CONDITIONS = {
  kinds: (kinds: ImportKind[]) => sql`r.kind = ANY(${kinds}::import_kind[])`,
  statuses: (statuses: RunStatus[]) => sql`r.status = ANY(${statuses}::run_status[])`,
  hasRejections: (hasAny: boolean) => is(sql`r.rejected_count > 0`, hasAny),
};

export const RECEIPT_LIST: List<ReceiptFilter, 'CREATED'> = {
  table: 'import_receipt',
  alias: 'r',
  conditions: (filter) => compileFilter(RECEIPT_CONDITIONS, filter),
  sortKeys: { CREATED: byTime(sql`r.created_at`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

/** The counts in a receipt of leaks tell of leaks. */
export function maySeeReceipt(actor: Actor, { kind }: Pick<ImportReceipt, 'kind'>): boolean {
  return kind !== 'LEAKS' || can(actor, 'readLeaks');
}

export function receiptsListedTo(actor: Actor): ParentLink | undefined {
  return maySeeReceipt(actor, { kind: 'LEAKS' }) ? undefined : { condition: sql`r.kind <> 'LEAKS'` };
}

export const RECEIPTS_OF_SCAN: ParentLink = { parentTable: 'scan', condition: sql`r.scan_id = parent.id` };

export const RECEIPTS_OF_ENUMERATION: ParentLink = {
  parentTable: 'enumeration',
  condition: sql`r.enumeration_id = parent.id`,
};

function spellCounts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([word, count]) => `${formatCount(count)} ${word}`)
    .join(', ');
}

export function describeReceipt(receipt: ImportReceipt): string {
  const { read, created, updated, unchanged, skipped, rejectedCount: rejected, reopened, fixed } = receipt;
  const outcomes = spellCounts({ created, updated, unchanged, skipped, rejected });
  const effects = spellCounts({ reopened, fixed });
  return [
    `Read ${plural(read, 'record')}${outcomes && `: ${outcomes}`}.`,
    effects && `Findings: ${effects}.`,
    receipt.missing > 0 && `Newly missing from its series: ${formatCount(receipt.missing)}.`,
    receipt.warning,
    receipt.failureReason,
  ]
    .filter(Boolean)
    .join(' ');
}
