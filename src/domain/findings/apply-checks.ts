import { dequal as isEqual } from 'dequal';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import type { Tx } from '../access/transaction.js';
import type { Counts } from '../imports/counts.js';
import type { Revision, StoredFinding } from './finding-log.js';
import { loadFindings, saveFindings } from './finding-writer.js';
import type { PackedEvidence } from './packed-evidence.js';
import { afterCheck, type Check } from './status-rules.js';
import { addEvidence, type NewPiece } from './store-evidence.js';

export interface FindingCheck extends Check {
  findingId: string;
  /** What matched, if anything did. */
  evidence?: PackedEvidence;
  retestId?: string;
}

export const MATCHED_AGAIN = 'It matched again after the fix.';

function reasonFor(before: StoredFinding, after: StoredFinding, { reason }: Check): string {
  if (reason === null) return MATCHED_AGAIN;
  if (after.resolution === 'GONE')
    return `Its port or name was not there in ${after.absentCount} checks since ${after.absentSince?.toISOString()}.`;
  return before.resolution === 'CLAIMED' ? `A retest confirmed the claim. ${reason}` : reason;
}

/** Moves findings as these checks say, in the order given. A finding that has been deleted is passed over. */
export async function applyChecks(
  tx: Tx,
  checks: readonly FindingCheck[],
  {
    origin,
    receiptId,
    loaded,
  }: { origin: EvidenceOrigin; receiptId?: string; loaded?: Map<string, StoredFinding> },
): Promise<Partial<Counts>> {
  if (checks.length === 0) return {};
  const findings =
    loaded ??
    (await loadFindings(
      tx,
      checks.map(({ findingId }) => findingId),
    ));
  const revisions: Revision[] = [];
  const pieces: NewPiece[] = [];
  for (const { findingId, evidence, retestId, ...check } of checks) {
    const before = findings.get(findingId);
    if (!before) continue;
    const after = afterCheck(before, check);
    if (!isEqual(before, after)) after.updatedAt = tx.now;
    findings.set(findingId, after);
    const reports =
      check.scanId && check.verdict === 'NOT_REPRODUCED' ? [{ at: check.at, isMatch: false }] : [];
    revisions.push({ before, after, reason: reasonFor(before, after, check), retestId, reports });
    if (evidence) pieces.push({ findingId, evidence, seenAt: check.at });
  }
  return saveFindings(tx, revisions, receiptId, { saveRelated: () => addEvidence(tx, pieces, origin) });
}
