import { Closure } from '../../db/generated/prisma/client.js';
import { sql, type Sql, type TeamSql } from '../../db/sql.js';
import { groupBy } from '../../primitives/collections.js';
import { DAY_MS, earlier, later } from '../../primitives/time.js';
import type { Breakdown, EpisodeSelection, GroupKey } from './episode-filter.js';
import { type Period, startOfNextDay } from './periods.js';

export interface TrendFigures {
  openedCount: number;
  closedCount: number;
  closures: { closure: Closure; count: number }[];
  liveCount: number;
  overdueCount: number;
  acceptedCount: number;
}

/** The sum of one measure of `episode_steps`. The periods count from 1, and 0 is all time before them. */
interface Sum {
  key: GroupKey;
  period: number;
  measure: string;
  step: number;
}

const TALLY = sql`(SELECT team_id, day, nullif(owner_id, '') AS owner_id, priority, severity, measure, step FROM episode_tally)`;

/** The tally knows whole days, so only periods that begin and end at midnight can be asked of it. */
function stepsOf({ ofParts, ofTally }: EpisodeSelection, bounds: Date[]): Sql {
  return ofTally && bounds.every((bound) => bound.getTime() % DAY_MS === 0)
    ? sql`${TALLY} f, LATERAL (SELECT f.day AS at, f.measure, f.step) s WHERE ${ofTally}`
    : sql`episode_part f, episode_steps(f.state, f.is_opening, f.starts_at, f.ends_at, f.closure, f.due_at) s WHERE ${ofParts}`;
}

function figuresOf(sums: Sum[], periodCount: number): TrendFigures[] {
  const byPeriod = groupBy(sums, ({ period }) => period);
  let [liveCount, overdueCount, acceptedCount] = [0, 0, 0];
  return Array.from({ length: periodCount + 1 }, (_, period) => {
    const stepOf = (measure: string): number =>
      (byPeriod.get(period) ?? []).reduce(
        (total, sum) => total + (sum.measure === measure ? sum.step : 0),
        0,
      );
    const closures = Object.values(Closure).map((closure) => ({ closure, count: stepOf(closure) }));
    const closedCount = closures.reduce((total, { count }) => total + count, 0);
    liveCount += stepOf('OPENED') + stepOf('MOVED') - closedCount;
    overdueCount += stepOf('OVERDUE');
    acceptedCount += stepOf('ACCEPTED');
    return { openedCount: stepOf('OPENED'), closedCount, closures, liveCount, overdueCount, acceptedCount };
  }).slice(1);
}

const GROUP_KEYS: Record<Breakdown, Sql> = { ownerId: sql`f.owner_id`, priority: sql`f.priority` };

/** The figures of each period, in all and for each group. */
export interface Trend {
  whole: TrendFigures[];
  groups: [GroupKey, TrendFigures[]][];
}

export async function trendOf(
  db: TeamSql,
  selection: EpisodeSelection,
  periods: Period[],
  by: Breakdown,
): Promise<Trend> {
  const starts = periods.map(({ from }) => from);
  // Deadlines lie in the future, and nobody knows which of them will be missed.
  const end = earlier(periods.map(({ to }) => to).reduce(later), startOfNextDay(new Date()));
  const sums = await db.query<Sum>(sql`
    SELECT ${GROUP_KEYS[by]} AS key, width_bucket(s.at, ${starts}::timestamptz[]) AS period, s.measure, sum(s.step)::int AS step
    FROM ${stepsOf(selection, [...starts, end])} AND s.at < ${end} GROUP BY 1, 2, 3 ORDER BY 1`);
  return {
    whole: figuresOf(sums, periods.length),
    groups: [...groupBy(sums, ({ key }) => key)].map(([key, own]) => [key, figuresOf(own, periods.length)]),
  };
}

export function isEmpty({ openedCount, closedCount, liveCount, acceptedCount }: TrendFigures): boolean {
  return openedCount + closedCount + liveCount + acceptedCount === 0;
}
