// Stored rows that a migration could not bring up to date in SQL. It lists them in `pending_upgrade`.
import type { Database } from '../db/database.js';
import { type Actor, systemActor } from '../domain/access/actor.js';
import { transactional } from '../domain/access/transaction.js';
import { addUnicodeNames } from '../domain/assets/unicode-names.js';
import { undoForeignSources } from '../domain/findings/foreign-sources.js';
import { rekeyStoredFindings } from '../domain/findings/rekey-findings.js';
import { log } from '../primitives/log.js';

/** Each is safe to repeat, so a server may stop halfway, and two may start at once. */
const STEPS: Record<string, (actor: Actor) => Promise<void>> = {
  'finding identities': rekeyStoredFindings,
  'foreign sources': undoForeignSources,
  'unicode names': transactional(addUnicodeNames),
};

export async function finishUpgrades(database: Database): Promise<void> {
  const { rows } = await database.pool.query<{ teamId: string; step: string }>(
    'SELECT team_id AS "teamId", step FROM pending_upgrade ORDER BY team_id, step',
  );
  for (const { teamId, step } of rows) {
    const store = database.storeOf(teamId);
    log.info({ teamId, step }, 'upgrading stored data');
    await STEPS[step]?.(systemActor(store));
    await store.write(({ prisma }) => prisma.pendingUpgrade.deleteMany({ where: { step } }));
  }
}
