import { insertRows } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { later } from '../../primitives/time.js';
import type { Tx } from '../access/transaction.js';
import type { DatedSighting } from '../assets/asset-state.js';
import { addToStandingEnumeration } from '../assets/enumeration-members.js';
import { foldSightings, saveAssets } from '../assets/record-sightings.js';
import { findKnowledge } from '../filters/knowledge.js';
import { countOutcomes, type Counts, sumCounts } from '../imports/counts.js';
import { createdRows, type Folded, foldReports } from '../imports/fold.js';
import { MATCHED_AGAIN } from './apply-checks.js';
import type { Revision } from './finding-log.js';
import { FINDING_FIELDS, saveFindings } from './finding-writer.js';
import { identifyMatches } from './identify-matches.js';
import {
  type DatedMatch,
  type FindingRow,
  isRepeat,
  mergeMatch,
  newFinding,
  type PreparedMatch,
  withTime,
} from './merge-match.js';
import { loadPolicy } from './policy.js';
import { undoRetirements } from './retirement.js';
import { storeDefinitions } from './store-definitions.js';
import { EVIDENCE_TIMES, storeEvidence } from './store-evidence.js';
import { byStanding } from './twins.js';
import { requestBaselines } from './verification-jobs.js';

type FoldedFinding = Folded<FindingRow, DatedMatch>;

function withoutTimes(finding: FindingRow): unknown {
  return {
    ...finding,
    lastSeenAt: null,
    checkedAt: null,
    undatedMatches: null,
    evidenceTimes: [...finding.evidenceTimes.keys()].toSorted(),
  };
}

async function foldMatches(tx: Tx, matches: DatedMatch[], scanId: string): Promise<FoldedFinding[]> {
  const groups = groupBy(matches, ({ matchKey }) => matchKey);
  const stored = await tx.query<
    Omit<FindingRow, 'evidenceTimes'> & { evidenceTimes: [string, number][] | null }
  >(sql`
    SELECT ${FINDING_FIELDS}, ${EVIDENCE_TIMES} AS "evidenceTimes"
    FROM finding f WHERE f.team_id = ${TEAM} AND f.match_key = ANY(${[...groups.keys()]}::uuid[])`);
  // Of twins the last one indexed wins.
  const storedByKey = indexBy(
    stored
      .map((row) => ({ ...row, evidenceTimes: new Map(row.evidenceTimes) }))
      .toSorted((first, second) => byStanding(second, first)),
    ({ matchKey }) => matchKey,
  );
  return [...groups].map(([matchKey, reports]) =>
    foldReports(storedByKey.get(matchKey), reports, {
      apply: (finding, match) =>
        finding && isRepeat(finding, match)
          ? finding
          : mergeMatch(finding ?? newFinding(match, tx), match, scanId),
      substance: reports.every(({ isDated }) => isDated) ? (finding) => finding : withoutTimes,
    }),
  );
}

function toRevision({ stored: before, row, isNews, outcomes }: FoldedFinding, now: Date): Revision {
  if (!before) return { after: row, reason: 'It matched for the first time.' };
  const statusReason =
    before.resolution === 'SCANNED' && !row.fixedAt
      ? 'The scan that seemed to show a fix also matched.'
      : MATCHED_AGAIN;
  return {
    before,
    after: isNews ? { ...row, updatedAt: now } : row,
    reason: 'The scanner reported it so.',
    statusReason,
    reports: [...outcomes.keys()].filter(({ isDated }) => isDated),
  };
}

async function linkToScan(tx: Tx, folds: FoldedFinding[], scanId: string): Promise<void> {
  const links = folds.map(({ row, outcomes }) => ({
    scanId,
    findingId: row.id,
    seenAt: [...outcomes.keys()].map(({ at }) => at).reduce(later),
  }));
  await insertRows(tx, 'ScanMatch', links, {
    ending: sql`ON CONFLICT (team_id, scan_id, finding_id) DO UPDATE SET seen_at = excluded.seen_at WHERE excluded.seen_at > stored.seen_at`,
  });
}

function sightingOf({
  record: { tool, host, port, transport, asset },
  at,
  isDated,
}: DatedMatch): DatedSighting {
  return {
    tool,
    type: asset.type,
    host,
    port,
    at,
    isDated,
    facts: { scheme: asset.scheme },
    service: transport && { transport },
    reachedAt: asset.ip,
  };
}

/** Makes or updates the findings that these matches are of, with their evidence and their assets. */
export async function recordMatches(
  tx: Tx,
  prepared: PreparedMatch[],
  ref: { runId: string; receiptId?: string },
  origin: EvidenceOrigin,
): Promise<Partial<Counts>> {
  if (prepared.length === 0) return {};
  const matches = prepared.map((match) => withTime(match, tx.now));
  await storeDefinitions(tx, matches);
  await identifyMatches(tx, matches);
  // Sent together, so that the database answers the other three while the assets are merged.
  const [assets, folds, policy, knowledge] = await Promise.all([
    foldSightings(tx, matches.map(sightingOf)),
    foldMatches(tx, matches, ref.runId),
    loadPolicy(tx),
    findKnowledge(
      tx,
      matches.map(({ definitionId }) => definitionId),
    ),
  ]);
  const assetRows = assets.map(({ row }) => row);
  // An asset that had findings already is in an enumeration already.
  const maybeUnlisted = createdRows(folds).length > 0 ? assetRows : createdRows(assets);
  const moves = await saveFindings(
    tx,
    folds.map((fold) => toRevision(fold, tx.now)),
    ref.receiptId,
    {
      grounds: { policy, knowledge, assets: assetRows },
      saveRelated: () =>
        Promise.all([
          saveAssets(tx, assets),
          storeEvidence(tx, folds, origin),
          linkToScan(tx, folds, ref.runId),
          addToStandingEnumeration(
            tx,
            maybeUnlisted.map(({ id }) => id),
          ),
        ]),
    },
  );
  const returned = await undoRetirements(tx, assets, ref.receiptId);
  const sites = folds.filter(({ isNews, row }) => isNews && row.path !== null).map(({ row }) => row);
  if (origin === 'IMPORT' && policy.isAutoVerify) await requestBaselines(tx, sites);
  return sumCounts(countOutcomes(folds.flatMap(({ outcomes }) => [...outcomes.values()])), moves, returned, {
    newAssets: createdRows(assets).length,
  });
}
