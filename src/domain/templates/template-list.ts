import { sql, type Sql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { lowerCased } from '../../primitives/text.js';
import type { Severity } from '../../primitives/vocabulary.js';
import { IN_SCOPE, type TemplateScope } from '../filters/knowledge.js';
import { compileFilter, type FilterOf, overlaps, type TimeRange, within } from '../lists/conditions.js';
import { byNumber, byText, byTime, type List, type ParentLink, type SortKey } from '../lists/list.js';
import { queryCondition } from '../lists/query-conditions.js';
import { relevanceTo, TEMPLATE_VOCABULARY } from './template-query.js';

export type TemplateFilter = FilterOf<typeof CONDITIONS> & Optional<{ scope: TemplateScope }>;

const CONDITIONS = {
  ids: (ids: string[]) => sql`t.id = ANY(${ids}::text[])`,
  slugs: (slugs: string[]) => sql`t.key = ANY(${lowerCased(slugs)}::text[])`,
  query: (text: string) => queryCondition(text, TEMPLATE_VOCABULARY),
  authors: (authors: string[]) => overlaps(sql`t.authors`, authors),
  tags: (tags: string[]) => overlaps(sql`t.tags`, tags),
  severities: (severities: Severity[]) =>
    sql`coalesce(t.severity, 'UNKNOWN') = ANY(${severities}::severity[])`,
  protocols: (protocols: string[]) => sql`t.protocol = ANY(${lowerCased(protocols)}::text[])`,
  created: (range: TimeRange) => within(sql`t.created_at`, range),
};

export function templateConditions(filter: TemplateFilter): Sql[] {
  return [IN_SCOPE[filter.scope ?? 'EFFECTIVE'], ...compileFilter(CONDITIONS, filter)];
}

const byScore = (column: Sql): SortKey => ({ expression: sql`coalesce(${column}, -1)`, type: 'float8' });

const sortKeys = {
  RELEVANCE: (filter: TemplateFilter) => byNumber(sql`(${relevanceTo(filter.query ?? '')})`),
  CREATED: byTime(sql`t.created_at`),
  UPDATED: byTime(sql`t.updated_at`),
  SLUG: { expression: sql`t.key`, type: 'text' },
  NAME: byText(sql`t.name`),
  SEVERITY: { expression: sql`coalesce(t.severity, 'UNKNOWN')`, type: 'severity' },
  PROTOCOL: byText(sql`t.protocol`),
  DIRECTORY: byText(sql`t.directory`),
  FILENAME: byText(sql`t.filename`),
  AUTHOR: byText(sql`t.authors[1]`),
  VENDOR: byText(sql`t.vendor`),
  PRODUCT: byText(sql`t.product`),
  CVSS_SCORE: byScore(sql`t.cvss_score`),
  EPSS_SCORE: byScore(sql`t.epss_score`),
};

export const TEMPLATE_LIST: List<TemplateFilter, keyof typeof sortKeys> = {
  table: 'template',
  alias: 't',
  conditions: templateConditions,
  sortKeys,
  defaultOrder: [
    { field: 'RELEVANCE', direction: 'DESC' },
    { field: 'CREATED', direction: 'DESC' },
    { field: 'SLUG', direction: 'ASC' },
  ],
};

export const TEMPLATES_OF_VULNERABILITY: ParentLink = {
  condition: sql`t.cve_ids @> ARRAY[parent.id COLLATE "default"]`,
};
