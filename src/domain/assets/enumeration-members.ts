// Each team has one enumeration for the assets that only findings name. It is made when first needed.
import { allOf, sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { newId } from '../../primitives/ids.js';
import { findingsOfAsset } from '../filters/linked-filters.js';

export const STANDING_ENUMERATION_ID: Sql = sql`(SELECT id FROM enumeration WHERE team_id = ${TEAM} AND is_standing)`;

/** Takes in those of these assets that have findings and are in no enumeration. */
export async function shelterAssets(tx: TeamSql, assetIds: readonly string[]): Promise<void> {
  if (assetIds.length === 0) return;
  const homeless = await tx.query<{ id: string }>(sql`
    SELECT a.id FROM asset a WHERE a.team_id = ${TEAM} AND EXISTS (SELECT 1 ${findingsOfAsset(allOf([]))}) AND a.id = ANY(ARRAY(
      SELECT unnest(${assetIds}::text[]) COLLATE "C"
      EXCEPT SELECT asset_id FROM enumeration_asset WHERE team_id = ${TEAM} AND asset_id = ANY(${assetIds}::text[])))`);
  if (homeless.length === 0) return;
  await tx.query(sql`
    INSERT INTO enumeration (team_id, id, name, status, is_standing, created_at, updated_at, finished_at)
    VALUES (${TEAM}, ${newId()}, 'Named by findings', 'FINISHED', TRUE, now(), now(), now())
    ON CONFLICT (team_id) WHERE is_standing DO UPDATE SET updated_at = excluded.updated_at`);
  await tx.query(sql`
    INSERT INTO enumeration_asset (team_id, enumeration_id, asset_id, seen_at)
    SELECT ${TEAM}, ${STANDING_ENUMERATION_ID}, id, last_seen_at FROM asset
    WHERE team_id = ${TEAM} AND id = ANY(${homeless.map(({ id }) => id)}::text[])`);
}
