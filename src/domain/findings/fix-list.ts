import { allOf, sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import type { Severity } from '../../primitives/vocabulary.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import { findingsForRules, knowledgeWhere } from '../filters/knowledge.js';
import { type Expanded, findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import { urgencyOf } from '../filters/priority.js';
import { prepareFindingFilter } from '../filters/saved-filters.js';
import { byNumber, type List, type ParentLink } from '../lists/list.js';
import { findSharedFixes, type SharedFixes } from './shared-fixes.js';
import { rowsByDefinition } from './tally.js';

/** The live findings of one template or rule, and of those that share its row, described by the most urgent of them. */
export interface Fix {
  /** The key of its template or rule, or of the first that shares it. */
  id: string;
  findingCount: number;
  definitionId: string;
  templateSlug: string;
  name: string;
  severity: Severity;
  /** The filter of the list that it is in. */
  filter: Expanded<FindingFilter>;
  sharedFixes: SharedFixes;
}

type FixFilter = Expanded<FindingFilter> & Pick<Fix, 'sharedFixes'>;

async function prepareFilter(db: TeamDb, given: FindingFilter): Promise<FixFilter> {
  const filter = await prepareFindingFilter(db, given);
  return { ...filter, sharedFixes: await findSharedFixes(db, filter) };
}

function fixesOf({ sharedFixes, ...filter }: FixFilter): Sql {
  const { rows, count } = rowsByDefinition(filter, IS_LIVE);
  const fixByKey = Object.entries(sharedFixes).flatMap(([id, keys]) => keys.map((key) => [key, id] as const));
  const id = sql`coalesce(${JSON.stringify(Object.fromEntries(fixByKey))}::jsonb ->> k.key, k.key)`;
  return sql`(
    SELECT DISTINCT ON (id) id, "definitionId", severity, (sum(count) OVER (PARTITION BY id))::int AS "findingCount", urgency FROM (
      SELECT ${id} AS id, alike.definition_id AS "definitionId", alike.severity, alike.count, ${urgencyOf(sql`alike.severity`)} AS urgency
      FROM (SELECT f.definition_id, f.severity, sum(${count}) AS count FROM ${rows} GROUP BY 1, 2) alike
      JOIN ${knowledgeWhere(sql`TRUE`)} k ON k.id = alike.definition_id) part
    ORDER BY id, urgency, count DESC, "definitionId")`;
}

export const FIX_LIST: List<FindingFilter, 'PRIORITY' | 'FINDING_COUNT'> = {
  table: 'fix',
  alias: 'fix',
  prepareFilter,
  derive: (prepared) => fixesOf(prepared as FixFilter),
  conditions: () => [],
  sortKeys: { PRIORITY: byNumber(sql`fix.urgency`), FINDING_COUNT: byNumber(sql`fix."findingCount"`) },
  defaultOrder: [
    { field: 'PRIORITY', direction: 'ASC' },
    { field: 'FINDING_COUNT', direction: 'DESC' },
  ],
};

/** The findings that a fix counts: those of its templates and rules that the fix list's filter selects. */
export function findingsOfFix({ filter, sharedFixes }: Fix): ParentLink {
  const keys = sql`ARRAY(SELECT jsonb_array_elements_text(coalesce(${JSON.stringify(sharedFixes)}::jsonb -> parent.id, jsonb_build_array(parent.id))))`;
  return { condition: allOf([IS_LIVE, findingsForRules(keys), ...findingConditions(filter)]) };
}

/** For the filter that the list prepared. */
export async function findFixes(db: TeamDb, ids: string[], asked: { filter: FindingFilter }): Promise<Fix[]> {
  const prepared = asked.filter as FixFilter;
  const { sharedFixes, ...filter } = prepared;
  const fixes = await db.query<Omit<Fix, 'filter' | 'sharedFixes'>>(
    sql`SELECT fix.*, d.slug AS "templateSlug", d.name FROM ${fixesOf(prepared)} fix
      JOIN definition d ON d.team_id = ${TEAM} AND d.id = fix."definitionId" WHERE fix.id = ANY(${ids}::text[])`,
  );
  return fixes.map((fix) => ({ ...fix, filter, sharedFixes }));
}
