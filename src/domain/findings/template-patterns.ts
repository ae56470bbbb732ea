import { anyOf, sql, TEAM, type TeamSql } from '../../db/sql.js';
import { type PathPattern, RANDOM_WORDS, readPathPatterns } from '../../importers/templates/path-patterns.js';
import { distinct } from '../../primitives/text.js';
import { DEFINITION_KEY } from '../filters/knowledge.js';

/** By a template's id in lower case. */
export type PatternsByTemplate = Map<string, PathPattern[]>;

/** What the library, the team's own templates and the sources that scanners sent say about these templates' paths. */
export async function loadPathPatterns(tx: TeamSql, slugs: readonly string[]): Promise<PatternsByTemplate> {
  const keys = distinct(slugs.map((slug) => slug.toLowerCase()));
  const rows = await tx.query<{ key: string; source: Buffer | null; encoded: string | null }>(sql`
    SELECT key, source, NULL AS encoded FROM template
    WHERE (team_id = ${TEAM} OR team_id IS NULL) AND key = ANY(${keys}::text[]) AND protocol = 'http'
      AND ${anyOf(RANDOM_WORDS.map((word) => sql`position(${Buffer.from(word)}::bytea IN source) > 0`))}
    UNION ALL
    SELECT lower(slug), NULL, encoded_source FROM definition d
    WHERE team_id = ${TEAM} AND ${DEFINITION_KEY} = ANY(${keys}::text[]) AND encoded_source IS NOT NULL`);
  const patterns: PatternsByTemplate = new Map(keys.map((key) => [key, []]));
  for (const { key, source, encoded } of rows)
    patterns.get(key)?.push(...readPathPatterns(source ?? Buffer.from(encoded ?? '', 'base64'), key));
  return patterns;
}
