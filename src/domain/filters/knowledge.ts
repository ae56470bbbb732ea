// What the template library and the feeds add to a finding. It is joined when read, through the finding's
// definition, so it holds whichever was loaded first, and a new EPSS file rewrites no finding.
import { raw, sql, type Sql, TEAM, type TeamSql } from '../../db/sql.js';
import { distinct } from '../../primitives/text.js';

export interface Knowledge {
  /** The definition's. */
  id: string;
  templateId: string | null;
  /** Its own and its template's, perhaps with repeats. */
  cveIds: string[];
  /** Those of them that are known to be exploited. */
  kevIds: string[] | null;
  isKnownExploited: boolean;
  epssScore: number | null;
  isEpssFromFeed: boolean;
}

export type TemplateScope = 'PUBLIC' | 'PRIVATE' | 'EFFECTIVE';

/** Over `template t`. For the team, a private template stands in for the public one with its id. */
export const IN_SCOPE: Record<TemplateScope, Sql> = {
  PUBLIC: sql`t.team_id IS NULL`,
  PRIVATE: sql`t.team_id = ${TEAM}`,
  EFFECTIVE: sql`(t.team_id = ${TEAM} OR (t.team_id IS NULL AND t.key NOT IN (SELECT key FROM template WHERE team_id = ${TEAM})))`,
};

/** Cut to fit an index, but still longer than any template's key can be. */
export const DEFINITION_KEY = sql`lower(left(d.slug, 201)) COLLATE "C"`;

/** Another tool's rule may have a template's id and mean something else. */
const IS_TEMPLATE = sql`d.tool IS NULL`;

/** A key is in lower case, so that none holds this. */
const TOOL_MARK = ' OF ';
const BEFORE_TOOL = raw(`'${TOOL_MARK}'`);
const RULE_KEY = sql`${DEFINITION_KEY} || coalesce(${BEFORE_TOOL} || d.tool, '')`;

/** A template's id, or another tool's rule as `nessus:19506`. */
export const RULE_ID: Sql = sql`concat_ws(':', d.tool, d.slug)`;

/** The same from a key, and so in lower case. */
export function ruleIdOf(key: string): string {
  return key.split(TOOL_MARK).toReversed().join(':');
}

/** A `Knowledge` row for each of the team's definitions `d` that meet a condition. */
export function knowledgeWhere(condition: Sql): Sql {
  return sql`(
    SELECT d.id, d.tool, ${RULE_KEY} AS key, t.id AS "templateId", d.cve_ids || t.cve_ids AS "cveIds", feeds.kev_ids AS "kevIds",
      -- A catalogue, once loaded, alone decides about any CVE. Until then the scanner's tag is all there is.
      feeds.kev_ids IS NOT NULL OR ('kev' = ANY(d.tags) AND (d.cve_ids || t.cve_ids = '{}'
        OR NOT EXISTS (SELECT 1 FROM feed WHERE kind = 'KEV' AND released_at IS NOT NULL))) AS "isKnownExploited",
      coalesce(feeds.epss_score, d.epss_score) AS "epssScore", feeds.epss_score IS NOT NULL AS "isEpssFromFeed",
      coalesce(t.category, d.category) AS category
    FROM definition d
    LEFT JOIN LATERAL (
      SELECT id, cve_ids, category FROM template WHERE ${IS_TEMPLATE} AND key = ${DEFINITION_KEY} AND (team_id = ${TEAM} OR team_id IS NULL)
      ORDER BY team_id NULLS LAST LIMIT 1) t ON TRUE
    LEFT JOIN LATERAL (
      SELECT array_agg(v.id ORDER BY v.id) FILTER (WHERE v.is_kev) AS kev_ids, max(v.epss_score) AS epss_score
      FROM vulnerability v WHERE v.id = ANY(d.cve_ids || t.cve_ids)) feeds ON TRUE
    WHERE d.team_id = ${TEAM} AND ${condition})`;
}

export async function findKnowledge(db: TeamSql, definitionIds: readonly string[]): Promise<Knowledge[]> {
  if (definitionIds.length === 0) return [];
  return db.query(knowledgeWhere(sql`d.id = ANY(${distinct(definitionIds)}::uuid[])`));
}

/** The findings `f` whose knowledge `k` meets a condition. */
export function knownAs(condition: Sql): Sql {
  return sql`f.definition_id IN (SELECT k.id FROM ${knowledgeWhere(sql`TRUE`)} k WHERE ${condition})`;
}

/** The findings `f` of the template with this key. */
export function findingsForTemplate(key: Sql): Sql {
  return sql`f.definition_id IN (SELECT d.id FROM definition d WHERE d.team_id = ${TEAM} AND ${IS_TEMPLATE} AND ${DEFINITION_KEY} = ${key})`;
}

/** The findings `f` of the templates or rules with this array of keys, as `knowledgeWhere` gives them. */
export function findingsForRules(keys: Sql): Sql {
  return sql`f.definition_id IN (SELECT d.id FROM unnest(${keys}) rule (key) JOIN definition d
    ON d.team_id = ${TEAM} AND ${DEFINITION_KEY} = split_part(rule.key, ${BEFORE_TOOL}, 1) AND ${RULE_KEY} = rule.key)`;
}

/** The findings `f` that name a CVE, or whose template does. */
export function findingsForCve(cveId: Sql): Sql {
  const named = sql`ARRAY[${cveId}::text COLLATE "default"]`;
  return sql`f.definition_id IN (
    SELECT d.id FROM definition d WHERE d.team_id = ${TEAM} AND (d.cve_ids @> ${named}
      OR ${IS_TEMPLATE} AND ${DEFINITION_KEY} IN (SELECT t.key FROM template t WHERE t.cve_ids @> ${named} AND ${IN_SCOPE.EFFECTIVE})))`;
}
