import { recordset } from '../../db/bulk-rows.js';
import { SHARED } from '../../db/shared-tables.js';
import { sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { EpssRecord } from '../../importers/feeds/feed-record.js';
import { searchableWords } from '../../primitives/query/words.js';
import type { Outcome } from '../imports/counts.js';

interface Score {
  datedAt?: string;
  score?: number | null;
  percentile?: number | null;
}

const COLUMNS = { id: 'text', score: 'float8', percentile: 'float8', datedAt: 'timestamptz', words: 'text' };

/** The newest score counts, and of two with one date, the later to arrive. */
export async function storeScores(tx: TeamSql, records: EpssRecord[]): Promise<Outcome[]> {
  if (records.length === 0) return [];
  const rows = await tx.query<Score & { id: string; scoredAt: Date | null }>(sql`
    SELECT id, epss_score AS score, epss_percentile AS percentile, epss_scored_at AS "scoredAt"
    FROM vulnerability WHERE id = ANY(${records.map(({ id }) => id)}::text[]) AND ${SHARED}`);
  const known = new Map<string, Score>(
    rows.map((row) => [row.id, { ...row, datedAt: row.scoredAt?.toISOString() }]),
  );
  const toSave = new Map<string, object>();

  const outcomes = records.map((record): Outcome => {
    const earlier = known.get(record.id);
    if (earlier?.datedAt && earlier.datedAt > record.datedAt) return 'unchanged';
    const isSame = earlier?.score === record.score && (earlier.percentile ?? undefined) === record.percentile;
    known.set(record.id, record);
    if (!isSame || earlier.datedAt !== record.datedAt) {
      toSave.set(record.id, { ...record, words: searchableWords([record.id]) });
    }
    if (isSame) return 'unchanged';
    return earlier ? 'updated' : 'created';
  });

  await tx.query(sql`
    INSERT INTO vulnerability (id, epss_score, epss_percentile, epss_scored_at, words)
    SELECT r.* FROM ${recordset(COLUMNS, [...toSave.values()])} WHERE ${SHARED}
    ON CONFLICT (id) DO UPDATE SET epss_score = excluded.epss_score, epss_percentile = excluded.epss_percentile,
      epss_scored_at = excluded.epss_scored_at`);
  return outcomes;
}
