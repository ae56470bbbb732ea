import { insertRows, selectList, updateRows } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { MatchRecord } from '../../importers/findings/finding-record.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { later } from '../../primitives/time.js';
import type { DatedSighting } from '../assets/merge-sighting.js';
import { recordSightings } from '../assets/record-sightings.js';
import type { BatchContext } from '../imports/batch-context.js';
import { alteredRows, createdRows, foldReports, type Folded } from '../imports/fold.js';
import { tallyOf, type Tally } from '../imports/tally.js';
import { shelterAssets } from '../runs/standing-enumeration.js';
import { announceFindings } from '../webhooks/announce.js';
import { recordChanges, statusChange, type Change } from './history.js';
import {
  FINDING_COLUMNS,
  keyMatch,
  mergeMatch,
  newFinding,
  type FindingRow,
  type KeyedMatch,
} from './merge-match.js';
import { withdrawSiblingFixes } from './record-misses.js';
import { storeDefinitions } from './store-definitions.js';
import { EVIDENCE_TIMES, storeEvidence } from './store-evidence.js';

type FoldedFinding = Folded<FindingRow, KeyedMatch>;

function withoutTimes(finding: FindingRow): unknown {
  return {
    ...finding,
    lastSeenAt: null,
    checkedAt: null,
    evidenceTimes: Object.keys(finding.evidenceTimes).toSorted(),
  };
}

async function foldMatches(
  tx: TeamSql,
  matches: KeyedMatch[],
  context: BatchContext,
): Promise<FoldedFinding[]> {
  const groups = groupBy(matches, ({ fingerprint }) => fingerprint);
  const stored = await tx.query<FindingRow>(sql`
    SELECT ${selectList('f', FINDING_COLUMNS)}, ${EVIDENCE_TIMES} AS "evidenceTimes"
    FROM finding f WHERE f.team_id = ${TEAM} AND f.fingerprint = ANY(${[...groups.keys()]}::uuid[])`);
  const storedByFingerprint = indexBy(stored, ({ fingerprint }) => fingerprint);
  return [...groups].map(([fingerprint, reports]) =>
    foldReports(storedByFingerprint.get(fingerprint), reports, {
      apply: (finding, match) => mergeMatch(finding ?? newFinding(match, context.now), match, context),
      substance: reports.every(({ isDated }) => isDated) ? (finding) => finding : withoutTimes,
    }),
  );
}

function describeTicket(finding: FindingRow, tracker: string): string | null {
  const ticket =
    finding.tickets && Object.hasOwn(finding.tickets, tracker) ? finding.tickets[tracker] : undefined;
  return ticket ? [tracker, ticket.id, ticket.url].filter(Boolean).join(' ') : null;
}

function changesOf({ stored, row }: FoldedFinding): Change[] {
  if (!stored) return [];
  const reported = { findingId: row.id, reason: 'The scanner reported it so.' };
  const changes: Change[] = [
    statusChange(
      stored,
      row,
      row.fixedAt ? 'It matched again after the fix.' : 'The scan that seemed to show a fix also matched.',
    ),
    {
      ...reported,
      kind: 'SEVERITY',
      oldValue: stored.severity.toLowerCase(),
      newValue: row.severity.toLowerCase(),
    },
    ...Object.keys(row.tickets ?? {}).map((tracker): Change => ({
      ...reported,
      kind: 'TICKET',
      oldValue: describeTicket(stored, tracker),
      newValue: describeTicket(row, tracker),
    })),
  ];
  return changes.filter(({ oldValue, newValue }) => oldValue !== newValue);
}

function linkToScan(tx: TeamSql, folds: FoldedFinding[], scanId: string): Promise<void> {
  const links = folds.map(({ row, outcomes }) => ({
    findingId: row.id,
    seenAt: [...outcomes.keys()].map(({ at }) => at).reduce(later),
  }));
  return insertRows(tx, 'scan_match', { findingId: 'text', seenAt: 'timestamptz' }, links, {
    computed: { scanId: sql`${scanId}` },
    onConflict: sql`ON CONFLICT (team_id, scan_id, finding_id) DO UPDATE SET seen_at = excluded.seen_at
      WHERE excluded.seen_at > scan_match.seen_at`,
  });
}

function sightingOf({ record: { host, port, asset }, at, isDated }: KeyedMatch): DatedSighting {
  return {
    tool: 'nuclei',
    type: asset.type,
    host,
    port,
    at,
    isDated,
    facts: { scheme: asset.scheme },
    reachedAt: asset.ip,
  };
}

export async function recordMatches(
  tx: TeamSql,
  records: MatchRecord[],
  context: BatchContext,
  origin: EvidenceOrigin = 'IMPORT',
): Promise<Partial<Tally>> {
  if (records.length === 0) return {};
  const matches = records.map((record) => keyMatch(record, context.now));
  const folds = await foldMatches(tx, matches, context);

  await storeDefinitions(tx, matches, context.isFromUploadKey);
  await insertRows(tx, 'finding', FINDING_COLUMNS, createdRows(folds));
  await updateRows(tx, 'finding', FINDING_COLUMNS, alteredRows(folds, context.now));
  await storeEvidence(tx, folds, origin);
  await linkToScan(tx, folds, context.runId);
  await announceFindings(
    tx,
    'FINDING_CREATED',
    createdRows(folds).map(({ id }) => id),
    context.receiptId,
  );
  await recordChanges(tx, folds.flatMap(changesOf), context);
  const withdrawnCount = await withdrawSiblingFixes(tx, matches, context);

  const assets = await recordSightings(tx, matches.map(sightingOf), context.now);
  await shelterAssets(
    tx,
    assets.map(({ row }) => row.id),
  );

  return {
    ...tallyOf(folds.flatMap(({ outcomes }) => [...outcomes.values()])),
    reopened:
      withdrawnCount + folds.filter(({ stored, row }) => stored && stored.status !== row.status).length,
    newAssets: createdRows(assets).length,
  };
}
