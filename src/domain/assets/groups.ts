import { allOf, commaSeparated, sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { formatCount } from '../../primitives/limits.js';
import { distinct, isJsonObject, requireText, type JsonObject } from '../../primitives/text.js';
import { newSince } from '../../primitives/time.js';
import type { Actor } from '../access/actor.js';
import { assetConditions, type AssetFilter } from '../filters/linked-filters.js';
import { expandGroups, loadSavedFilters, type SavedFilters } from '../filters/saved-filters.js';
import { runExists } from '../imports/import-progress.js';
import { ENUMERATION } from '../imports/runs.js';
import { compileFilter, contains } from '../lists/conditions.js';
import { byText, byTime, type List } from '../lists/list.js';

const MOST_GROUPS = 1000;

export type GroupFilter = Optional<{ search: string }>;

export const GROUP_LIST: List<GroupFilter, 'CREATED' | 'NAME'> = {
  table: 'asset_group',
  alias: 'g',
  conditions: (filter) => compileFilter({ search: (text: string) => contains(sql`g.name`, text) }, filter),
  sortKeys: { CREATED: byTime(sql`g.created_at`), NAME: byText(sql`g.name`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

/** Lists are united, nested filters merged, and any other value replaced. What sets no condition is dropped. */
function merged(base: object, added: object): JsonObject {
  const result: JsonObject = { ...base };
  for (const [key, value] of Object.entries(added) as [string, unknown][]) {
    const present = result[key];
    if (Array.isArray(value)) {
      if (value.length > 0 || key === 'ids') result[key] = distinct([present ?? [], value].flat());
    } else if (isJsonObject(value)) {
      result[key] = merged(isJsonObject(present) ? present : {}, value);
    } else if (value !== null && value !== undefined && (value !== '' || key.endsWith('Id'))) {
      result[key] = value;
    }
  }
  return result;
}

/** A filter that could not be run is never saved, and neither is one that would break another group. */
function checkGroups(saved: Map<string, AssetFilter>, id: string, filter: AssetFilter): void {
  saved.set(id, filter);
  assetConditions(expandGroups({ enumerationId: id }, saved));
  for (const enumerationId of saved.keys()) expandGroups({ enumerationId }, saved);
}

/** A mistyped id would otherwise make a group that is empty for ever, with no word of why. */
async function requireKnownIds(
  tx: TeamSql,
  saved: SavedFilters,
  { enumerationId, ids }: AssetFilter,
): Promise<void> {
  if (enumerationId && !saved.has(enumerationId) && !(await runExists(tx, ENUMERATION, enumerationId))) {
    throw notFound('enumeration or group');
  }
  if (!ids) return;
  const known = await tx.query(sql`SELECT 1 FROM asset WHERE team_id = ${TEAM} AND id = ANY(${ids}::text[])`);
  if (known.length < distinct(ids).length) throw notFound('asset');
}

/** Returns its id. */
export function createGroup({ store }: Actor, input: { name: string; filter: AssetFilter }): Promise<string> {
  const [id, name, filter, now] = [
    newId(),
    requireText(input.name, 'name'),
    merged({}, input.filter),
    new Date(),
  ];
  return store.write(async (tx) => {
    const saved = await loadSavedFilters(tx);
    if (saved.size >= MOST_GROUPS) {
      throw new GlacisError('CONFLICT', `The team is at the limit of ${formatCount(MOST_GROUPS)} groups.`);
    }
    await requireKnownIds(tx, saved, input.filter);
    checkGroups(saved, id, filter);
    await tx.query(sql`
      INSERT INTO asset_group (team_id, id, name, filter, created_at, updated_at)
      VALUES (${TEAM}, ${id}, ${name}, ${JSON.stringify(filter)}, ${now}, ${now})`);
    return id;
  });
}

export type GroupChange = Optional<{ name: string; filter: AssetFilter; mode: 'APPEND' | 'REPLACE' }>;

export async function updateGroup({ store }: Actor, id: string, change: GroupChange): Promise<void> {
  const name = typeof change.name === 'string' ? requireText(change.name, 'name') : null;
  await store.write(async (tx) => {
    const saved = await loadSavedFilters(tx);
    const before = saved.get(id);
    if (!before) throw notFound('group');
    const filter = change.filter ? merged(change.mode === 'REPLACE' ? {} : before, change.filter) : before;
    await requireKnownIds(tx, saved, change.filter ?? {});
    checkGroups(saved, id, filter);
    await tx.query(sql`
      UPDATE asset_group SET name = coalesce(${name}, name), filter = ${JSON.stringify(filter)}, updated_at = ${new Date()}
      WHERE team_id = ${TEAM} AND id = ${id}`);
  });
}

export async function deleteGroup({ store }: Actor, id: string): Promise<void> {
  const { count } = await store.prisma.assetGroup.deleteMany({ where: { id } });
  if (count === 0) throw notFound('group');
}

export interface GroupCounts {
  all: number;
  new: number;
}

/** By group id, in two statements however many there are. */
export async function countMembers(store: TeamSql, ids: string[]): Promise<Map<string, GroupCounts>> {
  const saved = await loadSavedFilters(store);
  const counts = ids.map(
    (id) => sql`(${id}::text, (
      SELECT json_build_object('all', count(*), 'new', count(*) FILTER (WHERE a.first_seen_at >= ${newSince()}))
      FROM asset a WHERE a.team_id = ${TEAM} AND ${allOf(assetConditions(expandGroups({ enumerationId: id }, saved)))}))`,
  );
  const rows = await store.query<{ id: string; counts: GroupCounts }>(
    sql`SELECT * FROM (VALUES ${commaSeparated(counts)}) AS counted(id, counts)`,
  );
  return new Map(rows.map((row) => [row.id, row.counts]));
}
