// Findings of two tools with one CVE on one host and port are one thing to fix.
import { visibleRows } from '../../db/shared-tables.js';
import { allOf, sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { TEMPLATE_TOOLS } from '../../primitives/vocabulary.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import { knowledgeWhere } from '../filters/knowledge.js';
import { type Expanded, findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import type { ParentLink } from '../lists/list.js';

const cveIdsOf = (finding: Sql): Sql =>
  sql`(SELECT k."cveIds" FROM ${knowledgeWhere(sql`d.id = ${finding}.definition_id`)} k)`;

export const RELATED_FINDINGS: ParentLink = {
  parentTable: 'finding',
  condition: sql`f.host = parent.host AND f.port = parent.port AND f.tool <> parent.tool
    AND NOT ARRAY[f.tool, parent.tool] <@ ${TEMPLATE_TOOLS}::text[] AND ${cveIdsOf(sql`f`)} && ${cveIdsOf(sql`parent`)}`,
};

/** The keys of the templates and rules that share a row of the fix list, by the first of them. */
export type SharedFixes = Record<string, string[]>;

/** Joins the sets that have a member in common. */
function joinOverlapping(sets: string[][]): string[][] {
  const setOf = new Map<string, string[]>();
  for (const members of sets) {
    const parts = new Set(members.map((member) => setOf.get(member) ?? [member]));
    const [largest = [], ...others] = [...parts].toSorted((first, second) => second.length - first.length);
    for (const member of others.flat()) largest.push(member);
    for (const member of [...members, ...others.flat()]) setOf.set(member, largest);
  }
  return [...new Set(setOf.values())];
}

/** Among the live findings that a filter selects. A team with one tool reads no finding for it. */
export async function findSharedFixes(db: TeamDb, filter: Expanded<FindingFilter>): Promise<SharedFixes> {
  // Many services have the very same findings, so each such set is looked into once.
  const rows = await db.query<{ keys: string[] }>(sql`
    WITH named AS (
      SELECT k.id, k.key, coalesce(k.tool, '') COLLATE "C" AS tool, cve COLLATE "C" AS cve FROM ${knowledgeWhere(sql`TRUE`)} k, unnest(k."cveIds") cve
      WHERE EXISTS (SELECT 1 FROM definition WHERE team_id = ${TEAM} AND tool IS NOT NULL AND cve_ids <> '{}')
    ), shared AS (
      SELECT * FROM named WHERE cve IN (SELECT cve FROM named GROUP BY cve HAVING min(tool) <> max(tool))
    ), service AS (
      SELECT row_number() OVER () AS number, ids FROM (
        SELECT DISTINCT array_agg(DISTINCT f.definition_id) AS ids FROM finding f
        WHERE ${allOf([visibleRows('finding', 'f'), IS_LIVE, ...findingConditions(filter)])}
          AND EXISTS (SELECT 1 FROM shared) AND f.definition_id IN (SELECT id FROM shared)
        GROUP BY f.host, f.port HAVING min(f.tool COLLATE "C") <> max(f.tool COLLATE "C")) alike)
    SELECT DISTINCT array_agg(DISTINCT s.key) AS keys FROM service, unnest(service.ids) found (id) JOIN shared s ON s.id = found.id
    GROUP BY service.number, s.cve HAVING min(s.tool) <> max(s.tool)`);
  return Object.fromEntries(
    joinOverlapping(rows.map(({ keys }) => keys)).map((keys) => [keys.toSorted()[0] ?? '', keys]),
  );
}
