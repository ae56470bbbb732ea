import { sql } from '../../db/sql.js';
import { findingConditions, type FindingFilter } from '../linked-filters.js';
import { byNumber, byText, byTime, type List, type ParentLink } from '../lists/list.js';
import { matchedByScan } from './finding-conditions.js';
import { findingsForCve, findingsForTemplate, knowledgeWhere } from './knowledge.js';
import { urgencyOf } from './priority.js';

const sortKeys = {
  FIRST_SEEN: byTime(sql`f.first_seen_at`),
  LAST_SEEN: byTime(sql`f.last_seen_at`),
  UPDATED: byTime(sql`f.updated_at`),
  SEVERITY: { expression: sql`f.severity`, type: 'severity' },
  PRIORITY: {
    ...byNumber(urgencyOf(sql`f.severity`)),
    // OFFSET keeps it a subquery, whose answer the planner can remember for each definition.
    join: sql`CROSS JOIN LATERAL (${knowledgeWhere(sql`d.id = f.definition_id`)} OFFSET 0) k`,
  },
  STATUS: { expression: sql`f.status`, type: 'finding_status' },
  NAME: byText(sql`f.name`),
  TEMPLATE: byText(sql`f.template_slug`),
  HOST: { expression: sql`f.host`, type: 'text' },
  PORT: byNumber(sql`f.port`),
  TARGET: byText(sql`f.target`),
};

export const FINDING_LIST: List<FindingFilter, keyof typeof sortKeys> = {
  table: 'finding',
  alias: 'f',
  conditions: findingConditions,
  sortKeys,
  defaultOrder: [{ field: 'FIRST_SEEN', direction: 'DESC' }],
};

export const FINDINGS_OF_ASSET: ParentLink = {
  parentTable: 'asset',
  condition: sql`f.host = parent.host AND f.port = parent.port`,
};

export const FINDINGS_OF_SCAN: ParentLink = { parentTable: 'scan', condition: matchedByScan(sql`parent.id`) };

export const FINDINGS_OF_TEMPLATE: ParentLink = {
  parentTable: 'template',
  condition: findingsForTemplate(sql`parent.key`),
};

export const FINDINGS_OF_VULNERABILITY: ParentLink = { condition: findingsForCve(sql`parent.id`) };
