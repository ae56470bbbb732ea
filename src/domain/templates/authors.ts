import { SHARED } from '../../db/shared-tables.js';
import { allOf, commaSeparated, raw, sql, type Sql, type TeamSql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { SEVERITIES } from '../../primitives/vocabulary.js';
import { byNumber, byText, type List } from '../lists/list.js';
import { templateConditions, type TemplateFilter } from './template-list.js';

export const CONTRIBUTION_KINDS = ['KEV', 'CVE', 'DAST', 'CLOUD', 'OTHER'] as const;
export type ContributionKind = (typeof CONTRIBUTION_KINDS)[number];

export type Author = { id: string; score: number; templateCount: number } & Record<ContributionKind, number>;

export type AuthorFilter = Optional<{ templates: TemplateFilter; kinds: ContributionKind[] }>;

/** A template is of the first kind that fits. */
const KIND = sql`CASE WHEN 'kev' = ANY(t.tags) THEN 'KEV' WHEN t.cve_ids <> '{}' THEN 'CVE'
  WHEN 'dast' = ANY(t.tags) OR t.directory || '/' LIKE 'dast/%' THEN 'DAST'
  WHEN 'cloud' = ANY(t.tags) OR t.directory || '/' LIKE 'cloud/%' THEN 'CLOUD' ELSE 'OTHER' END`;

/** From 1 for info or unknown to 5 for critical. */
const POINTS = sql`greatest(1, array_position(${SEVERITIES}::text[], t.severity::text) - 1)`;

function authorsOf({ templates, kinds }: AuthorFilter): Sql {
  return sql`(
    SELECT name COLLATE "C" AS id, sum(points)::int AS score, count(*)::int AS "templateCount",
      ${commaSeparated(CONTRIBUTION_KINDS.map((kind) => sql`count(*) FILTER (WHERE kind = ${kind})::int AS ${raw(`"${kind}"`)}`))}
    FROM (
      SELECT unnest(t.authors) AS name, ${KIND} AS kind, ${POINTS} AS points
      FROM template t WHERE ${SHARED} AND ${allOf(templateConditions({ ...templates, scope: 'PUBLIC' }))}
    ) credit WHERE kind = ANY(${kinds?.length ? kinds : CONTRIBUTION_KINDS}::text[]) GROUP BY name)`;
}

export const AUTHOR_LIST: List<AuthorFilter, 'SCORE' | 'TEMPLATE_COUNT' | 'NAME'> = {
  table: 'template author',
  alias: 'author',
  derive: authorsOf,
  conditions: () => [],
  sortKeys: {
    SCORE: byNumber(sql`author.score`),
    TEMPLATE_COUNT: byNumber(sql`author."templateCount"`),
    NAME: byText(sql`author.id`),
  },
  defaultOrder: [
    { field: 'SCORE', direction: 'DESC' },
    { field: 'NAME', direction: 'ASC' },
  ],
};

export function findAuthors(
  db: TeamSql,
  ids: string[],
  { filter }: { filter: AuthorFilter },
): Promise<Author[]> {
  return db.query<Author>(sql`SELECT * FROM ${authorsOf(filter)} author WHERE id = ANY(${ids}::text[])`);
}
