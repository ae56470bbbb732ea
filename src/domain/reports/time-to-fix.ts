import { sql, type Sql, type TeamSql } from '../../db/sql.js';
import type { Breakdown, EpisodeSelection, GroupKey } from './episode-filter.js';
import { type Period, requirePeriod } from './periods.js';

export interface FixTimes {
  count: number;
  medianDays: number | null;
  p90Days: number | null;
}

export interface TimeToFix extends FixTimes {
  shares: Record<Breakdown, (FixTimes & { key: GroupKey })[]>;
}

/** Written as the index has it. The other closures show no fix. */
const IS_FIX = sql`f.closure IN ('RETESTED', 'SCANNED', 'CLAIMED')`;

/** Each share's numbers are sorted by themselves, so that no sort has to compare keys. */
function timesOfCells(condition: Sql): Sql {
  return sql`(
    SELECT count, spread[1] AS "medianDays", spread[2] AS "p90Days" FROM (
      SELECT count(*)::int, percentile_cont(ARRAY[0.5, 0.9]) WITHIN GROUP (ORDER BY days) AS spread
      FROM (SELECT unnest(days) AS days FROM cell WHERE ${condition}) fix) times)`;
}

function sharesBy(column: Sql): Sql {
  return sql`ARRAY(
    SELECT to_json(share) FROM (
      SELECT key, times.* FROM (SELECT DISTINCT ${column} AS key FROM cell) keys,
        LATERAL ${timesOfCells(sql`${column} IS NOT DISTINCT FROM key`)} times) share ORDER BY key)`;
}

/** Of the episodes that a fix closed in the period. They are read once, for the whole and for both breakdowns. */
export async function timeToFix(
  db: TeamSql,
  { ofParts }: EpisodeSelection,
  period: Period,
): Promise<TimeToFix> {
  requirePeriod(period);
  const [times] = await db.query<TimeToFix>(sql`
    WITH cell AS (
      SELECT f.owner_id, f.priority, array_agg(date_part('epoch', f.ends_at - f.opened_at) / 86400) AS days FROM episode_part f
      WHERE ${ofParts} AND ${IS_FIX} AND f.ends_at >= ${period.from} AND f.ends_at < ${period.to} GROUP BY 1, 2)
    SELECT whole.*, json_build_object('ownerId', ${sharesBy(sql`owner_id`)}, 'priority', ${sharesBy(sql`priority`)}) AS shares
    FROM ${timesOfCells(sql`TRUE`)} whole`);
  return times as TimeToFix;
}
