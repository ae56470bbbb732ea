import { sql, type Sql, TEAM } from '../../db/sql.js';
import { DUE_AT, knownByEndOf, matchedByScan } from '../filters/finding-conditions.js';
import { findingsForCve, findingsForTemplate, knowledgeWhere } from '../filters/knowledge.js';
import { type Expanded, findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import { urgencyOf } from '../filters/priority.js';
import { expandingGroups, prepareFindingFilter } from '../filters/saved-filters.js';
import { byNumber, byText, byTime, type ParentLink, type SortKey } from '../lists/list.js';
import { countOf, groupsBy } from './tally.js';

// OFFSET keeps it a subquery, whose answer the planner can remember for each definition.
const WITH_KNOWLEDGE = sql`CROSS JOIN LATERAL (${knowledgeWhere(sql`d.id = f.definition_id`)} OFFSET 0) k`;
const URGENCY = urgencyOf(sql`f.severity`);

/** A text that a finding has copied from its definition. */
function byDefinition(column: Sql, original: Sql): (filter: Expanded<FindingFilter>) => SortKey {
  const join = sql`JOIN definition d ON d.team_id = ${TEAM} AND d.id = f.definition_id`;
  return (filter) => ({ ...byText(column), groups: groupsBy(filter, byText(original).expression, join) });
}

const sortKeys = {
  FIRST_SEEN: byTime(sql`f.first_seen_at`),
  LAST_SEEN: byTime(sql`f.last_seen_at`),
  UPDATED: byTime(sql`f.updated_at`),
  DUE_AT: byTime(DUE_AT),
  SEVERITY: { expression: sql`f.severity`, type: 'severity' },
  PRIORITY: (filter: Expanded<FindingFilter>): SortKey => ({
    ...byNumber(URGENCY),
    join: WITH_KNOWLEDGE,
    groups: groupsBy(filter, URGENCY, sql`JOIN ${knowledgeWhere(sql`TRUE`)} k ON k.id = f.definition_id`),
  }),
  STATUS: { expression: sql`f.status`, type: 'finding_status' },
  NAME: byDefinition(sql`f.name`, sql`d.name`),
  TEMPLATE: byDefinition(sql`f.template_slug`, sql`d.slug`),
  HOST: { expression: sql`f.host`, type: 'text' },
  PORT: byNumber(sql`f.port`),
  TARGET: byText(sql`f.target`),
};

export const FINDING_LIST = expandingGroups<FindingFilter, keyof typeof sortKeys>(
  {
    table: 'finding',
    alias: 'f',
    conditions: findingConditions,
    count: countOf,
    sortKeys,
    defaultOrder: [{ field: 'FIRST_SEEN', direction: 'DESC' }],
  },
  prepareFindingFilter,
);

export const FINDINGS_OF_ASSET: ParentLink = {
  parentTable: 'asset',
  condition: sql`f.host = parent.host AND f.port = parent.port`,
};

export const FINDINGS_OF_SCAN: ParentLink = {
  condition: matchedByScan(sql`parent.id`),
  implied: knownByEndOf(sql`parent.id`),
  count: sql`(SELECT count(*)::int FROM scan_match WHERE team_id = ${TEAM} AND scan_id = parent.id)`,
};

export const FINDINGS_OF_TEMPLATE: ParentLink = {
  parentTable: 'template',
  condition: findingsForTemplate(sql`parent.key`),
  fitsOwnCount: true,
};

export const FINDINGS_OF_VULNERABILITY: ParentLink = {
  condition: findingsForCve(sql`parent.id`),
  fitsOwnCount: true,
};
