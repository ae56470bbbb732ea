// Lines with `matcher-status: false`. They are noted as they come, and count only once the upload is whole:
// a later line may match, or show that part of the same check failed.
import { insertRows, selectList, updateRows } from '../../db/bulk-rows.js';
import { sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { MissRecord } from '../../importers/findings/finding-record.js';
import { groupBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import { later } from '../../primitives/time.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import { judgeMiss, sendsSeveralRequests } from '../checks/miss-verdict.js';
import { timeOf, type BatchContext } from '../imports/batch-context.js';
import { sumOf, tallyOf, type Outcome, type Tally } from '../imports/counts.js';
import { recordChanges, statusChange } from './history.js';
import { checkKeyOf } from './identity.js';
import {
  afterCheck,
  contradictsOwnFix,
  ONE_ATTEMPT_MS,
  STANDING_COLUMNS,
  type Check,
  type Standing,
} from './status-rules.js';

interface Miss {
  findingId: string;
  verdict: Verdict;
  reason: string;
  checkedAt: Date;
}

interface Candidate {
  id: string;
  checkKey: string;
  matcherName: string | null;
  checkedAt: Date;
  path: string | null;
  /** It was found by fuzzing or by a callback, neither of which one answer can rule out. */
  isIndirect: boolean;
  metadata: unknown;
  encodedSource: string | null;
}

type CheckedFinding = Standing & { id: string; updatedAt: Date };

const CHECKED_COLUMNS = { ...STANDING_COLUMNS, id: 'text', updatedAt: 'timestamptz' };
const SETTLED_AT_ONCE = 2000;

function scanMatchedSameCheck(scanId: string): Sql {
  return sql`EXISTS (
    SELECT 1 FROM finding sibling JOIN scan_match hit ON hit.team_id = sibling.team_id AND hit.finding_id = sibling.id
    WHERE sibling.team_id = ${TEAM} AND sibling.host = f.host AND sibling.check_key = f.check_key AND hit.scan_id = ${scanId})`;
}

/** Within one attempt a doubt outweighs any answer. Otherwise the later line stands. */
function weightier(first: Miss, second: Miss): Miss {
  const [older, newer] = second.checkedAt >= first.checkedAt ? [first, second] : [second, first];
  const isOneAttempt = newer.checkedAt.getTime() - older.checkedAt.getTime() < ONE_ATTEMPT_MS;
  return isOneAttempt && older.verdict === 'INCONCLUSIVE' ? { ...older, checkedAt: newer.checkedAt } : newer;
}

async function storeMisses(tx: TeamSql, misses: Miss[], { runId, receiptId }: BatchContext): Promise<void> {
  if (misses.length === 0) return;
  const columns = { findingId: 'text', verdict: 'verdict', reason: 'text', checkedAt: 'timestamptz' };
  const earlier = await tx.query<Miss>(sql`
    SELECT ${selectList('m', columns)} FROM scan_miss m WHERE m.team_id = ${TEAM} AND m.scan_id = ${runId}
    AND m.finding_id = ANY(${misses.map(({ findingId }) => findingId)}::text[])`);
  const rows = [...groupBy([...earlier, ...misses], ({ findingId }) => findingId).values()].map((group) =>
    group.reduce(weightier),
  );
  await insertRows(tx, 'scan_miss', columns, rows, {
    computed: { scanId: sql`${runId}`, receiptId: sql`${receiptId}` },
    onConflict: sql`ON CONFLICT (team_id, scan_id, finding_id) DO UPDATE SET receipt_id = excluded.receipt_id,
      verdict = excluded.verdict, reason = excluded.reason, checked_at = excluded.checked_at`,
  });
}

/** A line that concerns no finding is skipped. */
export async function recordMisses(
  tx: TeamSql,
  records: MissRecord[],
  context: BatchContext,
): Promise<Partial<Tally>> {
  if (records.length === 0) return {};
  const lines = records.map((record) => ({ record, checkKey: checkKeyOf(record) }));
  const candidates = await tx.query<Candidate>(sql`
    SELECT f.id, f.check_key AS "checkKey", f.matcher_name AS "matcherName", f.checked_at AS "checkedAt",
           f.path, d.metadata, d.encoded_source AS "encodedSource",
           f.fuzzing_parameter IS NOT NULL OR EXISTS (
             SELECT 1 FROM evidence e WHERE e.team_id = f.team_id AND e.finding_id = f.id
             AND (e.details->'interaction' IS NOT NULL OR e.details->>'is_fuzzing_result' = 'true')) AS "isIndirect"
    FROM finding f JOIN definition d ON d.team_id = f.team_id AND d.id = f.definition_id
    WHERE f.team_id = ${TEAM} AND f.host = ANY(${distinct(records.map(({ host }) => host))}::text[])
    AND f.check_key = ANY(${lines.map(({ checkKey }) => checkKey)}::uuid[]) AND NOT ${scanMatchedSameCheck(context.runId)}`);
  const candidatesByCheck = groupBy(candidates, ({ checkKey }) => checkKey);

  const misses: Miss[] = [];
  const outcomes = lines.map(({ record, checkKey }): Outcome => {
    const findings = (candidatesByCheck.get(checkKey) ?? []).filter(
      ({ matcherName }) => record.matcherName === undefined || record.matcherName === matcherName,
    );
    if (findings.length === 0) return 'skipped';
    const { at } = timeOf(record.seenAt, context.now);
    const isOneOfSeveral =
      findings.some(({ isIndirect, path }) => isIndirect || path !== findings[0]?.path) ||
      [record.definition, ...findings].some(sendsSeveralRequests);
    const judgement = judgeMiss(record, isOneOfSeveral);
    for (const { id } of findings) misses.push({ findingId: id, ...judgement, checkedAt: at });
    return findings.some(({ checkedAt }) => at > checkedAt) ? 'updated' : 'unchanged';
  });
  await storeMisses(tx, misses, context);
  return tallyOf(outcomes);
}

async function applyChecks(
  tx: TeamSql,
  checks: { finding: CheckedFinding; check: Check }[],
  context: BatchContext,
): Promise<Pick<Tally, 'fixed' | 'reopened'>> {
  const steps = checks
    .map(({ finding, check }) => ({
      before: finding,
      after: afterCheck(finding, check),
      reason: check.reason ?? '',
    }))
    .filter(({ before, after }) => after.status !== before.status || after.checkedAt !== before.checkedAt);
  await updateRows(
    tx,
    'finding',
    CHECKED_COLUMNS,
    steps.map(({ after }) => ({ ...after, updatedAt: context.now })),
  );
  const moves = steps.filter(({ before, after }) => after.status !== before.status);
  await recordChanges(
    tx,
    moves.map(({ before, after, reason }) => statusChange(before, after, reason)),
    context,
  );
  const fixed = moves.filter(({ after }) => after.status === 'FIXED').length;
  return { fixed, reopened: moves.length - fixed };
}

function missedFindings(scanId: string, condition: Sql): Sql {
  return sql`
    SELECT ${selectList('f', CHECKED_COLUMNS)}, f.check_key AS "checkKey", m.verdict, m.reason, m.checked_at AS at
    FROM scan_miss m JOIN finding f ON f.team_id = m.team_id AND f.id = m.finding_id
    WHERE m.team_id = ${TEAM} AND m.scan_id = ${scanId} AND ${condition}`;
}

type MissedFinding = CheckedFinding & Omit<Check, 'scanId'> & { checkKey: string };

/** Returns how many of this upload's misses would have proved a fix. */
export async function discardMisses(tx: TeamSql, { runId, receiptId }: BatchContext): Promise<number> {
  const discarded = await tx.query(sql`
    DELETE FROM scan_miss WHERE team_id = ${TEAM} AND scan_id = ${runId} AND receipt_id = ${receiptId}
    AND verdict = 'NOT_REPRODUCED' RETURNING 1`);
  return discarded.length;
}

/** Lets the misses of a finished upload take effect. */
export async function settleMisses(tx: TeamSql, context: BatchContext): Promise<Tally> {
  const { runId: scanId, receiptId } = context;
  let tally = sumOf();
  for (let lastId: string | undefined = ''; lastId !== undefined;) {
    const condition = sql`m.receipt_id = ${receiptId} AND m.finding_id > ${lastId} AND NOT ${scanMatchedSameCheck(scanId)}`;
    const findings: MissedFinding[] = await tx.query<MissedFinding>(
      sql`${missedFindings(scanId, condition)} ORDER BY m.finding_id LIMIT ${SETTLED_AT_ONCE}`,
    );
    const checks = findings.map(({ verdict, reason, at, ...finding }) => ({
      finding,
      check: { scanId, verdict, reason, at },
    }));
    tally = sumOf(tally, await applyChecks(tx, checks, context));
    lastId = findings[SETTLED_AT_ONCE - 1]?.id;
  }
  return tally;
}

/** A match shows that an earlier upload of this scan closed the check's other findings too soon. Returns how many. */
export async function withdrawSiblingFixes(
  tx: TeamSql,
  matches: readonly { checkKey: string; at: Date }[],
  context: BatchContext,
): Promise<number> {
  const { runId: scanId } = context;
  const matchesByCheck = groupBy(matches, ({ checkKey }) => checkKey);
  const findings = await tx.query<MissedFinding>(
    missedFindings(
      scanId,
      sql`f.fixed_by_scan_id = ${scanId} AND f.check_key = ANY(${[...matchesByCheck.keys()]}::uuid[])`,
    ),
  );
  const checks = findings.map((finding) => ({
    finding,
    check: {
      scanId,
      verdict: 'INCONCLUSIVE' as const,
      reason: 'The scan that seemed to show a fix also matched this template on this target.',
      at: (matchesByCheck.get(finding.checkKey) ?? []).map(({ at }) => at).reduce(later),
    },
  }));
  return (
    await applyChecks(
      tx,
      checks.filter(({ finding, check }) => contradictsOwnFix(finding, check)),
      context,
    )
  ).reopened;
}
