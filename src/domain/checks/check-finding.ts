import type { CheckResult, RetestedFinding } from '../../engine/check-types.js';
import { runCheck } from '../../engine/run-check.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { GlacisError } from '../../primitives/errors.js';
import { excerpt, storableText } from '../../primitives/text.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import type { Egresses, Route } from '../network/egress.js';
import { toEvidence } from './engine-results.js';

export interface PlannedCheck {
  templateSlug: string;
  /** Absent if the template is nowhere to be found. */
  source?: Uint8Array | null;
  target: string;
  route?: Route;
  /** Left out where the check is not a finding's own. */
  finding?: RetestedFinding;
  allowIntrusive: boolean;
}

export function unsent(verdict: Verdict, reason: string): CheckResult {
  return { verdict, reason, hits: [], requestCount: 0 };
}

/** Runs a finding's check, for a retest or a scan alike. Whatever keeps it from running is a verdict with a reason. */
export async function checkFinding(
  { templateSlug, source, route, ...check }: PlannedCheck,
  egresses: Egresses,
  signal: AbortSignal,
): Promise<CheckResult> {
  if (!source) {
    const advice = 'Load it with `glacis import templates`, with --public for the public library.';
    return unsent(
      'UNSUPPORTED',
      `The scanner did not include the template ${excerpt(templateSlug)}, and none with that id is loaded. ${advice}`,
    );
  }
  try {
    return await runCheck({ ...check, source: Buffer.from(source).toString(), signal }, egresses(route));
  } catch (error) {
    if (!(error instanceof GlacisError)) throw error;
    return unsent('INCONCLUSIVE', error.message);
  }
}

/** A result in the terms by which a finding moves. It counts as of its start: whatever came while it ran is newer. */
export function toCheck(
  { verdict, reason, hits: [hit] }: CheckResult,
  startedAt: Date,
): { verdict: Verdict; reason: string | null; at: Date; evidence?: EvidenceRecord } {
  const evidence = verdict === 'STILL_PRESENT' && hit ? toEvidence(hit) : undefined;
  return { verdict, reason: reason === undefined ? null : storableText(reason), at: startedAt, evidence };
}
