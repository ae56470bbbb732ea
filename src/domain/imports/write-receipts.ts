import type { Database } from '../../db/database.js';
import type { ImportReceipt, Prisma } from '../../db/generated/prisma/client.js';
import { systemActor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional, type Tx } from '../access/transaction.js';
import { HEARTBEAT_MS } from './batches.js';
import { type Counts, sumCounts } from './counts.js';
import { linkTo, markBroken, runOf, type RunRef, setRunStatus } from './runs.js';

export function openReceipt(
  { prisma, teamId, actor, now }: Tx,
  {
    run,
    ...receipt
  }: Pick<ImportReceipt, 'id' | 'kind' | 'status'> & { run?: RunRef; createdAt?: Date; finishedAt?: Date },
): Promise<ImportReceipt> {
  return prisma.importReceipt.create({
    data: {
      teamId,
      userId: actor.userId,
      createdAt: now,
      updatedAt: now,
      ...receipt,
      ...(run && linkTo(run)),
    },
  });
}

export function addToReceipt(
  { prisma, teamId, now }: Tx,
  id: string,
  counts: Partial<Counts>,
  alsoSet: Prisma.ImportReceiptUpdateInput,
): Promise<ImportReceipt> {
  const increments = Object.entries(sumCounts(counts)).map(
    ([name, increment]) => [name, { increment }] as const,
  );
  return prisma.importReceipt.update({
    where: { teamId_id: { teamId, id } },
    data: { ...Object.fromEntries(increments), updatedAt: now, ...alsoSet },
  });
}

/** What it had committed stays. */
export const failImport = transactional(async (tx, id: string, failureReason: string): Promise<void> => {
  const [receipt] = await tx.prisma.importReceipt.updateManyAndReturn({
    where: { id, status: 'RUNNING' },
    data: { status: 'FAILED', failureReason, updatedAt: tx.now, finishedAt: tx.now },
  });
  if (receipt?.kind === 'LEAKS')
    await recordAudit(tx, 'LEAKS_IMPORTED', {
      receiptId: id,
      read: receipt.read,
      created: receipt.created,
      failureReason,
    });

  if (!receipt?.scanId && !receipt?.enumerationId) return;
  await markBroken(tx, runOf(receipt));
  await setRunStatus(tx, runOf(receipt), 'FAILED', failureReason);
});

const SILENT_FOR_MS = 20 * HEARTBEAT_MS;

/** Marks as failed the imports whose process has died. With `areAllDead`, without waiting for their silence. */
export async function failInterruptedImports(database: Database, areAllDead: boolean): Promise<void> {
  const dead = await database.prisma.importReceipt.findMany({
    where: {
      status: 'RUNNING',
      ...(!areAllDead && { updatedAt: { lt: new Date(Date.now() - SILENT_FOR_MS) } }),
    },
    select: { teamId: true, id: true, userId: true },
  });
  for (const { teamId, id, userId } of dead) {
    await failImport(
      systemActor(database.storeOf(teamId), userId),
      id,
      'The server stopped, or its database failed, before the import finished. Importing the file again is safe.',
    );
  }
}
