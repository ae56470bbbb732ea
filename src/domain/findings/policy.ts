import { dequal as isEqual } from 'dequal';
import { selectList } from '../../db/bulk-rows.js';
import type { Policy as PolicyRow } from '../../db/generated/prisma/client.js';
import { prepared, sql, TEAM, type TeamSql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { invalidInput } from '../../primitives/errors.js';
import { LIVE_STATUSES } from '../../primitives/vocabulary.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional } from '../access/transaction.js';
import { requestDeadlineReview } from '../assets/review-queue.js';
import { requestBaselines, requestVerification } from './verification-jobs.js';

export type Policy = Omit<PolicyRow, 'teamId'>;

const DEFAULT_DEADLINE_DAYS = [7, 14, 30, 90];

/** Verification sends traffic, so it waits for an admin. */
const DEFAULT_POLICY: Policy = {
  isAutoVerify: false,
  goneAfterHours: 24,
  closeAfterMissedScans: null,
  deadlineDays: DEFAULT_DEADLINE_DAYS,
};

const MAX_HOURS = 365 * 24;
const MAX_MISSED_SCANS = 1000;
const MAX_DEADLINE_DAYS = 3650;

/** In SQL, since every batch of an import asks. */
export async function loadPolicy(db: TeamSql): Promise<Policy> {
  const [policy] = await db.query<Policy>(
    prepared(sql`SELECT ${selectList('p', DEFAULT_POLICY)} FROM policy p WHERE p.team_id = ${TEAM}`),
  );
  return policy ?? DEFAULT_POLICY;
}

function requireWithin(value: number | null, min: number, max: number, param: keyof Policy): void {
  if (value !== null && (value < min || value > max))
    throw invalidInput(`${param} must be from ${min} to ${max}.`, param);
}

function requireDeadlineDays(days: number[]): void {
  if (days.length !== DEFAULT_DEADLINE_DAYS.length)
    throw invalidInput('deadlineDays must have four numbers, for the priorities 1 to 4.', 'deadlineDays');
  for (const each of days) requireWithin(each, 1, MAX_DEADLINE_DAYS, 'deadlineDays');
  if (days.some((each, index) => each < (days[index - 1] ?? 0)))
    throw invalidInput('deadlineDays must not give a more urgent priority more days.', 'deadlineDays');
}

/** What is left out stays as it is. */
export const setPolicy = transactional(async (tx, change: Optional<Policy>): Promise<Policy> => {
  const before = await loadPolicy(tx);
  const { closeAfterMissedScans = before.closeAfterMissedScans } = change;
  const policy = {
    isAutoVerify: change.isAutoVerify ?? before.isAutoVerify,
    goneAfterHours: change.goneAfterHours ?? before.goneAfterHours,
    closeAfterMissedScans,
    deadlineDays: change.deadlineDays ?? before.deadlineDays,
  };
  requireDeadlineDays(policy.deadlineDays);
  requireWithin(policy.goneAfterHours, 0, MAX_HOURS, 'goneAfterHours');
  requireWithin(policy.closeAfterMissedScans, 1, MAX_MISSED_SCANS, 'closeAfterMissedScans');
  const { prisma, teamId } = tx;
  await prisma.policy.upsert({ where: { teamId }, create: { teamId, ...policy }, update: policy });
  await recordAudit(tx, 'POLICY_SET', policy);
  if (!isEqual(policy.deadlineDays, before.deadlineDays)) await requestDeadlineReview(tx);
  if (policy.isAutoVerify && !before.isAutoVerify) {
    const sites = await prisma.finding.groupBy({
      by: ['host', 'port'],
      where: { status: { in: [...LIVE_STATUSES] }, path: { not: null } },
    });
    await requestBaselines(tx, sites);
    await requestVerification(tx);
  }
  return policy;
});
