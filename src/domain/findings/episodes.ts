// Keeps `episode_part`, from which reports are made, in step with the findings. The present only ever ends a part
// and begins another, so the past stands still.
import { sql, type Sql, TEAM } from '../../db/sql.js';
import { distinct } from '../../primitives/text.js';
import { DAY_MS } from '../../primitives/time.js';
import type { Tx } from '../access/transaction.js';
import { knowledgeWhere } from '../filters/knowledge.js';
import { tierOf } from '../filters/priority.js';
import { type Turn, turnOf } from './episode-turns.js';
import type { Revision, StoredFinding } from './finding-log.js';
import { placeLateReports } from './late-reports.js';

const FIRST_OWNERS_MS = 7 * DAY_MS;

/** One statement, which reads the rest of each turn from the finding's row. */
async function recordTurns(tx: Tx, turns: (Turn & { finding: StoredFinding })[]): Promise<void> {
  if (turns.length === 0) return;
  const column = (valueOf: (turn: (typeof turns)[number]) => unknown): unknown[] => turns.map(valueOf);
  // A new finding's priority has just been worked out, if it has a deadline.
  const priorities = column(({ kind, finding }) =>
    kind === 'NEW' && finding.dueAt ? finding.duePriority : null,
  );
  const definitionIds = distinct(
    turns.filter((_turn, index) => priorities[index] === null).map(({ finding }) => finding.definitionId),
  );
  const recordedAs = column(({ kind, finding }) => (kind === 'NEW' ? finding.fingerprint : finding.id));
  await tx.query(sql`
    WITH k AS MATERIALIZED ${knowledgeWhere(sql`d.id = ANY(${definitionIds}::uuid[])`)},
    -- Apart from the join below, which could otherwise be planned to look each finding up once for each definition.
    found AS MATERIALIZED (
      SELECT t.*, f.* FROM unnest(
        ${column(({ finding }) => finding.id)}::text[], ${recordedAs}::text[], ${column(({ kind }) => kind)}::text[],
        ${column(({ at }) => at.toISOString())}::timestamptz[], ${column(({ closure }) => closure)}::closure[],
        ${column(({ state }) => state)}::episode_state[], ${priorities}::int[])
        t(finding_id, recorded_as, kind, at, closure, state, known_priority)
      CROSS JOIN LATERAL (
        SELECT definition_id, owner_id, severity, host, port, CASE WHEN t.state = 'LIVE' THEN due_at END AS due_at,
          CASE WHEN t.state = 'ACCEPTED_RISK' THEN acceptance_id END AS acceptance_id,
          CASE WHEN t.state = 'ACCEPTED_RISK' THEN name END AS name
        FROM finding WHERE team_id = ${TEAM} AND id = t.finding_id OFFSET 0) f),
    given AS (
      SELECT f.*, coalesce(f.known_priority, ${tierOf(sql`f.severity`)}) AS priority FROM found f LEFT JOIN k ON k.id = f.definition_id),
    turn AS (
      SELECT t.*, greatest(t.at, p.starts_at) AS starts_at, p.id AS ended_id, p.opened_at, p.state = 'LIVE' AS was_live
      FROM given t LEFT JOIN LATERAL (
        SELECT * FROM episode_part p
        WHERE p.team_id = ${TEAM} AND p.finding_id = t.recorded_as
          AND CASE t.kind WHEN 'CHANGE' THEN TRUE WHEN 'NEW' THEN p.starts_at < t.at ELSE p.starts_at <= t.at END
        ORDER BY p.starts_at DESC, p.id DESC LIMIT 1
      ) p ON p.ends_at IS NULL OR (t.kind <> 'CHANGE' AND p.ends_at > t.at) OR (t.kind = 'RESUME' AND p.ends_at = t.at)
      WHERE t.kind <> 'CHANGE' OR (p.id IS NOT NULL AND (p.owner_id, p.severity, p.priority, p.due_at, p.acceptance_id)
        IS DISTINCT FROM (t.owner_id, t.severity, t.priority, t.due_at, t.acceptance_id))),
    overruled AS (
      DELETE FROM episode_part p USING turn t
      WHERE p.team_id = ${TEAM} AND p.finding_id = ANY(${recordedAs}::text[]) AND p.finding_id = t.recorded_as
        AND (p.starts_at > t.starts_at OR (t.kind = 'NEW' AND p.starts_at = t.starts_at))),
    ended AS (
      UPDATE episode_part p SET ends_at = t.starts_at, closure = CASE WHEN t.was_live THEN t.closure END FROM turn t
      WHERE p.team_id = ${TEAM} AND p.finding_id = ANY(ARRAY(SELECT recorded_as FROM turn WHERE ended_id IS NOT NULL)) AND p.id = t.ended_id)
    INSERT INTO episode_part (
      team_id, finding_id, state, is_opening, opened_at, starts_at, owner_id, priority, severity, due_at, host, port, acceptance_id, name)
    SELECT ${TEAM}, finding_id, state, state = 'LIVE' AND NOT goes_on, CASE WHEN goes_on THEN opened_at ELSE starts_at END,
      starts_at, owner_id, priority, severity, due_at, host, port, acceptance_id, name
    FROM turn, LATERAL (SELECT was_live IS TRUE AND closure IS NULL AS goes_on) episode WHERE state IS NOT NULL`);
}

/** A team that imports its history and then names its owners would otherwise have a past that is all unowned. */
async function givePastToFirstOwners(tx: Tx, revisions: readonly Revision[]): Promise<void> {
  const ids = revisions
    .filter(({ before, after }) => before?.ownerId === null && after.ownerId)
    .map(({ after }) => after.id);
  if (ids.length === 0) return;
  await tx.query(sql`
    UPDATE episode_part p SET owner_id = f.owner_id
    FROM finding f, (SELECT min(created_at) AS at FROM asset_owner WHERE team_id = ${TEAM}) first_owner
    WHERE p.team_id = ${TEAM} AND p.finding_id = ANY(${ids}::text[]) AND p.owner_id IS NULL
      AND f.team_id = ${TEAM} AND f.id = p.finding_id AND f.created_at <= first_owner.at
      AND first_owner.at > ${new Date(tx.now.getTime() - FIRST_OWNERS_MS)}`);
}

/** Takes one revision of each finding, whose row has been written. */
export async function recordEpisodes(tx: Tx, revisions: readonly Revision[]): Promise<void> {
  const turns = revisions.flatMap((revision) => {
    const turn = turnOf(revision, tx.now);
    return turn ? [{ ...turn, finding: revision.after }] : [];
  });
  await Promise.all([givePastToFirstOwners(tx, revisions), recordTurns(tx, turns)]);
  await placeLateReports(tx, revisions);
}

/** For the findings `f` that are about to be deleted. What they were in the past stays counted. */
export async function closeEpisodesAsDeleted(tx: Tx, condition: Sql): Promise<void> {
  await tx.query(sql`
    UPDATE episode_part p SET finding_id = f.fingerprint::text, ends_at = coalesce(p.ends_at, greatest(p.starts_at, ${tx.now})),
      closure = CASE WHEN p.ends_at IS NULL AND p.state = 'LIVE' THEN 'DELETED' ELSE p.closure END
    FROM finding f WHERE ${condition} AND p.team_id = ${TEAM} AND p.finding_id = f.id`);
}
