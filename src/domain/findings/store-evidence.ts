import { insertRows, recordset } from '../../db/bulk-rows.js';
import type { EvidenceOrigin } from '../../db/generated/prisma/client.js';
import { raw, sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { digestOf } from '../../primitives/ids.js';
import { LIMITS } from '../../primitives/limits.js';
import type { Folded } from '../imports/fold.js';
import type { FindingRow, KeyedMatch } from './merge-match.js';

/** `FindingRow.evidenceTimes` of the finding `f`. */
export const EVIDENCE_TIMES: Sql = sql`(
  SELECT coalesce(json_object_agg(e.digest, (extract(epoch FROM e.seen_at) * 1000)::bigint), '{}')
  FROM evidence e WHERE e.team_id = f.team_id AND e.finding_id = f.id)`;

const KEY_COLUMNS = { findingId: 'text', digest: 'uuid', seenAt: 'timestamptz' };

const EVIDENCE_COLUMNS = {
  ...KEY_COLUMNS,
  matchedAt: 'text',
  reportedHost: 'text',
  reportedPath: 'text',
  ip: 'text',
  extractedResults: 'text[]',
  matchedLines: 'int[]',
  error: 'text',
  details: 'jsonb',
};

interface Piece {
  findingId: string;
  digest: string;
  /** Null once newer pieces have pushed it out. */
  seenAt: Date | null;
}

type NewPiece = Piece & { evidence: EvidenceRecord };

/** The exchanges travel as one binary parameter, cut up in SQL: JSON would be slower, and cannot hold NULs. */
async function insertEvidence(tx: TeamSql, pieces: NewPiece[], origin: EvidenceOrigin): Promise<void> {
  const chunks: Buffer[] = [];
  let length = 0;
  const place = (text: string | undefined): [number, number] | undefined => {
    if (text === undefined) return undefined;
    const bytes = Buffer.from(text);
    chunks.push(bytes);
    length += bytes.length;
    return [length - bytes.length + 1, bytes.length];
  };
  const rows = pieces.map(({ evidence, ...key }) => {
    const { request, response, curlCommand, ...rest } = evidence;
    return {
      ...key,
      ...rest,
      request: place(request),
      response: place(response),
      curlCommand: place(curlCommand),
    };
  });
  const cut = (span: string): Sql => raw(`substring(exchanges FROM r."${span}"[1] FOR r."${span}"[2])`);
  await insertRows<object>(tx, 'evidence', EVIDENCE_COLUMNS, rows, {
    computed: {
      origin: sql`${origin}`,
      request: cut('request'),
      response: cut('response'),
      curlCommand: cut('curlCommand'),
    },
    helperColumns: { request: 'int[]', response: 'int[]', curlCommand: 'int[]' },
    alsoFrom: sql`(SELECT ${Buffer.concat(chunks, length)}::bytea AS exchanges) batch`,
    onConflict: sql`ON CONFLICT (team_id, finding_id, digest) DO UPDATE SET seen_at = excluded.seen_at, origin = excluded.origin`,
  });
}

async function reviseEvidence(tx: TeamSql, pieces: Piece[]): Promise<void> {
  if (pieces.length === 0) return;
  const isPiece = sql`
    e.team_id = ${TEAM} AND e.finding_id = ANY(${pieces.map(({ findingId }) => findingId)}::text[])
    AND e.finding_id = r."findingId" AND e.digest = r.digest`;
  await tx.query(sql`
    WITH revised AS (SELECT * FROM ${recordset(KEY_COLUMNS, pieces)}),
    dropped AS (DELETE FROM evidence e USING revised r WHERE ${isPiece} AND r."seenAt" IS NULL)
    UPDATE evidence e SET seen_at = r."seenAt" FROM revised r WHERE ${isPiece} AND r."seenAt" IS NOT NULL`);
}

/** Brings the stored evidence in line with the folded findings. A piece that is already there is not sent again. */
export async function storeEvidence(
  tx: TeamSql,
  folds: readonly Folded<FindingRow, KeyedMatch>[],
  origin: EvidenceOrigin,
): Promise<void> {
  const added: NewPiece[] = [];
  const revised: Piece[] = [];
  for (const { stored, row, outcomes } of folds) {
    const before = stored?.evidenceTimes ?? {};
    for (const digest of Object.keys({ ...before, ...row.evidenceTimes })) {
      const time = row.evidenceTimes[digest];
      const piece = { findingId: row.id, digest, seenAt: time === undefined ? null : new Date(time) };
      const match =
        digest in before ? undefined : [...outcomes.keys()].find((each) => each.evidenceDigest === digest);
      if (match) added.push({ ...piece, evidence: match.record.evidence });
      else if (time !== before[digest]) revised.push(piece);
    }
  }
  await insertEvidence(tx, added, origin);
  await reviseEvidence(tx, revised);
}

/** Adds one piece to a finding, whose oldest may make way for it. */
export async function addEvidence(
  tx: TeamSql,
  piece: Omit<NewPiece, 'digest'>,
  origin: EvidenceOrigin,
): Promise<void> {
  await insertEvidence(tx, [{ ...piece, digest: digestOf(piece.evidence) }], origin);
  const ofFinding = sql`FROM evidence WHERE team_id = ${TEAM} AND finding_id = ${piece.findingId}`;
  await tx.query(sql`
    DELETE ${ofFinding} AND digest IN (SELECT digest ${ofFinding} ORDER BY seen_at DESC, digest OFFSET ${LIMITS.evidencePerFinding})`);
}
