import { dequal as isEqual } from 'dequal';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import type { Tx } from '../access/transaction.js';
import type { Counts } from '../imports/counts.js';
import type { Revision } from './finding-log.js';
import { loadFindings, saveFindings } from './finding-writer.js';
import { afterCheck, type Check } from './status-rules.js';
import { addEvidence, type NewEvidence } from './store-evidence.js';

export interface FindingCheck extends Check {
  findingId: string;
  /** What matched, if anything did. */
  evidence?: EvidenceRecord;
  retestId?: string;
}

export const MATCHED_AGAIN = 'It matched again after the fix.';

/** Moves findings as these checks say, in the order given. A finding that has been deleted is passed over. */
export async function applyChecks(
  tx: Tx,
  checks: readonly FindingCheck[],
  origin: EvidenceOrigin,
  receiptId?: string,
): Promise<Partial<Counts>> {
  if (checks.length === 0) return {};
  const findings = await loadFindings(
    tx,
    checks.map(({ findingId }) => findingId),
  );
  const revisions: Revision[] = [];
  const pieces: NewEvidence[] = [];
  for (const { findingId, evidence, retestId, ...check } of checks) {
    const before = findings.get(findingId);
    if (!before) continue;
    const after = afterCheck(before, check);
    if (!isEqual(before, after)) after.updatedAt = tx.now;
    findings.set(findingId, after);
    revisions.push({ before, after, reason: check.reason ?? MATCHED_AGAIN, retestId });
    if (evidence) pieces.push({ findingId, evidence, seenAt: check.at });
  }
  const counts = await saveFindings(tx, revisions, receiptId);
  await addEvidence(tx, pieces, origin);
  return counts;
}
