// What has changed since the moment that is the parent's id. These go by when Glacis learned of a change, not
// by the scanner's clock, so that a late import cannot slip between two reviews.
import { allOf, sql, TEAM, type Sql } from '../../db/sql.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import { knownAs } from '../filters/knowledge.js';
import type { ParentLink } from '../lists/list.js';

const SINCE: Sql = sql`parent.id::timestamptz`;

const where = (...conditions: Sql[]): ParentLink => ({ condition: allOf(conditions) });

function statusMoved(move: Sql): Sql {
  return sql`f.id IN (
    SELECT c.finding_id FROM finding_change c
    WHERE c.team_id = ${TEAM} AND  c.created_at >= ${SINCE} AND ${move})`;
}

export const NEW_FINDINGS = where(sql`f.created_at >= ${SINCE}`);

export const FIXED_FINDINGS = where(sql`f.status = 'FIXED'`, statusMoved(sql`c.event = 'FIXED'`));

export const REGRESSED_FINDINGS = where(
  IS_LIVE,

  statusMoved(sql`c.event = 'REGRESSED'`),
);

/** The catalogue gives only the day of an addition, so all of the first day counts. So does a late sync. */
export const NEWLY_EXPLOITED_FINDINGS = where(
  IS_LIVE,
  knownAs(sql`EXISTS (
    SELECT 1 FROM vulnerability v, jsonb_array_elements(v.kev_entries) entry
    WHERE v.id = ANY(k."kevIds")
      AND (v.kev_learned_at >= ${SINCE} OR (entry->>'addedAt')::timestamptz >= date_trunc('day', ${SINCE}, 'UTC')))`),
);

export const INCONCLUSIVE_FINDINGS = where(
  sql`f.check_verdict = 'INCONCLUSIVE'`,
  sql`f.checked_at >= ${SINCE} OR f.id IN (
    SELECT m.finding_id FROM scan_miss m JOIN import_receipt r ON r.team_id = m.team_id AND r.id = m.receipt_id
    WHERE m.team_id = ${TEAM} AND m.verdict = 'INCONCLUSIVE' AND r.updated_at >= ${SINCE})`,
);

export const NEW_ASSETS = where(sql`a.created_at >= ${SINCE}`);

export const MISSING_ASSETS = where(
  sql`a.missing_since IS NOT NULL`,
  sql`a.id IN (
    SELECT c.asset_id FROM asset_change c WHERE c.team_id = ${TEAM} AND c.created_at >= ${SINCE} AND c.kind = 'MISSING')`,
);

export const ASSET_CHANGES = where(sql`c.kind <> 'NEW'`, sql`c.created_at >= ${SINCE}`);

export const NEW_LEAKS: ParentLink = { condition: sql`l.created_at >= ${SINCE}` };
