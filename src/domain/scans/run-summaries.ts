// Each is a subquery over the scan or enumeration known as `parent`.
import { visibleRows } from '../../db/shared-tables.js';
import { sql, type Sql, TEAM } from '../../db/sql.js';
import type { Severity } from '../../primitives/vocabulary.js';

export interface ScanSummary {
  recordCount: number;
  findingCount: number;
  targetCount: number;
  templateCount: number;
  bySeverity: Partial<Record<Severity, number>> | null;
}

export const SCAN_SUMMARY: Sql = sql`(
  WITH found AS (
    SELECT f.target, f.template_slug, f.severity FROM scan_match m
    JOIN finding f ON ${visibleRows('finding', 'f')} AND f.id = m.finding_id
    WHERE m.team_id = ${TEAM} AND m.scan_id = parent.id)
  SELECT json_build_object(
    'recordCount', (SELECT coalesce(sum(read), 0) FROM import_receipt WHERE team_id = ${TEAM} AND scan_id = parent.id
      AND id NOT IN (SELECT receipt_id FROM execution WHERE team_id = ${TEAM} AND scan_id = parent.id)),
    'findingCount', count(*), 'targetCount', count(DISTINCT target), 'templateCount', count(DISTINCT template_slug),
    'bySeverity', (SELECT json_object_agg(severity, n) FROM (SELECT severity, count(*) n FROM found GROUP BY 1) counts)
  ) FROM found)`;

export interface EnumerationSummary {
  assetCount: number;
  newAssetCount: number;
  domains: string[] | null;
}

export const ENUMERATION_SUMMARY: Sql = sql`(
  SELECT json_build_object(
    'assetCount', count(*),
    'newAssetCount', (
      SELECT coalesce(sum(new_assets), 0) FROM import_receipt WHERE team_id = ${TEAM} AND enumeration_id = parent.id),
    'domains', array_agg(DISTINCT a.domain COLLATE "C") FILTER (WHERE a.domain IS NOT NULL)
  ) FROM enumeration_asset e JOIN asset a ON ${visibleRows('asset', 'a')} AND a.id = e.asset_id
  WHERE e.team_id = ${TEAM} AND e.enumeration_id = parent.id)`;
