import { sql, TEAM, type TeamSql } from '../../db/sql.js';
import { type PathPattern, readPathPatterns } from '../../importers/templates/path-patterns.js';
import { distinct } from '../../primitives/text.js';

/** By a template's id in lower case. */
export type PatternsByTemplate = Map<string, PathPattern[]>;

/** What the library, the team's own templates and the sources that scanners sent say about these templates' paths. */
export async function loadPathPatterns(tx: TeamSql, slugs: readonly string[]): Promise<PatternsByTemplate> {
  const keys = distinct(slugs.map((slug) => slug.toLowerCase()));
  const rows = await tx.query<{ key: string; source: Buffer | null; encoded: string | null }>(sql`
    SELECT key, source, NULL AS encoded FROM template
    WHERE (team_id = ${TEAM} OR team_id IS NULL) AND key = ANY(${keys}::text[]) AND protocol = 'http'
    UNION ALL
    SELECT lower(slug), NULL, encoded_source FROM definition
    WHERE team_id = ${TEAM} AND lower(slug) = ANY(${keys}::text[]) AND encoded_source IS NOT NULL`);
  const patterns: PatternsByTemplate = new Map(keys.map((key) => [key, []]));
  for (const { key, source, encoded } of rows)
    patterns.get(key)?.push(...readPathPatterns(source ?? Buffer.from(encoded ?? '', 'base64'), key));
  return patterns;
}
