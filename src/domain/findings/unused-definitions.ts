// A definition outlasts its last finding for a while: a request that has just read that finding still needs it.
import type { Database } from '../../db/database.js';
import type { Tx } from '../access/transaction.js';

const KEEP_UNUSED_MS = 10 * 60_000;

export async function markUnusedDefinitions({ prisma, now }: Tx): Promise<void> {
  await prisma.definition.updateMany({ where: { findings: { none: {} } }, data: { unusedSince: now } });
}

export async function deleteUnusedDefinitions(database: Database): Promise<void> {
  const where = { unusedSince: { lt: new Date(Date.now() - KEEP_UNUSED_MS) } };
  for (const { teamId } of await database.prisma.definition.groupBy({ by: ['teamId'], where })) {
    await database.storeOf(teamId).write(async ({ prisma }) => {
      await prisma.definition.deleteMany({ where: { ...where, findings: { none: {} } } });
      await prisma.definition.updateMany({ where, data: { unusedSince: null } });
    });
  }
}
