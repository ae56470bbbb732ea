// A group's id stands wherever an enumeration's does. Before a filter is compiled, the groups that it names
// are replaced by their own filters.
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import type { AssetFilter, FindingFilter } from './linked-filters.js';

/** By group id. */
export type SavedFilters = ReadonlyMap<string, AssetFilter>;

type LinkedFilter = AssetFilter & Pick<FindingFilter, 'asset'>;

export async function loadSavedFilters(store: TeamSql): Promise<Map<string, AssetFilter>> {
  const groups = await store.query<{ id: string; filter: AssetFilter }>(
    sql`SELECT id, filter FROM asset_group WHERE team_id = ${TEAM}`,
  );
  return new Map(groups.map(({ id, filter }) => [id, filter]));
}

export function mayNameGroup({ enumerationId, asset, findings }: LinkedFilter): boolean {
  return Boolean(enumerationId) || [asset, findings].some((inner) => inner && mayNameGroup(inner));
}

export function expandGroups(filter: LinkedFilter, saved: SavedFilters, depth = 0): LinkedFilter {
  const group = saved.get(filter.enumerationId ?? '');
  if (group && depth >= LIMITS.filterNesting) {
    throw invalidInput(
      `Groups name each other in a circle, or over the limit of ${LIMITS.filterNesting} deep.`,
      'filter',
    );
  }
  return {
    ...filter,
    ...(filter.asset && { asset: expandGroups(filter.asset, saved, depth) }),
    ...(filter.findings && { findings: expandGroups(filter.findings, saved, depth) }),
    ...(group && { enumerationId: null, group: expandGroups(group, saved, depth + 1) }),
  };
}
