// What a scan's plan names that the team does not have. Each would make the scan smaller.
import { visibleRows } from '../../db/shared-tables.js';
import { sql } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import { invalidInput, notFound } from '../../primitives/errors.js';
import { distinct, excerpt, isJsonObject, lowerCased } from '../../primitives/text.js';
import { loadSavedFilters, withGroups } from '../filters/saved-filters.js';
import { namedBy, type Plan } from './plans.js';

/** The ids of the enumerations and groups that a filter names, at any depth. */
function setsNamedBy(filter: unknown): string[] {
  if (!isJsonObject(filter)) return [];
  const own = typeof filter.enumerationId === 'string' ? [filter.enumerationId] : [];
  return [...own, ...Object.values(filter).flatMap(setsNamedBy)];
}

/** A group that exists is replaced by its filter, so every id that is left must be an enumeration's. */
async function unknownSets(db: TeamDb, { enumerationIds, assetFilter }: Plan): Promise<string[]> {
  const saved = await loadSavedFilters(db);
  const filters = [assetFilter ?? {}, ...(enumerationIds ?? []).map((enumerationId) => ({ enumerationId }))];
  const named = distinct(filters.flatMap((filter) => setsNamedBy(withGroups(filter, saved))));
  const known = await db.prisma.enumeration.findMany({ where: { id: { in: named } }, select: { id: true } });
  return named.filter((id) => !known.some((enumeration) => enumeration.id === id));
}

async function unknownTemplates(db: TeamDb, { templates }: Plan): Promise<string[]> {
  const loaded = await db.prisma.template.findMany({
    where: { key: { in: lowerCased(templates ?? []) } },
    select: { key: true },
  });
  const keys = new Set(loaded.map(({ key }) => key));
  const unknown: string[] = [];
  for (const name of (templates ?? []).filter((each) => !keys.has(each.toLowerCase()))) {
    const found = await db.query(
      sql`SELECT 1 FROM template t WHERE ${visibleRows('template', 't')} AND ${namedBy([name])} LIMIT 1`,
    );
    if (found.length === 0) unknown.push(name);
  }
  return unknown;
}

/** In a new plan, such a name is misspelt. */
export async function refuseUnknownNames(db: TeamDb, plan: Plan): Promise<void> {
  if ((await unknownSets(db, plan)).length > 0) throw notFound('enumeration or group');
  const [name] = await unknownTemplates(db, plan);
  if (name) throw invalidInput(`No template ${excerpt(maskUrls(name))} is loaded.`, 'templates');
}

/** In a saved plan, it has been deleted. The rest still runs, so that one deletion does not leave all else unscanned. */
export async function lossesOf(db: TeamDb, plan: Plan): Promise<string[]> {
  return [
    ...(await unknownSets(db, plan)).map(
      (id) => `The group or enumeration ${id} has been deleted, so its assets were not scanned.`,
    ),
    ...(await unknownTemplates(db, plan)).map(
      (name) => `The template ${excerpt(name)} has been deleted, so it was not run.`,
    ),
  ];
}
