import { selectList, updateRows } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { recordChanges, statusChange, type Cause } from './history.js';
import { afterCheck, STANDING_COLUMNS, type Check, type Standing } from './status-rules.js';
import { addEvidence } from './store-evidence.js';

const COLUMNS = { ...STANDING_COLUMNS, id: 'text', updatedAt: 'timestamptz' };

/** Moves a finding as a check that Glacis ran itself says. `evidence` is that of a match. */
export async function applyVerdict(
  tx: TeamSql,
  findingId: string,
  {
    evidence,
    origin,
    cause,
    ...check
  }: Check & { evidence?: EvidenceRecord; origin: EvidenceOrigin; cause: Cause },
): Promise<void> {
  const [before] = await tx.query<Standing & { id: string }>(sql`
    SELECT ${selectList('f', COLUMNS)} FROM finding f WHERE f.team_id = ${TEAM} AND f.id = ${findingId}`);
  if (!before) return;
  const after = { ...afterCheck(before, check), updatedAt: new Date() };
  await updateRows(tx, 'finding', COLUMNS, [after]);
  if (after.status !== before.status) {
    await recordChanges(
      tx,
      [statusChange(before, after, check.reason ?? 'It matched again after the fix.')],
      cause,
    );
  }
  if (evidence) await addEvidence(tx, { findingId, evidence, seenAt: check.at }, origin);
}
