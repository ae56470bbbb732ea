import { insertRows, selectList } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { later } from '../../primitives/time.js';
import { shelterAssets } from '../assets/enumeration-members.js';
import type { DatedSighting } from '../assets/merge-sighting.js';
import { recordSightings } from '../assets/record-sightings.js';
import type { BatchContext } from '../imports/batch-context.js';
import { type Tally, tallyOf } from '../imports/counts.js';
import { createdRows, type Folded, foldReports, updateAltered } from '../imports/fold.js';
import { type Change, recordChanges, statusChange } from './history.js';
import {
  dateMatch,
  FINDING_COLUMNS,
  type FindingRow,
  type KeyedMatch,
  mergeMatch,
  newFinding,
  type PreparedMatch,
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
    evidenceTimes: [...finding.evidenceTimes.keys()].toSorted(),
  };
}

async function foldMatches(
  tx: TeamSql,
  matches: KeyedMatch[],
  context: BatchContext,
): Promise<FoldedFinding[]> {
  const groups = groupBy(matches, ({ fingerprint }) => fingerprint);
  const stored = await tx.query<
    Omit<FindingRow, 'evidenceTimes'> & { evidenceTimes: [string, number][] | null }
  >(sql`
    SELECT ${selectList('f', FINDING_COLUMNS)}, ${EVIDENCE_TIMES} AS "evidenceTimes"
    FROM finding f WHERE f.team_id = ${TEAM} AND f.fingerprint = ANY(${[...groups.keys()]}::uuid[])`);
  const storedByFingerprint = indexBy(
    stored.map((row) => ({ ...row, evidenceTimes: new Map(row.evidenceTimes) })),
    ({ fingerprint }) => fingerprint,
  );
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

function changesOf({ stored, row, isNews }: FoldedFinding): Change[] {
  if (!stored)
    return [
      {
        findingId: row.id,
        kind: 'CREATED',
        event: 'CREATED',
        oldValue: null,
        newValue: 'open',
        reason: 'It matched for the first time.',
      },
    ];
  if (!isNews) return [];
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
  prepared: PreparedMatch[],
  context: BatchContext,
  origin: EvidenceOrigin = 'IMPORT',
): Promise<Partial<Tally>> {
  if (prepared.length === 0) return {};
  const matches = prepared.map((match) => dateMatch(match, context.now));
  const [folds] = await Promise.all([
    foldMatches(tx, matches, context),
    storeDefinitions(tx, matches, context.isFromUploadKey),
  ]);
  const created = createdRows(folds);
  // The statements go in this order, and each is prepared while the database works on one before it.
  const [, , assets] = await Promise.all([
    insertRows(tx, 'finding', FINDING_COLUMNS, created),
    updateAltered(tx, 'finding', FINDING_COLUMNS, folds, context.now),
    recordSightings(tx, matches.map(sightingOf), context.now),
    storeEvidence(tx, folds, origin),
    linkToScan(tx, folds, context.runId),
  ]);
  await recordChanges(tx, folds.flatMap(changesOf), context);
  const withdrawnCount = await withdrawSiblingFixes(tx, matches, context);

  // An asset that had findings already is in an enumeration already.
  const mayBeHomeless = created.length > 0 ? assets.map(({ row }) => row) : createdRows(assets);
  await shelterAssets(
    tx,
    mayBeHomeless.map(({ id }) => id),
  );

  return {
    ...tallyOf(folds.flatMap(({ outcomes }) => [...outcomes.values()])),
    reopened:
      withdrawnCount + folds.filter(({ stored, row }) => stored && stored.status !== row.status).length,
    newAssets: createdRows(assets).length,
  };
}
