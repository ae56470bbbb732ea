import { publish } from '../../db/events.js';
import { invalidInput, notFound } from '../../primitives/errors.js';
import { distinct, requireText } from '../../primitives/text.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional, type Tx } from '../access/transaction.js';
import { emptyEnumeration, refuseStandingEnumeration } from '../assets/enumeration-members.js';
import { ENUMERATION, type RunKind, runsOf, SCAN } from '../imports/runs.js';

export const renameRun = transactional(
  async ({ prisma, now }, kind: RunKind, id: string, name: string): Promise<void> => {
    const { count } = await runsOf(prisma, kind).updateMany({
      where: { id },
      data: { name: requireText(name, 'name'), updatedAt: now },
    });
    if (count === 0) throw notFound(kind.table);
  },
);

/** All of them or none. Their receipts stay, since findings' histories point at those. */
async function deleteRuns(tx: Tx, kind: RunKind, ids: string[]): Promise<void> {
  const link = `${kind.table}Id` as const;
  await tx.prisma.importReceipt.updateMany({ where: { [link]: { in: ids } }, data: { [link]: null } });
  const { count } = await runsOf(tx.prisma, kind).deleteMany({ where: { id: { in: ids } } });
  if (count < ids.length) throw notFound(kind.table);
  await tx.prisma.runSummary.deleteMany({ where: { runId: { in: ids } } });
  await recordAudit(tx, kind === SCAN ? 'SCANS_DELETED' : 'ENUMERATIONS_DELETED', { ids });
  // An execution under way hears this, finds itself gone, and stops.
  await publish(tx, 'scan', ...ids);
}

/** Findings are only unlinked. Returns how many scans there were. */
export const deleteScans = transactional(async (tx, scanIds: readonly string[]): Promise<number> => {
  const ids = distinct(scanIds);
  if (ids.length === 0) throw invalidInput('Give at least one scan id.', 'ids');
  await deleteRuns(tx, SCAN, ids);
  return ids.length;
});

export const deleteEnumeration = transactional(async (tx, id: string): Promise<void> => {
  await refuseStandingEnumeration(tx, id);
  await emptyEnumeration(tx, id);
  await deleteRuns(tx, ENUMERATION, [id]);
});
