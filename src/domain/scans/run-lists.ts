import { type Enumeration, Prisma, type RunStatus, type Scan } from '../../db/generated/prisma/client.js';
import { linkToValue } from '../../db/links.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { sql, type Sql, TEAM } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { lowerCased } from '../../primitives/text.js';
import { compileFilter, contains, type FilterOf, is, type TimeRange, within } from '../lists/conditions.js';
import { byText, byTime, type List, type ParentLink } from '../lists/list.js';

export type ScanFilter = FilterOf<typeof RUN_CONDITIONS> & Optional<{ isLatestOfSeries: boolean }>;
export type EnumerationFilter = ScanFilter & Optional<{ isStanding: boolean }>;

const RUN_CONDITIONS = {
  ids: (ids: string[]) => sql`run.id = ANY(${ids}::text[])`,
  search: (text: string) => contains(sql`run.name`, text),
  statuses: (statuses: RunStatus[]) => sql`run.status = ANY(${statuses}::run_status[])`,
  created: (range: TimeRange) => within(sql`run.created_at`, range),
  series: (names: string[]) => sql`run.series = ANY(${lowerCased(names)}::text[])`,
};

const latestOfSeriesIn =
  (table: Sql) =>
  (isIt: boolean): Sql =>
    is(
      sql`run.id IN (
    SELECT DISTINCT ON (series) id FROM ${table} WHERE team_id = ${TEAM} AND series IS NOT NULL ORDER BY series, created_at DESC, id DESC)`,
      isIt,
    );

const sortKeys = {
  CREATED: byTime(sql`run.created_at`),
  UPDATED: byTime(sql`run.updated_at`),
  NAME: byText(sql`run.name`),
  STATUS: { expression: sql`run.status`, type: 'run_status' },
};

export const SCAN_LIST: List<ScanFilter, keyof typeof sortKeys> = {
  table: 'scan',
  alias: 'run',
  conditions: (filter) =>
    compileFilter({ ...RUN_CONDITIONS, isLatestOfSeries: latestOfSeriesIn(sql`scan`) }, filter),
  sortKeys,
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

export const ENUMERATION_LIST: List<EnumerationFilter, keyof typeof sortKeys> = {
  ...SCAN_LIST,
  table: 'enumeration',
  conditions: (filter) =>
    compileFilter(
      {
        ...RUN_CONDITIONS,
        isLatestOfSeries: latestOfSeriesIn(sql`enumeration`),
        isStanding: (isIt: boolean) => is(sql`run.is_standing`, isIt),
      },
      filter,
    ),
};

const MATCHES_OF_FINDING = sql`FROM scan_match m WHERE m.team_id = ${TEAM} AND m.finding_id = parent.id`;
const LINKS_OF_ASSET = sql`FROM enumeration_asset e WHERE e.team_id = ${TEAM} AND e.asset_id = parent.id`;

export const SCANS_OF_FINDING: ParentLink = {
  parentTable: 'finding',
  condition: sql`run.id IN (SELECT m.scan_id ${MATCHES_OF_FINDING})`,
};

export const ENUMERATIONS_OF_ASSET: ParentLink = {
  parentTable: 'asset',
  condition: sql`run.id IN (SELECT e.enumeration_id ${LINKS_OF_ASSET})`,
};

/** "Latest" goes by the records' own times, then by arrival. */
export const LATEST_SCAN_ID = linkToValue<'id', string | null>(
  { name: 'latestScanId', by: { id: 'text' } },
  sql`(SELECT m.scan_id ${MATCHES_OF_FINDING} ORDER BY m.seen_at DESC, m.scan_id DESC LIMIT 1)`,
);

export const LATEST_ENUMERATION_ID = linkToValue<'id', string | null>(
  { name: 'latestEnumerationId', by: { id: 'text' } },
  sql`(SELECT e.enumeration_id ${LINKS_OF_ASSET} ORDER BY e.seen_at DESC, e.enumeration_id DESC LIMIT 1)`,
);

export const findScans = findByIds(rowFinder<Scan>('scan', Prisma.ScanScalarFieldEnum));

export const findEnumerations = findByIds(
  rowFinder<Enumeration>('enumeration', Prisma.EnumerationScalarFieldEnum),
);
