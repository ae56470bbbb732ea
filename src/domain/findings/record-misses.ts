// Lines with `matcher-status: false`. They are noted as they come, and count only once the upload is whole:
// a later line may match, or show that part of the same check failed.
import { insertRows, takeIncoming } from '../../db/bulk-rows.js';
import { sql, type Sql, TEAM } from '../../db/sql.js';
import type { MissRecord } from '../../importers/findings/finding-record.js';
import { groupBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import { later } from '../../primitives/time.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import type { Tx } from '../access/transaction.js';
import { judgeMiss, sendsSeveralRequests } from '../checks/miss-verdict.js';
import { countOutcomes, type Counts, type Outcome, sumCounts } from '../imports/counts.js';
import { timeOf } from '../imports/fold.js';
import type { Conclusion, EndedImport, ImportRef } from '../imports/run-import.js';
import { applyChecks, type FindingCheck } from './apply-checks.js';
import type { StoredFinding } from './finding-log.js';
import { FINDING_FIELDS } from './finding-writer.js';
import { checkKeyOf } from './identity.js';
import type { PreparedMatch } from './merge-match.js';
import { contradictsOwnFix, ONE_ATTEMPT_MS } from './status-rules.js';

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

async function storeMisses(tx: Tx, misses: Miss[], { runId, receiptId }: ImportRef): Promise<void> {
  if (misses.length === 0) return;
  const earlier = await tx.prisma.scanMiss.findMany({
    where: { scanId: runId, findingId: { in: distinct(misses.map(({ findingId }) => findingId)) } },
  });
  const rows = [...groupBy([...earlier, ...misses], ({ findingId }) => findingId).values()].map((group) =>
    group.reduce(weightier),
  );
  await insertRows(
    tx,
    'ScanMiss',
    rows.map((miss) => ({ ...miss, scanId: runId, receiptId })),
    {
      ending: sql`ON CONFLICT (team_id, scan_id, finding_id) DO UPDATE SET ${takeIncoming(['receiptId', 'verdict', 'reason', 'checkedAt'])}`,
    },
  );
}

/** A line that concerns no finding is skipped. */
export async function recordMisses(tx: Tx, records: MissRecord[], ref: ImportRef): Promise<Partial<Counts>> {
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
    AND f.check_key = ANY(${lines.map(({ checkKey }) => checkKey)}::uuid[]) AND NOT ${scanMatchedSameCheck(ref.runId)}`);
  const candidatesByCheck = groupBy(candidates, ({ checkKey }) => checkKey);

  const misses: Miss[] = [];
  const outcomes = lines.map(({ record, checkKey }): Outcome => {
    const findings = (candidatesByCheck.get(checkKey) ?? []).filter(
      ({ matcherName }) => record.matcherName === undefined || record.matcherName === matcherName,
    );
    if (findings.length === 0) return 'skipped';
    const { at } = timeOf(record.seenAt, tx.now);
    const isOneOfSeveral =
      findings.some(({ isIndirect, path }) => isIndirect || path !== findings[0]?.path) ||
      [record.definition, ...findings].some(sendsSeveralRequests);
    const judgement = judgeMiss(record, isOneOfSeveral);
    for (const { id } of findings) misses.push({ findingId: id, ...judgement, checkedAt: at });
    return findings.some(({ checkedAt }) => at > checkedAt) ? 'updated' : 'unchanged';
  });
  await storeMisses(tx, misses, ref);
  return countOutcomes(outcomes);
}

/** Lets the misses of a finished upload take effect. */
export async function settleMisses(
  tx: Tx,
  { runId: scanId, receiptId, isIncomplete }: EndedImport,
): Promise<Conclusion> {
  if (isIncomplete) {
    // The line that could not be read may be the very match that a miss would be weighed against.
    const { count } = await tx.prisma.scanMiss.deleteMany({
      where: { scanId, receiptId, verdict: 'NOT_REPRODUCED' },
    });
    return count > 0
      ? { note: 'Its lines without a match closed no finding, because not all of the file could be read.' }
      : {};
  }
  let counts = sumCounts();
  for (let lastId: string | undefined = ''; lastId !== undefined;) {
    const checks: FindingCheck[] = await tx.query<FindingCheck>(sql`
      SELECT m.finding_id AS "findingId", m.scan_id AS "scanId", m.verdict, m.reason, m.checked_at AS at
      FROM scan_miss m JOIN finding f ON f.team_id = m.team_id AND f.id = m.finding_id
      WHERE m.team_id = ${TEAM} AND m.scan_id = ${scanId} AND m.receipt_id = ${receiptId} AND m.finding_id > ${lastId}
        AND NOT ${scanMatchedSameCheck(scanId)}
      ORDER BY m.finding_id LIMIT ${SETTLED_AT_ONCE}`);
    counts = sumCounts(counts, await applyChecks(tx, checks, 'IMPORT', receiptId));
    lastId = checks[SETTLED_AT_ONCE - 1]?.findingId;
  }
  return counts;
}

/** A match shows that an earlier upload of this scan closed the check's other findings too soon. */
export async function withdrawSiblingFixes(
  tx: Tx,
  matches: readonly PreparedMatch[],
  { runId: scanId, receiptId }: ImportRef,
): Promise<Partial<Counts>> {
  if (matches.length === 0) return {};
  const matchesByCheck = groupBy(matches, ({ checkKey }) => checkKey);
  const findings = await tx.query<StoredFinding>(sql`
    SELECT ${FINDING_FIELDS} FROM scan_miss m JOIN finding f ON f.team_id = m.team_id AND f.id = m.finding_id
    WHERE m.team_id = ${TEAM} AND m.scan_id = ${scanId} AND f.fixed_by_scan_id = ${scanId}
      AND f.check_key = ANY(${[...matchesByCheck.keys()]}::uuid[])`);
  const checks = findings.flatMap((finding) => {
    const check: FindingCheck = {
      findingId: finding.id,
      scanId,
      verdict: 'INCONCLUSIVE',
      reason: 'The scan that seemed to show a fix also matched this template on this target.',
      at: (matchesByCheck.get(finding.checkKey) ?? [])
        .map(({ record }) => timeOf(record.seenAt, tx.now).at)
        .reduce(later),
    };
    return contradictsOwnFix(finding, check) ? [check] : [];
  });
  return applyChecks(tx, checks, 'IMPORT', receiptId);
}
