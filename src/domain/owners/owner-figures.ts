import { visibleRows } from '../../db/shared-tables.js';
import { inMs, sql, type Sql } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { IS_LIVE, isOverdue } from '../filters/finding-conditions.js';
import type { FindingFilter } from '../filters/linked-filters.js';
import { prepareFindingFilter } from '../filters/saved-filters.js';
import { DUE_SOON_MS } from '../findings/deadlines.js';
import { findingsOfFix, type Fix } from '../findings/fix-list.js';
import { rowsByDeadline } from '../findings/tally.js';

export interface OwnerCount {
  /** Null for the unowned. */
  ownerId: string | null;
  liveCount: number;
  overdueCount: number;
  dueSoonCount: number;
  assetCount: number;
}

/** A row for each owner, the most overdue first, and last one for the unowned. */
export async function countByOwner(
  db: TeamDb,
  given: FindingFilter | null | undefined,
): Promise<OwnerCount[]> {
  const filter = await prepareFindingFilter(db, given ?? {});
  const soon = new Date(Date.now() + DUE_SOON_MS);
  const { rows, count } = rowsByDeadline(filter, soon);
  return db.query<OwnerCount>(sql`
    SELECT nullif(o.id, '') AS "ownerId", coalesce(found.live, 0)::int AS "liveCount", coalesce(found.overdue, 0)::int AS "overdueCount",
      coalesce(found.soon, 0)::int AS "dueSoonCount", coalesce(held.count, 0)::int AS "assetCount"
    FROM (
      SELECT o.id, o.name_key FROM asset_owner o WHERE ${visibleRows('asset_owner', 'o')} AND o.deleted_at IS NULL
      UNION ALL SELECT '', NULL) o
    LEFT JOIN (
      SELECT f.owner_id, sum(${count}) AS live, sum(${count}) FILTER (WHERE ${isOverdue()}) AS overdue,
        sum(${count}) FILTER (WHERE f.due_at <= ${soon} AND NOT ${isOverdue()}) AS soon
      FROM ${rows} AND ${IS_LIVE} GROUP BY 1) found
      ON coalesce(found.owner_id, '') = o.id
    LEFT JOIN (SELECT a.owner_id, count(*) FROM asset a WHERE ${visibleRows('asset', 'a')} GROUP BY 1) held
      ON coalesce(held.owner_id, '') = o.id
    ORDER BY o.id = '', "overdueCount" DESC, "liveCount" DESC, o.name_key`);
}

export interface FixOwnership {
  ownerIds: string[];
  unownedCount: number;
  overdueCount: number;
  dueAtMs: number | null;
}

/** A subquery for the fixes of this one's list, each known as `parent`. The owner of most findings comes first. */
export function ownershipOfFix(fix: Fix): Sql {
  return sql`(
    SELECT json_build_object(
      'ownerIds', coalesce(array_agg(owner_id ORDER BY count DESC, owner_id) FILTER (WHERE owner_id IS NOT NULL), '{}'),
      'unownedCount', coalesce(sum(count) FILTER (WHERE owner_id IS NULL), 0), 'overdueCount', coalesce(sum(overdue), 0),
      'dueAtMs', ${inMs(sql`min(due_at)`)})
    FROM (
      SELECT f.owner_id, count(*), count(*) FILTER (WHERE ${isOverdue()}) AS overdue, min(f.due_at) AS due_at FROM finding f
      WHERE ${visibleRows('finding', 'f')} AND ${findingsOfFix(fix).condition} GROUP BY 1) owned)`;
}
