import { anyOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { lowerCased } from '../../primitives/text.js';
import {
  type FindingStatus,
  LIVE_STATUSES,
  type Resolution,
  type Severity,
  type Verdict,
} from '../../primitives/vocabulary.js';
import { endpointConditions, equalsAny, is, overlaps, type TimeRange, within } from '../lists/conditions.js';
import { knownAs, RULE_ID } from './knowledge.js';
import { hasPriority } from './priority.js';

export const IS_LIVE: Sql = sql`f.status = ANY(${LIVE_STATUSES}::finding_status[])`;

/** Written as its index has it. A finding without a deadline comes last. */
export const DUE_AT: Sql = sql`coalesce(f.due_at, 'infinity')`;

export const isOverdue = (): Sql => sql`${DUE_AT} <= ${new Date()}`;

/** Over `finding_request r`. It lapses when its finding is closed, or accepted anew, in another way. */
export const IS_WAITING: Sql = sql`r.outcome IS NULL AND NOT EXISTS (
  SELECT FROM finding_change c WHERE c.team_id = ${TEAM} AND c.finding_id = r.finding_id AND c.id > r.id
    AND c.kind = 'STATUS' AND upper(c.new_value) <> ALL(${LIVE_STATUSES}::text[]))`;

function hasDefinition(condition: Sql): Sql {
  return sql`f.definition_id IN (SELECT d.id FROM definition d WHERE d.team_id = ${TEAM} AND ${condition})`;
}

function matchesOf(scanId: Sql): Sql {
  return sql`FROM scan_match m WHERE m.team_id = ${TEAM} AND m.scan_id = ${scanId}`;
}

export function matchedByScan(scanId: Sql): Sql {
  return sql`EXISTS (SELECT 1 ${matchesOf(scanId)} AND m.finding_id = f.id)`;
}

/** True of all that a scan matched. It lets a newest-first page of an old scan skip the newer findings. */
export function knownByEndOf(scanId: Sql): Sql {
  return sql`f.first_seen_at <= (SELECT max(m.seen_at) ${matchesOf(scanId)})`;
}

/** One of its episodes has this time within the range. */
function hadEpisode(time: Sql, range: TimeRange): Sql | undefined {
  const isWithin = within(time, range);
  return (
    isWithin &&
    sql`f.id IN (SELECT p.finding_id FROM episode_part p WHERE p.team_id = ${TEAM} AND ${isWithin})`
  );
}

/** Over the table `finding f`. */
export const FINDING_CONDITIONS = {
  ...endpointConditions(sql`f`),
  severities: (severities: Severity[]) => sql`f.severity = ANY(${severities}::severity[])`,
  statuses: (statuses: FindingStatus[]) => sql`f.status = ANY(${statuses}::finding_status[])`,
  isLive: (isLive: boolean) => is(IS_LIVE, isLive),
  resolutions: (resolutions: Resolution[]) => sql`f.resolution = ANY(${resolutions}::resolution[])`,
  fixedAt: (range: TimeRange) => within(sql`CASE WHEN f.status = 'FIXED' THEN f.fixed_at END`, range),
  wasOpened: (range: TimeRange) => hadEpisode(sql`CASE WHEN p.is_opening THEN p.starts_at END`, range),
  wasClosed: (range: TimeRange) => hadEpisode(sql`CASE WHEN p.closure IS NOT NULL THEN p.ends_at END`, range),
  hasWaitingRequest: (hasOne: boolean) =>
    is(
      sql`EXISTS (SELECT FROM finding_request r WHERE r.team_id = ${TEAM} AND r.finding_id = f.id AND ${IS_WAITING})`,
      hasOne,
    ),
  isMissing: (isMissing: boolean) => is(sql`f.missing_since IS NOT NULL`, isMissing),
  isOverdue: (isIt: boolean) => is(isOverdue(), isIt),
  verdicts: (verdicts: Verdict[]) => sql`f.check_verdict = ANY(${verdicts}::verdict[])`,
  templates: (names: string[]) =>
    hasDefinition(
      anyOf([equalsAny(RULE_ID, names), sql`d.tool IS NULL AND ${equalsAny(sql`d.name`, names)}`]),
    ),
  tools: (tools: string[]) => sql`f.tool = ANY(${lowerCased(tools)}::text[])`,
  tags: (tags: string[]) => hasDefinition(overlaps(sql`d.tags`, tags)),
  categories: (categories: string[]) => knownAs(sql`k.category = ANY(${lowerCased(categories)}::text[])`),
  cveIds: (ids: string[]) => knownAs(sql`k."cveIds" && ${ids.map((id) => id.trim().toUpperCase())}::text[]`),
  priorities: hasPriority,
  isKnownExploited: (isIt: boolean) => knownAs(is(sql`k."isKnownExploited"`, isIt)),
  minEpssScore: (score: number) => knownAs(sql`k."epssScore" >= ${score}::float8`),
  scanId: (scanId: string) => sql`${matchedByScan(sql`${scanId}`)} AND ${knownByEndOf(sql`${scanId}`)}`,
  isRegression: (isRegression: boolean) => is(sql`f.is_regression`, isRegression),
  hasTicket: (hasTicket: boolean) => is(sql`f.tickets IS NOT NULL`, hasTicket),
};
