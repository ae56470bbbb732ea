// A restored copy must not scan, call webhooks or fetch feeds beside the original, until an operator says so.
import type { TeamDb } from '../../db/team-store.js';
import { GlacisError } from '../../primitives/errors.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional } from '../access/transaction.js';

export async function isPaused({ prisma }: Pick<TeamDb, 'prisma'>): Promise<boolean> {
  return (await prisma.pause.count()) > 0;
}

/** For what a person waits on. It would otherwise sit in the queue without a word. */
export async function requireUnpaused(db: TeamDb): Promise<void> {
  if (await isPaused(db)) {
    throw new GlacisError(
      'CONFLICT',
      'This instance was restored from a backup, and its outgoing work is paused. An operator resumes it with `glacis resume`.',
    );
  }
}

/** Returns whether it was paused. */
export const resume = transactional(async (tx): Promise<boolean> => {
  const { count } = await tx.prisma.pause.deleteMany();
  if (count > 0) await recordAudit(tx, 'INSTANCE_RESUMED', {});
  return count > 0;
});
