// A report's filter. What an episode records is asked of it, as it was then. The rest is asked of the finding, as it is now.
import { visibleRows } from '../../db/shared-tables.js';
import { allOf, sql, type Sql } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { FINDING_CONDITIONS } from '../filters/finding-conditions.js';
import { findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import { requireTiers } from '../filters/priority.js';
import { expandGroups } from '../filters/saved-filters.js';
import { compileFilter } from '../lists/conditions.js';

/** Over `f`, which stands for a part or a row of the tally. */
const TALLIED = {
  owners: FINDING_CONDITIONS.owners,
  isUnowned: FINDING_CONDITIONS.isUnowned,
  severities: FINDING_CONDITIONS.severities,
  priorities: (tiers: number[]) => sql`f.priority = ANY(${requireTiers(tiers)}::int[])`,
};

const RECORDED = {
  ...TALLIED,
  hosts: FINDING_CONDITIONS.hosts,
  domains: FINDING_CONDITIONS.domains,
  ports: FINDING_CONDITIONS.ports,
};

export interface EpisodeSelection {
  /** Over `episode_part f`. */
  ofParts: Sql;
  /** Over the tally's rows `f`, unless the filter needs more than those have. */
  ofTally?: Sql;
}

export type Breakdown = 'ownerId' | 'priority';

/** Null for what had no owner. */
export type GroupKey = string | number | null;

export async function selectEpisodes(
  db: TeamDb,
  given: FindingFilter | null | undefined,
): Promise<EpisodeSelection> {
  const filter = await expandGroups(db, given ?? {});
  const tallied = compileFilter(TALLIED, filter);
  const conditions = compileFilter(RECORDED, filter);
  const others = findingConditions({
    ...filter,
    ...Object.fromEntries(Object.keys(RECORDED).map((key) => [key, null])),
  });
  if (others.length > 0)
    conditions.push(
      sql`f.finding_id IN (SELECT f.id FROM finding f WHERE ${visibleRows('finding', 'f')} AND ${allOf(others)})`,
    );
  return {
    ofParts: allOf([visibleRows('episode_part', 'f'), ...conditions]),
    ofTally:
      conditions.length === tallied.length
        ? allOf([visibleRows('episode_tally', 'f'), ...tallied])
        : undefined,
  };
}
