// How checks move a finding's status. When in doubt, it stays open.
import type { Columns } from '../../db/bulk-rows.js';
import { later } from '../../primitives/time.js';
import { isLive, type FindingStatus, type Verdict } from '../../primitives/vocabulary.js';

export interface Standing {
  status: FindingStatus;
  isRegression: boolean;
  lastSeenAt: Date;
  fixedAt: Date | null;
  fixedByScanId: string | null;
  statusBeforeFix: FindingStatus | null;
  missedAt: Date | null;
  checkVerdict: Verdict;
  checkReason: string | null;
  checkedAt: Date;
}

export const STANDING_COLUMNS: Columns<Standing> = {
  status: 'finding_status',
  isRegression: 'boolean',
  lastSeenAt: 'timestamptz',
  fixedAt: 'timestamptz',
  fixedByScanId: 'text',
  statusBeforeFix: 'finding_status',
  missedAt: 'timestamptz',
  checkVerdict: 'verdict',
  checkReason: 'text',
  checkedAt: 'timestamptz',
};

export interface Check {
  scanId: string;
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
export function contradictsOwnFix({ status, fixedByScanId, fixedAt }: Standing, check: Check): boolean {
  return (
    status === 'FIXED' &&
    fixedByScanId === check.scanId &&
    check.verdict !== 'NOT_REPRODUCED' &&
    check.at.getTime() < (fixedAt?.getTime() ?? 0) + ONE_ATTEMPT_MS
  );
}

/** Of two checks at one instant the match decides, whichever is recorded first. */
function tiesWithFix({ status, fixedByScanId, fixedAt }: Standing, { verdict, at }: Check): boolean {
  return (
    status === 'FIXED' &&
    fixedByScanId !== null &&
    verdict === 'STILL_PRESENT' &&
    at.getTime() === fixedAt?.getTime()
  );
}

function statusAfter(before: Standing, check: Check): Partial<Standing> {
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
      fixedByScanId: check.scanId,
      statusBeforeFix: before.status,
    };
  }
  return {};
}

export function afterCheck<Finding extends Standing>(before: Finding, check: Check): Finding {
  const isMatch = check.verdict === 'STILL_PRESENT';
  const isLatest = isMatch ? check.at >= before.checkedAt : check.at > before.checkedAt;
  const after: Finding = Object.assign({ ...before }, statusAfter(before, check));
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
}: Pick<Standing, 'missedAt' | 'lastSeenAt'>): Verdict {
  return missedAt && missedAt > lastSeenAt ? 'NOT_REPRODUCED' : 'STILL_PRESENT';
}
