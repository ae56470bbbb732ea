// What has become of a finding in a span of time. These go by when Glacis learned of a change, not by the scanner's
// clock, so that a late import cannot slip between two reviews.
import type { FindingEvent } from '../../db/generated/prisma/client.js';
import { allOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { IS_LIVE } from './finding-conditions.js';
import { knownAs } from './knowledge.js';

export interface Span {
  since: Sql;
  until: Sql;
}

export function inSpan(time: Sql, { since, until }: Span): Sql {
  return sql`${time} >= ${since} AND ${time} < ${until}`;
}

/** It had this event in the span, and its latest by the span's end was none of the others. */
function cameTo(span: Span, event: FindingEvent, ...undoing: FindingEvent[]): Sql {
  return sql`f.id IN (
    SELECT c.finding_id FROM finding_change c
    WHERE c.team_id = ${TEAM} AND ${inSpan(sql`c.created_at`, span)} AND c.event <> 'CREATED' GROUP BY 1
    HAVING bool_or(c.event = ${event}::finding_event) AND max(c.id) = max(c.id) FILTER (WHERE c.event <> ALL(${undoing}::finding_event[])))`;
}

/** Conditions over `finding f`. */
export const FINDING_NEWS = {
  ARRIVED: (span: Span): Sql => inSpan(sql`f.created_at`, span),
  FIXED: (span: Span): Sql => cameTo(span, 'FIXED', 'REGRESSED', 'REOPENED', 'DISMISSED'),
  REGRESSED: (span: Span): Sql => cameTo(span, 'REGRESSED', 'FIXED', 'DISMISSED'),
  // The catalogue gives only the day of an addition, so all of the first day counts. So does a late sync.
  EXPLOITED: (span: Span): Sql =>
    allOf([
      IS_LIVE,
      knownAs(sql`EXISTS (
        SELECT 1 FROM vulnerability v, jsonb_array_elements(v.kev_entries) entry
        WHERE v.id = ANY(k."kevIds") AND (${inSpan(sql`v.kev_learned_at`, span)}
          OR ${inSpan(sql`(entry->>'addedAt')::timestamptz`, { ...span, since: sql`date_trunc('day', ${span.since}, 'UTC')` })}))`),
    ]),
  INCONCLUSIVE: (span: Span): Sql =>
    allOf([
      sql`f.check_verdict = 'INCONCLUSIVE'`,
      sql`${inSpan(sql`f.checked_at`, span)} OR f.id IN (
        SELECT m.finding_id FROM scan_miss m JOIN import_receipt r ON r.team_id = m.team_id AND r.id = m.receipt_id
        WHERE m.team_id = ${TEAM} AND m.verdict = 'INCONCLUSIVE' AND ${inSpan(sql`r.updated_at`, span)})`,
    ]),
};

export interface FindingNews {
  kind: keyof typeof FINDING_NEWS;
  since: Date;
}

/** The same for a span without an end, where the finding's status tells what came last. */
const NEWS_UNTIL_NOW: typeof FINDING_NEWS = {
  ...FINDING_NEWS,
  FIXED: ({ since }) => sql`f.status = 'FIXED' AND f.fix_logged_at >= ${since}`,
  REGRESSED: ({ since }) => sql`${IS_LIVE} AND f.id IN (
    SELECT c.finding_id FROM finding_change c WHERE c.team_id = ${TEAM} AND c.created_at >= ${since} AND c.event = 'REGRESSED')`,
};

export function hasNews({ kind, since }: FindingNews): Sql {
  return NEWS_UNTIL_NOW[kind]({ since: sql`${since}::timestamptz`, until: sql`'infinity'` });
}
