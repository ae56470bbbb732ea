// What moves a deadline, or passes one, without anybody touching the finding: the feeds, the templates and the clock.
import type { Database } from '../../db/database.js';
import type { DueNotice } from '../../db/generated/prisma/client.js';
import { sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import { systemActor } from '../access/actor.js';
import { write } from '../access/transaction.js';
import { requestReview, REVIEW_BATCH_SIZE } from '../assets/review-queue.js';
import { DUE_AT, IS_LIVE } from '../filters/finding-conditions.js';
import { knowledgeWhere } from '../filters/knowledge.js';
import { tierOf } from '../filters/priority.js';
import { DUE_SOON_MS } from '../findings/deadlines.js';
import { noteDueNotice } from '../findings/finding-writer.js';
import { announceDeadlines } from '../webhooks/announce.js';
import { hasPendingReviews } from './reviews.js';

/** Findings of one definition and severity share their priority, so each such group takes a look into an index for each other priority. */
const OUTDATED = sql`
  SELECT outdated.id FROM (
    SELECT DISTINCT f.definition_id, f.severity FROM finding_tally f
    WHERE f.team_id = ${TEAM} AND f.count > 0 AND ${IS_LIVE} AND f.severity <> 'INFO') g
  JOIN ${knowledgeWhere(sql`TRUE`)} k ON k.id = g.definition_id
  CROSS JOIN LATERAL unnest(array_remove('{1,2,3,4}', (${tierOf(sql`g.severity`)})::smallint)) other (priority)
  CROSS JOIN LATERAL (
    SELECT f.id FROM finding f
    WHERE f.team_id = ${TEAM} AND f.definition_id = g.definition_id AND f.severity = g.severity AND f.due_at IS NOT NULL
      AND f.due_priority = other.priority OFFSET 0) outdated`;

/** Has the findings reviewed whose priority is no longer the one that their deadline was worked out for. */
export async function reviewPriorities(store: TeamStore): Promise<void> {
  const ids = (await store.query<{ id: string }>(OUTDATED)).map(({ id }) => id);
  if (ids.length > 0) await store.write((tx) => requestReview(tx, 'FINDING', ids));
}

/** Those with a deadline running. */
async function storesToWatch(database: Database): Promise<TeamStore[]> {
  const { rows } = await database.pool.query<{ id: string }>(
    'SELECT id FROM team WHERE EXISTS (SELECT FROM finding WHERE team_id = team.id AND due_at IS NOT NULL)',
  );
  return rows.map(({ id }) => database.storeOf(id));
}

export async function reviewAllPriorities(database: Database): Promise<void> {
  for (const store of await storesToWatch(database)) await reviewPriorities(store);
}

function awaits(notice: DueNotice, now: Date): Sql {
  return notice === 'OVERDUE'
    ? sql`f.team_id = ${TEAM} AND ${DUE_AT} <= ${now} AND f.due_notice IS DISTINCT FROM 'OVERDUE'`
    : sql`f.team_id = ${TEAM} AND ${DUE_AT} > ${now} AND ${DUE_AT} <= ${new Date(now.getTime() + DUE_SOON_MS)} AND f.due_notice IS NULL`;
}

/** A notice is noted on the finding in the transaction that announces it, so it is sent once. */
async function sendNotices(store: TeamStore, notice: DueNotice): Promise<void> {
  const event = `FINDING_${notice}` as const;
  if ((await store.prisma.webhook.count({ where: { events: { has: event } } })) === 0) return;
  const waiting = await store.query<{ id: string }>(
    sql`SELECT f.id FROM finding f WHERE ${awaits(notice, new Date())} ORDER BY f.severity DESC, f.id`,
  );
  for (let start = 0; start < waiting.length; start += REVIEW_BATCH_SIZE) {
    const ids = waiting.slice(start, start + REVIEW_BATCH_SIZE).map(({ id }) => id);
    await write(systemActor(store), async (tx) => {
      const noted = await noteDueNotice(
        tx,
        sql`f.id = ANY(${ids}::text[]) AND ${awaits(notice, tx.now)}`,
        notice,
      );
      await announceDeadlines(tx, event, noted);
    });
  }
}

/** For the sweep. A team whose deadlines are being worked out again has its turn afterwards. */
export async function watchDeadlines(database: Database): Promise<void> {
  for (const store of await storesToWatch(database)) {
    if (await hasPendingReviews(store)) continue;
    await reviewPriorities(store);
    await sendNotices(store, 'OVERDUE');
    await sendNotices(store, 'DUE_SOON');
  }
}
