// A group's id stands wherever an enumeration's does. Before a filter is compiled, the groups that it names
// are replaced by their own filters.
import type { TeamDb } from '../../db/team-store.js';
import { invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import type { List } from '../lists/list.js';
import { requireOwnerIds } from '../lists/owner-names.js';
import { withSearchMatches } from './finding-search.js';
import type { AssetFilter, Expanded, FindingFilter } from './linked-filters.js';

/** By group id. */
export type SavedFilters = ReadonlyMap<string, AssetFilter>;

type LinkedFilter = AssetFilter & Pick<FindingFilter, 'asset'>;

export async function loadSavedFilters({ prisma }: TeamDb): Promise<Map<string, AssetFilter>> {
  const groups = await prisma.assetGroup.findMany({ select: { id: true, filter: true } });
  return new Map(groups.map(({ id, filter }) => [id, filter as AssetFilter]));
}

export function ownersNamedIn({ owners, asset, findings }: LinkedFilter): string[] {
  return [...(owners ?? []), ...[asset, findings].flatMap((inner) => (inner ? ownersNamedIn(inner) : []))];
}

/** Gives the filter with each group that it names replaced by that group's own filter. It refuses an unknown owner. */
export async function expandGroups<Filter extends LinkedFilter>(
  db: TeamDb,
  filter: Filter,
): Promise<Expanded<Filter>> {
  await requireOwnerIds(db, ownersNamedIn(filter));
  return (mayNameGroup(filter) ? withGroups(filter, await loadSavedFilters(db)) : filter) as Expanded<Filter>;
}

/** The same for a filter that is only read by, and at once. */
export async function prepareFindingFilter(
  db: TeamDb,
  given: FindingFilter,
): Promise<Expanded<FindingFilter>> {
  return withSearchMatches(db, await expandGroups(db, given));
}

/** Makes a list that compiles only expanded filters into one that takes any. */
export function expandingGroups<Filter extends LinkedFilter, Field extends string>(
  list: List<Expanded<Filter>, Field>,
  prepareFilter: (db: TeamDb, filter: Filter) => Promise<Expanded<Filter>> = expandGroups,
): List<Filter, Field> {
  return { ...(list as unknown as List<Filter, Field>), prepareFilter };
}

function mayNameGroup({ enumerationId, asset, findings }: LinkedFilter): boolean {
  return Boolean(enumerationId) || [asset, findings].some((inner) => inner && mayNameGroup(inner));
}

export function withGroups(filter: LinkedFilter, saved: SavedFilters, depth = 0): Expanded<LinkedFilter> {
  const group = saved.get(filter.enumerationId ?? '');
  if (group && depth >= LIMITS.filterNesting) {
    throw invalidInput(
      `Groups name each other in a circle, or over the limit of ${LIMITS.filterNesting} deep.`,
      'filter',
    );
  }
  return {
    ...filter,
    ...(filter.asset && { asset: withGroups(filter.asset, saved, depth) }),
    ...(filter.findings && { findings: withGroups(filter.findings, saved, depth) }),
    ...(group && { enumerationId: null, group: withGroups(group, saved, depth + 1) }),
  } as Expanded<LinkedFilter>;
}
