import { allOf, sql, TEAM } from '../../db/sql.js';
import type { Severity } from '../../primitives/vocabulary.js';
import { findingConditions, type FindingFilter } from '../linked-filters.js';
import { byNumber, type List, type ParentLink } from '../lists/list.js';
import { IS_LIVE } from './finding-conditions.js';
import { findingsForTemplate, knowledgeWhere } from './knowledge.js';
import { urgencyOf } from './priority.js';

/** The live findings of one template, described by the most urgent of them. */
export interface Fix {
  /** The template's id, in lower case. */
  id: string;
  findingCount: number;
  definitionId: string;
  severity: Severity;
}

export const FIX_LIST: List<FindingFilter, 'PRIORITY' | 'FINDING_COUNT'> = {
  table: 'fix',
  alias: 'fix',
  derive: (filter) => sql`(
    SELECT DISTINCT ON (k.key) k.key AS id, alike.definition_id AS "definitionId", alike.severity,
      (sum(alike.count) OVER (PARTITION BY k.key))::int AS "findingCount", ${urgencyOf(sql`alike.severity`)} AS urgency
    FROM (
      SELECT f.definition_id, f.severity, count(*) FROM finding f
      WHERE f.team_id = ${TEAM} AND ${allOf([IS_LIVE, ...findingConditions(filter)])} GROUP BY 1, 2
    ) alike JOIN ${knowledgeWhere(sql`TRUE`)} k ON k.id = alike.definition_id
    ORDER BY k.key, urgency, alike.count DESC, alike.definition_id)`,
  conditions: () => [],
  sortKeys: { PRIORITY: byNumber(sql`fix.urgency`), FINDING_COUNT: byNumber(sql`fix."findingCount"`) },
  defaultOrder: [
    { field: 'PRIORITY', direction: 'ASC' },
    { field: 'FINDING_COUNT', direction: 'DESC' },
  ],
};

export const FINDINGS_OF_FIX: ParentLink = {
  condition: allOf([IS_LIVE, findingsForTemplate(sql`parent.id`)]),
};
