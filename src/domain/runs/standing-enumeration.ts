// Each team has one enumeration for the assets that only findings name. It is made when first needed.
import { allOf, sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { newId } from '../../primitives/ids.js';
import { findingsOfAsset } from '../linked-filters.js';

export const STANDING_ENUMERATION_ID: Sql = sql`(SELECT id FROM enumeration WHERE team_id = ${TEAM} AND is_standing)`;

/** Takes in those of these assets that have findings and are in no enumeration. */
export async function shelterAssets(tx: TeamSql, assetIds: readonly string[]): Promise<void> {
  if (assetIds.length === 0) return;
  const homeless = sql`
    FROM asset a WHERE a.team_id = ${TEAM} AND a.id = ANY(${assetIds}::text[])
    AND NOT EXISTS (SELECT 1 FROM enumeration_asset e WHERE e.team_id = ${TEAM} AND e.asset_id = a.id)
    AND EXISTS (SELECT 1 ${findingsOfAsset(allOf([]))})`;
  await tx.query(sql`
    INSERT INTO enumeration (team_id, id, name, status, is_standing, created_at, updated_at, finished_at)
    SELECT ${TEAM}, ${newId()}, 'Named by findings', 'FINISHED', TRUE, now(), now(), now() ${homeless} LIMIT 1
    ON CONFLICT (team_id) WHERE is_standing DO UPDATE SET updated_at = excluded.updated_at`);
  await tx.query(sql`
    INSERT INTO enumeration_asset (team_id, enumeration_id, asset_id, seen_at)
    SELECT ${TEAM}, ${STANDING_ENUMERATION_ID}, a.id, a.last_seen_at ${homeless}`);
}
