// Each is a subquery over the scan or enumeration known as `parent`. Adding up a run's links takes as long as the
// run is large, so the result is stored, and worked out on the spot only while none is.
import type { Database } from '../../db/database.js';
import { linkToValue } from '../../db/links.js';
import { visibleRows } from '../../db/shared-tables.js';
import { sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamSql, TeamStore } from '../../db/team-store.js';
import type { Severity } from '../../primitives/vocabulary.js';

export interface ScanSummary {
  recordCount: number;
  findingCount: number;
  targetCount: number;
  templateCount: number;
  bySeverity: Partial<Record<Severity, number>> | null;
}

const SCAN_FIGURES = sql`(
  WITH found AS (
    SELECT f.target, f.template_slug, f.severity FROM scan_match m
    JOIN finding f ON ${visibleRows('finding', 'f')} AND f.id = m.finding_id
    WHERE m.team_id = ${TEAM} AND m.scan_id = parent.id)
  SELECT jsonb_build_object(
    'findingCount', count(*), 'targetCount', count(DISTINCT target), 'templateCount', count(DISTINCT template_slug),
    'bySeverity', (SELECT json_object_agg(severity, n) FROM (SELECT severity, count(*) n FROM found GROUP BY 1) counts)
  ) FROM found)`;

export interface EnumerationSummary {
  assetCount: number;
  newAssetCount: number;
  domains: string[] | null;
}

const ENUMERATION_FIGURES = sql`(
  SELECT jsonb_build_object(
    'assetCount', count(*),
    'domains', array_agg(DISTINCT a.domain COLLATE "C") FILTER (WHERE a.domain IS NOT NULL)
  ) FROM enumeration_asset e JOIN asset a ON ${visibleRows('asset', 'a')} AND a.id = e.asset_id
  WHERE e.team_id = ${TEAM} AND e.enumeration_id = parent.id)`;

function storedOr(figures: Sql): Sql {
  return sql`coalesce((SELECT figures FROM run_summary WHERE team_id = ${TEAM} AND run_id = parent.id), ${figures})`;
}

export const SCAN_SUMMARY = linkToValue<'id', ScanSummary>(
  { name: 'summary', by: { id: 'text' } },
  sql`(${storedOr(SCAN_FIGURES)} || jsonb_build_object(
    'recordCount', (SELECT coalesce(sum(read), 0) FROM import_receipt WHERE team_id = ${TEAM} AND scan_id = parent.id
      AND id NOT IN (SELECT receipt_id FROM execution WHERE team_id = ${TEAM} AND scan_id = parent.id))))`,
);

export const ENUMERATION_SUMMARY = linkToValue<'id', EnumerationSummary>(
  { name: 'summary', by: { id: 'text' } },
  sql`(${storedOr(ENUMERATION_FIGURES)} || jsonb_build_object(
    'newAssetCount', (
      SELECT coalesce(sum(new_assets), 0) FROM import_receipt WHERE team_id = ${TEAM} AND enumeration_id = parent.id)))`,
);

/** Call it in a write, so that nothing changes between the adding up and the storing. */
export async function storeSummary(tx: TeamSql, runId: string): Promise<void> {
  const isWanted = sql`parent.team_id = ${TEAM} AND parent.id = ${runId}
    AND NOT EXISTS (SELECT FROM run_summary WHERE team_id = ${TEAM} AND run_id = ${runId})`;
  await tx.query(sql`
    INSERT INTO run_summary (team_id, run_id, figures)
    SELECT team_id, id, ${SCAN_FIGURES} FROM scan parent WHERE ${isWanted}
    UNION ALL SELECT team_id, id, ${ENUMERATION_FIGURES} FROM enumeration parent WHERE ${isWanted}`);
}

export function summarizeRun(store: TeamStore, runId: string): Promise<void> {
  return store.write((tx) => storeSummary(tx, runId));
}

/** A run that is running or standing would lose its summary again at once. */
export async function storeMissingSummaries(database: Database): Promise<void> {
  const { rows } = await database.pool.query<{ teamId: string; id: string }>(`
    SELECT team_id AS "teamId", id
    FROM (SELECT team_id, id, status, is_standing FROM scan UNION ALL SELECT team_id, id, status, is_standing FROM enumeration) run
    WHERE status <> 'RUNNING' AND NOT is_standing
      AND NOT EXISTS (SELECT FROM run_summary s WHERE s.team_id = run.team_id AND s.run_id = run.id)`);
  for (const { teamId, id } of rows) await summarizeRun(database.storeOf(teamId), id);
}
