// How checks move a finding's status. When in doubt, it stays open.
import type { Finding } from '../../db/generated/prisma/client.js';
import { later } from '../../primitives/time.js';
import { isLive, type Verdict } from '../../primitives/vocabulary.js';

export type CheckState = Pick<
  Finding,
  | 'status'
  | 'isRegression'
  | 'lastSeenAt'
  | 'fixedAt'
  | 'fixedByScanId'
  | 'statusBeforeFix'
  | 'missedAt'
  | 'checkVerdict'
  | 'checkReason'
  | 'checkedAt'
>;

export interface Check {
  /** The imported scan that made it, which may go on in another upload. Each of Glacis's own checks stands alone. */
  scanId?: string;
  verdict: Verdict;
  reason: string | null;
  at: Date;
}

/**
 * Lines of one scan about one template and target that are this close in time are one attempt, even if
 * they arrive in separate uploads. Further apart, they are separate runs filed under the same scan.
 */
export const ONE_ATTEMPT_MS = 60 * 60 * 1000;

/** The attempt that seemed to show a fix turns out to have matched, or to have failed in part. */
export function contradictsOwnFix({ status, fixedByScanId, fixedAt }: CheckState, check: Check): boolean {
  return (
    status === 'FIXED' &&
    fixedByScanId === check.scanId &&
    check.verdict !== 'NOT_REPRODUCED' &&
    check.at.getTime() < (fixedAt?.getTime() ?? 0) + ONE_ATTEMPT_MS
  );
}

/** Of two checks at one instant the match decides, whichever is recorded first. */
function tiesWithFix({ status, statusBeforeFix, fixedAt }: CheckState, { verdict, at }: Check): boolean {
  return (
    status === 'FIXED' &&
    statusBeforeFix !== null &&
    verdict === 'STILL_PRESENT' &&
    at.getTime() === fixedAt?.getTime()
  );
}

function statusAfter(before: CheckState, check: Check): Partial<CheckState> {
  const noFix = { fixedByScanId: null, statusBeforeFix: null };
  if (contradictsOwnFix(before, check) || tiesWithFix(before, check))
    return { ...noFix, status: before.statusBeforeFix ?? 'OPEN', fixedAt: null, missedAt: null };
  const isNewerThanFix = !before.fixedAt || check.at > before.fixedAt;
  if (check.verdict === 'STILL_PRESENT' && before.status === 'FIXED' && isNewerThanFix) {
    return { ...noFix, status: 'OPEN', isRegression: true };
  }
  if (
    check.verdict === 'NOT_REPRODUCED' &&
    isLive(before.status) &&
    check.at > before.lastSeenAt &&
    isNewerThanFix
  ) {
    return {
      status: 'FIXED',
      fixedAt: check.at,
      fixedByScanId: check.scanId ?? null,
      statusBeforeFix: before.status,
    };
  }
  return {};
}

export function afterCheck<Row extends CheckState>(before: Row, check: Check): Row {
  const isMatch = check.verdict === 'STILL_PRESENT';
  const isLatest = isMatch ? check.at >= before.checkedAt : check.at > before.checkedAt;
  const after: Row = Object.assign({ ...before }, statusAfter(before, check));
  if (isMatch) after.lastSeenAt = later(before.lastSeenAt, check.at);
  if (check.verdict === 'NOT_REPRODUCED') after.missedAt = later(before.missedAt ?? check.at, check.at);
  if (isLatest || contradictsOwnFix(before, check)) {
    Object.assign(after, { checkVerdict: check.verdict, checkReason: check.reason, checkedAt: check.at });
  }
  return after;
}

/** What the latest check that showed anything showed. Of a match and a miss at one instant, the match decides. */
export function lastConclusiveVerdict({
  missedAt,
  lastSeenAt,
}: Pick<CheckState, 'missedAt' | 'lastSeenAt'>): Verdict {
  return missedAt && missedAt > lastSeenAt ? 'NOT_REPRODUCED' : 'STILL_PRESENT';
}
