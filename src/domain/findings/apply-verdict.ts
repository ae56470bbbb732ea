import { selectList, updateRows } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { indexBy } from '../../primitives/collections.js';
import { recordChanges, statusChange, type Cause, type Change } from './history.js';
import { afterCheck, STANDING_COLUMNS, type Check, type Standing } from './status-rules.js';
import { addEvidence, type NewEvidence } from './store-evidence.js';

const COLUMNS = { ...STANDING_COLUMNS, id: 'text', updatedAt: 'timestamptz' };

export interface OwnCheck extends Check {
  findingId: string;
  /** That of a match. */
  evidence?: EvidenceRecord;
  retestId?: string;
}

/** Moves findings as checks that Glacis ran itself say, in the order given. */
export async function applyVerdicts(
  tx: TeamSql,
  checks: readonly OwnCheck[],
  origin: EvidenceOrigin,
  cause: Cause,
): Promise<void> {
  if (checks.length === 0) return;
  // A change is announced with the finding as stored, so a second check of one waits for the first to be written.
  const seen = new Set<string>();
  const repeatAt = checks.findIndex(({ findingId }) => seen.size === seen.add(findingId).size);
  if (repeatAt !== -1) {
    await applyVerdicts(tx, checks.slice(0, repeatAt), origin, cause);
    return applyVerdicts(tx, checks.slice(repeatAt), origin, cause);
  }
  const stored = await tx.query<Standing & { id: string; updatedAt: Date }>(sql`
    SELECT ${selectList('f', COLUMNS)} FROM finding f
    WHERE f.team_id = ${TEAM} AND f.id = ANY(${checks.map(({ findingId }) => findingId)}::text[])`);
  const findings = indexBy(stored, ({ id }) => id);
  const changes: Change[] = [];
  const pieces: NewEvidence[] = [];
  for (const { findingId, evidence, retestId, ...check } of checks) {
    const before = findings.get(findingId);
    if (!before) continue;
    const after = { ...afterCheck(before, check), updatedAt: new Date() };
    findings.set(findingId, after);
    if (after.status !== before.status) {
      changes.push({
        ...statusChange(before, after, check.reason ?? 'It matched again after the fix.'),
        retestId,
      });
    }
    if (evidence) pieces.push({ findingId, evidence, seenAt: check.at });
  }
  await updateRows(tx, 'finding', COLUMNS, [...findings.values()]);
  await recordChanges(tx, changes, cause);
  await addEvidence(tx, pieces, origin);
}
