// Every change of a finding is written here, with its entries in the one log that history, subscriptions and
// webhooks read. Whatever must follow from any change belongs here too.
import { fieldsOf, insertRows, selectList, updateChanged } from '../../db/bulk-rows.js';
import type { DueNotice, FindingEvent, Prisma } from '../../db/generated/prisma/client.js';
import { chooseRows } from '../../db/in-parts.js';
import { countRows, prepared, type Sql, sql, TEAM } from '../../db/sql.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional, type Tx } from '../access/transaction.js';
import { findingsToChange } from '../filters/bulk-guard.js';
import type { FindingFilter } from '../filters/linked-filters.js';
import type { Counts } from '../imports/counts.js';
import { announceFindingEvents } from '../webhooks/announce.js';
import { closeEpisodesAsDeleted, recordEpisodes } from './episodes.js';
import { eventOf, logEntriesOf, type LogEntry, type Revision, type StoredFinding } from './finding-log.js';
import { type Grounds, withOwnersAndDeadlines } from './owner-and-deadline.js';
import { markUnusedDefinitions } from './unused-definitions.js';
import { requestVerification } from './verification-jobs.js';

export const FINDING_FIELDS: Sql = selectList('f', fieldsOf('Finding'));

/** A team's findings to revise, by id. They stay as read until the transaction ends. */
export async function loadFindings(tx: Tx, ids: readonly string[]): Promise<Map<string, StoredFinding>> {
  const findings = await tx.query<StoredFinding>(
    prepared(
      sql`SELECT ${FINDING_FIELDS} FROM finding f WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`,
    ),
  );
  return indexBy(findings, ({ id }) => id);
}

async function appendToLog(
  tx: Tx,
  revisions: readonly Revision[],
  receiptId: string | null,
): Promise<LogEntry[]> {
  const cause = { userId: tx.actor.userId, receiptId, createdAt: tx.now };
  const entries = revisions.flatMap((revision) =>
    logEntriesOf(revision).map((entry) =>
      Object.assign(entry, cause, { findingId: revision.after.id, retestId: revision.retestId }),
    ),
  );
  const [first] = await insertRows<'FindingChange', { id: string }>(tx, 'FindingChange', entries, {
    ending: sql`RETURNING id`,
  });
  if (first)
    await announceFindingEvents(
      tx,
      first.id,
      distinct(entries.flatMap(({ event }) => event ?? [])),
      receiptId,
    );
  return entries;
}

/** One finding's revisions as one. */
function netOf(revisions: Revision[], now: Date): Revision {
  const last = revisions.at(-1) as Revision;
  const isFixed = revisions.some(({ before, after }) => before && eventOf(before, after) === 'FIXED');
  return {
    ...last,
    before: revisions[0]?.before,
    after: isFixed ? { ...last.after, fixLoggedAt: now } : last.after,
  };
}

interface Alongside {
  /** Writes rows that refer to these findings, right behind them. */
  saveRelated?: () => Promise<unknown>;
  grounds?: Grounds;
}

/** Revisions of one finding must be in order, each starting where the last ended. */
export async function saveFindings(
  tx: Tx,
  given: readonly Revision[],
  receiptId: string | null = null,
  { saveRelated, grounds }: Alongside = {},
): Promise<Pick<Counts, 'fixed' | 'reopened'>> {
  const revisions = await withOwnersAndDeadlines(tx, given, grounds);
  const net = [...groupBy(revisions, ({ after }) => after.id).values()].map((own) => netOf(own, tx.now));
  // The statements go in this order, and each is prepared while the database works on one before it.
  const [, , entries] = await Promise.all([
    insertRows(
      tx,
      'Finding',
      net.filter(({ before }) => !before).map(({ after }) => after),
    ),
    updateChanged(
      tx,
      'Finding',
      net.flatMap(({ before, after }) => (before ? [{ before, after }] : [])),
    ),
    appendToLog(tx, revisions, receiptId),
    saveRelated?.(),
    recordEpisodes(tx, net),
  ]);
  if (net.some(({ before, after: { verifyAt } }) => verifyAt && verifyAt !== before?.verifyAt))
    await requestVerification(tx);
  const count = (...events: FindingEvent[]): number =>
    entries.filter(({ event }) => event && events.includes(event)).length;
  return { fixed: count('FIXED'), reopened: count('REGRESSED', 'REOPENED') };
}

/** The route of a finding's next retest is no part of its history. */
export async function rememberTunnel(
  { prisma }: Tx,
  where: Prisma.FindingWhereInput,
  tunnelId: string | null,
): Promise<void> {
  await prisma.finding.updateMany({ where, data: { tunnelId } });
}

/** Nor is what webhooks were told of its deadline. Returns the ids of the findings `f` that met the condition. */
export async function noteDueNotice(tx: Tx, condition: Sql, notice: DueNotice): Promise<string[]> {
  const noted = await tx.query<{ id: string }>(
    sql`UPDATE finding f SET due_notice = ${notice} WHERE ${condition} RETURNING f.id`,
  );
  return noted.map(({ id }) => id);
}

/** Their evidence and history go with them. Returns how many there were. */
export const deleteFindings = transactional(async (tx, filter: FindingFilter): Promise<number> => {
  const { count, parts } = await chooseRows(tx, 'finding', 'f', await findingsToChange(tx, filter));
  await recordAudit(tx, 'FINDINGS_DELETED', { filter, count });
  let deletedCount = 0;
  for await (const ids of parts) {
    const isInPart = sql`f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`;
    await closeEpisodesAsDeleted(tx, isInPart);
    deletedCount += await countRows(tx, sql`DELETE FROM finding f WHERE ${isInPart} RETURNING 1`);
  }
  await markUnusedDefinitions(tx);
  return deletedCount;
});
