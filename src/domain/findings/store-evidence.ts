import { insertRows, takeIncoming } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { inMs, sql, type Sql, TEAM } from '../../db/sql.js';
import { indexBy } from '../../primitives/collections.js';
import { LIMITS } from '../../primitives/limits.js';
import type { Tx } from '../access/transaction.js';
import type { Folded } from '../imports/fold.js';
import type { DatedMatch, FindingRow } from './merge-match.js';
import type { PackedEvidence } from './packed-evidence.js';

/** The entries of `FindingRow.evidenceTimes`, for the finding `f`. */
export const EVIDENCE_TIMES: Sql = sql`(
  SELECT json_agg(json_build_array(e.digest, ${inMs(sql`e.seen_at`)}))
  FROM evidence e WHERE e.team_id = f.team_id AND e.finding_id = f.id)`;

interface Piece {
  findingId: string;
  digest: string;
  /** Null once newer pieces have pushed it out. */
  seenAt: Date | null;
}

export interface NewPiece {
  findingId: string;
  seenAt: Date;
  evidence: PackedEvidence;
}

async function insertEvidence(tx: Tx, pieces: NewPiece[], origin: EvidenceOrigin): Promise<void> {
  const rows = pieces.map(({ findingId, seenAt, evidence }) =>
    Object.assign({ findingId, seenAt, origin }, evidence.columns),
  );
  await insertRows(tx, 'Evidence', rows, {
    ending: sql`ON CONFLICT (team_id, finding_id, digest) DO UPDATE SET ${takeIncoming(['seenAt', 'origin'])}`,
  });
}

async function reviseEvidence(tx: Tx, pieces: Piece[]): Promise<void> {
  if (pieces.length === 0) return;
  const isPiece = sql`
    e.team_id = ${TEAM} AND e.finding_id = ANY(${pieces.map(({ findingId }) => findingId)}::text[])
    AND e.finding_id = r."findingId" AND e.digest = r.digest`;
  await tx.query(sql`
    WITH revised AS (
      SELECT * FROM jsonb_to_recordset(${JSON.stringify(pieces)}::jsonb) r ("findingId" text, digest uuid, "seenAt" timestamptz)
    ), dropped AS (DELETE FROM evidence e USING revised r WHERE ${isPiece} AND r."seenAt" IS NULL)
    UPDATE evidence e SET seen_at = r."seenAt" FROM revised r WHERE ${isPiece} AND r."seenAt" IS NOT NULL`);
}

/** Brings the stored evidence in line with the folded findings. A piece that is already there is not sent again. */
export async function storeEvidence(
  tx: Tx,
  folds: readonly Folded<FindingRow, DatedMatch>[],
  origin: EvidenceOrigin,
): Promise<void> {
  const added: NewPiece[] = [];
  const revised: Piece[] = [];
  for (const { stored, row, outcomes } of folds) {
    const before = stored?.evidenceTimes;
    if (before === row.evidenceTimes) continue;
    for (const digest of before?.keys() ?? []) {
      if (!row.evidenceTimes.has(digest)) revised.push({ findingId: row.id, digest, seenAt: null });
    }
    for (const [digest, time] of row.evidenceTimes) {
      if (time === before?.get(digest)) continue;
      const seenAt = new Date(time);
      const match = before?.has(digest)
        ? undefined
        : [...outcomes.keys()].find(({ evidence }) => evidence.digest === digest);
      if (match) added.push({ findingId: row.id, seenAt, evidence: match.evidence });
      else revised.push({ findingId: row.id, digest, seenAt });
    }
  }
  await Promise.all([insertEvidence(tx, added, origin), reviseEvidence(tx, revised)]);
}

/** A finding's oldest pieces may make way for these. */
export async function addEvidence(
  tx: Tx,
  pieces: readonly NewPiece[],
  origin: EvidenceOrigin,
): Promise<void> {
  if (pieces.length === 0) return;
  const inserting = insertEvidence(
    tx,
    [...indexBy(pieces, ({ findingId, evidence }) => findingId + evidence.digest).values()],
    origin,
  );
  // By row address, since a join could be planned to repeat the search for each of the team's pieces.
  const pruning = tx.query(sql`
    DELETE FROM evidence WHERE ctid = ANY(ARRAY(
      SELECT old.ctid FROM unnest(${pieces.map(({ findingId }) => findingId)}::text[]) finding (id), LATERAL (
        SELECT ctid FROM evidence WHERE team_id = ${TEAM} AND finding_id = finding.id
        ORDER BY seen_at DESC, digest OFFSET ${LIMITS.evidencePerFinding}) old))`);
  await Promise.all([inserting, pruning]);
}
