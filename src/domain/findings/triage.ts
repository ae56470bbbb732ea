// What a person does to findings.
import type { ChangeKind } from '../../db/generated/prisma/client.js';
import { empty, raw, sql, type Sql, TEAM } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { requireText } from '../../primitives/text.js';
import { type FindingStatus, isLive, TRACKER_ALIASES } from '../../primitives/vocabulary.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { type BulkResult, findingsToChange } from '../filters/bulk-guard.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import type { FindingFilter } from '../filters/linked-filters.js';
import { changedLabels, type LabelChange } from '../lists/labels.js';
import { announceFindings } from '../webhooks/announce.js';

type Reasoned = Optional<{ reason: string }>;

interface Edit extends Reasoned {
  kind: ChangeKind;
  column: string;
  /** An expression over the finding `f`. */
  newValue: Sql;
  /** Spells a value of the column for the history. */
  describe(value: Sql): Sql;
  alsoSet?: Sql;
  status?: FindingStatus;
}

/** One statement changes the findings and writes their history, so neither happens without the other. */
async function editFindings(actor: Actor, filter: FindingFilter, edit: Edit): Promise<BulkResult> {
  const condition = await findingsToChange(actor.store, filter);
  const reason = edit.reason?.trim() ? requireText(edit.reason, 'reason', LIMITS.reasonLength) : null;
  const column = raw(edit.column);
  return actor.store.write(async (tx) => {
    const now = new Date();
    const isSpared =
      edit.status && edit.status !== 'OPEN' && !filter.ids && !filter.statuses?.includes('FIXED')
        ? sql`f.status = 'FIXED'`
        : sql`FALSE`;
    const hasNewReason = sql`${Boolean(edit.status && reason)} AND ${reason} IS DISTINCT FROM (
        SELECT c.reason FROM finding_change c
        WHERE c.team_id = ${TEAM} AND c.finding_id = m.id AND c.kind = 'STATUS' ORDER BY c.id DESC LIMIT 1)`;
    const event =
      edit.status === 'FIXED' ? 'FIXED' : edit.status && (isLive(edit.status) ? 'REOPENED' : 'DISMISSED');
    const [result] = await tx.query<BulkResult & { movedIds: string[] }>(sql`
      WITH matched AS MATERIALIZED (
        SELECT f.id, f.${column} AS old_value, ${edit.newValue} AS new_value, ${IS_LIVE} AS was_live
        FROM finding f WHERE f.team_id = ${TEAM} AND ${condition} AND NOT ${isSpared}
      ), changed AS (
        UPDATE finding f SET ${column} = m.new_value, updated_at = ${now} ${edit.alsoSet ?? empty}
        FROM matched m WHERE f.team_id = ${TEAM} AND f.id = m.id AND m.new_value IS DISTINCT FROM m.old_value
      ), recorded AS (
        INSERT INTO finding_change (team_id, finding_id, kind, event, old_value, new_value, reason, user_id, created_at)
        SELECT ${TEAM}, id, ${edit.kind},
          CASE WHEN new_value <> old_value AND NOT (was_live AND ${event === 'REOPENED'}) THEN ${event}::finding_event END,
          ${edit.describe(sql`old_value`)}, ${edit.describe(sql`new_value`)}, ${reason}, ${actor.userId}, ${now}
        FROM matched m WHERE new_value IS DISTINCT FROM old_value OR ${hasNewReason}
        RETURNING finding_id, event
      )
      SELECT (SELECT count(*)::int FROM matched) AS "matchedCount", (SELECT count(*)::int FROM matched WHERE new_value IS DISTINCT FROM old_value) AS "changedCount",
        ARRAY(SELECT finding_id FROM recorded WHERE event IS NOT NULL) AS "movedIds"`);
    if (event && event !== 'DISMISSED')
      await announceFindings(tx, `FINDING_${event}`, result?.movedIds ?? []);
    return result ?? { matchedCount: 0, changedCount: 0 };
  });
}

export function setStatus(
  actor: Actor,
  filter: FindingFilter,
  { status, reason }: { status: FindingStatus } & Reasoned,
): Promise<BulkResult> {
  return editFindings(actor, filter, {
    kind: 'STATUS',
    column: 'status',
    status,
    newValue: sql`${status}::finding_status`,
    describe: (value) => sql`lower(${value}::text)`,
    alsoSet: sql`, fixed_by_scan_id = NULL, status_before_fix = NULL
      ${status === 'FIXED' ? sql`, fixed_at = ${new Date()}` : empty}`,
    reason,
  });
}

export function changeLabels(
  actor: Actor,
  filter: FindingFilter,
  change: LabelChange & Reasoned,
): Promise<BulkResult> {
  return editFindings(actor, filter, {
    kind: 'LABELS',
    column: 'labels',
    newValue: changedLabels(sql`f.labels`, change),
    describe: (value) => sql`nullif(array_to_string(${value}, ','), '')`,
    reason: change.reason,
  });
}

function editTicket(
  actor: Actor,
  id: string,
  input: { tracker: string } & Reasoned,
  newValue: (tracker: Sql) => Sql,
): Promise<BulkResult> {
  const name = requireText(input.tracker, 'tracker').toLowerCase();
  const tracker = sql`${TRACKER_ALIASES.get(name) ?? name}::text`;
  return editFindings(
    actor,
    { ids: [id] },
    {
      kind: 'TICKET',
      column: 'tickets',
      newValue: newValue(tracker),
      describe: (value) =>
        sql`${tracker} || ' ' || nullif(concat_ws(' ', ${value}->${tracker}->>'id', ${value}->${tracker}->>'url'), '')`,
      reason: input.reason,
    },
  );
}

/** A finding has at most one ticket in each tracker. */
export function linkTicket(
  actor: Actor,
  id: string,
  input: { tracker: string } & Optional<{ ticketId: string; url: string }> & Reasoned,
): Promise<BulkResult> {
  const ticket = {
    id: input.ticketId ? requireText(input.ticketId, 'ticketId') : undefined,
    url: input.url ? requireText(input.url, 'url', LIMITS.reasonLength) : undefined,
  };
  if (!ticket.id && !ticket.url) throw invalidInput('Give the ticketId, the url or both.', 'ticketId');
  // Clients show it as a link, and a `javascript:` link runs when clicked.
  if (ticket.url && !(/^https?:\/\//i.test(ticket.url) && URL.canParse(ticket.url))) {
    throw invalidInput('url must be an http or https address.', 'url');
  }
  return editTicket(
    actor,
    id,
    input,
    (tracker) =>
      sql`coalesce(f.tickets, '{}') || jsonb_build_object(${tracker}, ${JSON.stringify(ticket)}::jsonb)`,
  );
}

export function unlinkTicket(
  actor: Actor,
  id: string,
  input: { tracker: string } & Reasoned,
): Promise<BulkResult> {
  return editTicket(actor, id, input, (tracker) => sql`nullif(f.tickets - ${tracker}, '{}')`);
}

/** Their evidence and history go with them. Returns how many there were. */
export async function deleteFindings(actor: Actor, filter: FindingFilter): Promise<number> {
  const condition = await findingsToChange(actor.store, filter);
  return actor.store.write(async (tx) => {
    const [deleted] = await tx.query<{ count: number }>(sql`
      WITH deleted AS (DELETE FROM finding f WHERE f.team_id = ${TEAM} AND ${condition} RETURNING 1)
      SELECT count(*)::int FROM deleted`);
    await tx.query(sql`
      DELETE FROM definition d WHERE d.team_id = ${TEAM}
      AND NOT EXISTS (SELECT 1 FROM finding f WHERE f.team_id = d.team_id AND f.definition_id = d.id)`);
    const count = deleted?.count ?? 0;
    await recordAudit({ ...tx, actor, now: new Date() }, 'FINDINGS_DELETED', { filter, count });
    return count;
  });
}
