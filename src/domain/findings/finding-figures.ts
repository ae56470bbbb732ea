import { visibleRows } from '../../db/shared-tables.js';
import { allOf, sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { newSince } from '../../primitives/time.js';
import { type FindingStatus, type Severity, TEMPLATE_TOOLS } from '../../primitives/vocabulary.js';
import { knowledgeWhere } from '../filters/knowledge.js';
import { findingConditions, type FindingFilter } from '../filters/linked-filters.js';
import { LAST_TIER, tierOf } from '../filters/priority.js';
import { prepareFindingFilter } from '../filters/saved-filters.js';
import { type BucketPage, pageOfBuckets, type Paging } from '../lists/buckets.js';
import { rowsByDefinition } from './tally.js';

async function selected(db: TeamDb, given: FindingFilter | null | undefined): Promise<Sql> {
  const filter = await prepareFindingFilter(db, given ?? {});
  return sql`FROM finding f WHERE ${visibleRows('finding', 'f')} AND ${allOf(findingConditions(filter))}`;
}

const ofDefinition = (column: Sql, definitions: Sql): Sql =>
  sql`(SELECT ${column} FROM ${definitions} d WHERE d.id = f.definition_id)`;

/** As the filter `templates` takes it. */
const RULE_OF_FINDING = sql`CASE WHEN f.tool = ANY(${TEMPLATE_TOOLS}::text[]) THEN f.template_slug ELSE f.tool || ':' || f.template_slug END`;

/** The values that the finding `f` has. */
const ATTRIBUTES = {
  TEMPLATE: RULE_OF_FINDING,
  SEVERITY: sql`lower(f.severity::text)`,
  STATUS: sql`lower(f.status::text)`,
  VERDICT: sql`lower(f.check_verdict::text)`,
  TOOL: sql`f.tool`,
  OWNER: sql`(SELECT o.name FROM asset_owner o WHERE o.team_id = ${TEAM} AND o.id = f.owner_id)`,
  HOST: sql`f.host`,
  PORT: sql`nullif(f.port, 0)::text`,
  TARGET: sql`f.target`,
  LABELS: sql`unnest(f.labels)`,
  TAGS: sql`unnest(${ofDefinition(sql`d.tags`, sql`(SELECT id, tags FROM definition WHERE team_id = ${TEAM})`)})`,
  CATEGORY: ofDefinition(sql`d.category`, knowledgeWhere(sql`TRUE`)),
};

export type FindingAttribute = keyof typeof ATTRIBUTES;

export interface FindingBucket {
  value: string;
  name: string;
  severity: Severity;
  count: number;
  newCount: number;
}

export async function bucketFindings(
  store: TeamDb,
  { groupBy, filter, ...paging }: Paging & { groupBy: FindingAttribute; filter?: FindingFilter | null },
): Promise<BucketPage<FindingBucket>> {
  const buckets = sql`
    SELECT lower(value) COLLATE "C" AS key, min(value COLLATE "C") AS value, max(severity) AS severity,
      min(${groupBy === 'TEMPLATE' ? sql`name` : sql`value`} COLLATE "C") AS name,
      count(*)::int AS count, (count(*) FILTER (WHERE first_seen_at >= ${newSince()}))::int AS "newCount"
    FROM (SELECT ${ATTRIBUTES[groupBy]} AS value, f.name, f.severity, f.first_seen_at ${await selected(store, filter)}) member
    WHERE value <> '' GROUP BY 1`;
  return pageOfBuckets(store, buckets, sql`count DESC`, paging);
}

export interface PriorityCount {
  priority: number;
  count: number;
}

/** Every tier, the most urgent first. */
export async function countByPriority(
  store: TeamDb,
  filter: FindingFilter | null | undefined,
): Promise<PriorityCount[]> {
  const { rows, count } = rowsByDefinition(await prepareFindingFilter(store, filter ?? {}));
  return store.query<PriorityCount>(sql`
    SELECT priority, coalesce(counted.count, 0)::int AS count FROM generate_series(1, ${LAST_TIER}::int) priority
    LEFT JOIN (
      SELECT ${tierOf(sql`alike.severity`)} AS priority, sum(alike.count) AS count
      FROM (SELECT f.definition_id, f.severity, sum(${count}) AS count FROM ${rows} GROUP BY 1, 2) alike
      JOIN ${knowledgeWhere(sql`TRUE`)} k ON k.id = alike.definition_id GROUP BY 1) counted USING (priority)
    ORDER BY priority`);
}

export interface FindingStats {
  findingCount: number;
  goneCount: number;
  regressionCount: number;
  newCount: number;
  targetCount: number;
  templateCount: number;
  cveCount: number;
  scanCount: number;
  bySeverity: Partial<Record<Severity, number>> | null;
  byStatus: Partial<Record<FindingStatus, number>> | null;
}

export async function findingStats(
  store: TeamDb,
  filter: FindingFilter | null | undefined,
): Promise<Partial<FindingStats>> {
  const countsBy = (column: Sql): Sql =>
    sql`(SELECT json_object_agg(value, n) FROM (SELECT ${column} AS value, count(*) n FROM found GROUP BY 1) counts)`;
  const [stats] = await store.query<FindingStats>(sql`
    WITH found AS (
      SELECT f.id, f.definition_id, ${RULE_OF_FINDING} AS template_slug, f.target, f.severity, f.status, f.missed_at > f.last_seen_at AS is_gone, f.is_regression,
        f.first_seen_at ${await selected(store, filter)})
    SELECT count(*)::int AS "findingCount",
      (count(*) FILTER (WHERE is_gone))::int AS "goneCount",
      (count(*) FILTER (WHERE is_regression))::int AS "regressionCount",
      (count(*) FILTER (WHERE first_seen_at >= ${newSince()}))::int AS "newCount",
      count(DISTINCT target COLLATE "C")::int AS "targetCount", count(DISTINCT template_slug)::int AS "templateCount",
      (SELECT count(DISTINCT cve)::int
        FROM ${knowledgeWhere(sql`d.id IN (SELECT definition_id FROM found)`)} k, unnest(k."cveIds") cve) AS "cveCount",
      (SELECT count(DISTINCT m.scan_id)::int FROM scan_match m
        WHERE m.team_id = ${TEAM} AND m.finding_id IN (SELECT id FROM found)) AS "scanCount",
      ${countsBy(sql`severity`)} AS "bySeverity", ${countsBy(sql`status`)} AS "byStatus"
    FROM found`);
  return stats ?? {};
}
