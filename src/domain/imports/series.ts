// A series is a recurring job, each of whose runs is a whole result. What an earlier run had and the latest lacks
// is missing.
import { insertRows } from '../../db/bulk-rows.js';
import { inParts, selectIds } from '../../db/in-parts.js';
import { type Sql, sql, TEAM } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { excerpt } from '../../primitives/text.js';
import { requirePermission } from '../access/actor.js';
import { transactional, type Tx } from '../access/transaction.js';
import type { Counts } from './counts.js';
import type { Conclusion } from './run-import.js';
import { ENUMERATION, linkTo, type RunKind, runsOf, SCAN } from './runs.js';
import { addToReceipt } from './write-receipts.js';

/** LAST completes its run. After MORE the run waits for a LAST. After a CHUNK it ends by itself. */
export type SeriesPart = 'LAST' | 'MORE' | 'CHUNK';

/** An ended run, as it concerns one part of the series' members. */
export interface EndedRun {
  series: string;
  /** By the scanner's clock, where the run has a record. */
  at: Date;
  receiptId?: string;
  /** The ids of what the run before lacked, and this one has. */
  returned: string[];
  /** Selects the ids of what this many runs in a row have lacked, up to this one. */
  lacking: (runs?: number) => Sql;
}

export interface SeriesRules {
  kind: RunKind;
  /** It has the column `missing_since`. */
  subjectTable: Sql;
  /** Selects `run_id`, `subject_id` and `seen_at` of what each run had. */
  contents: Sql;
  /** The time of a run's latest record that is not among its contents. */
  latestOtherTime?(runId: string): Sql;
  markMissing(tx: Tx, run: EndedRun): Promise<Partial<Counts>>;
}

/** Returns the ids of those that have come back. */
async function countMisses(
  tx: Tx,
  rules: SeriesRules,
  isMember: Sql,
  runId: string,
  step: number,
): Promise<string[]> {
  const isInRun = sql`EXISTS (SELECT 1 FROM (${rules.contents}) c WHERE c.run_id = ${runId} AND c.subject_id = m.subject_id)`;
  // A sighting by anything else starts the count again.
  await tx.query(sql`
    UPDATE series_member m SET missed_count = CASE WHEN s.missing_since IS NULL THEN 1 ELSE greatest(1, m.missed_count + ${step}) END
    FROM ${rules.subjectTable} s WHERE ${isMember} AND s.team_id = m.team_id AND s.id = m.subject_id AND NOT ${isInRun}`);
  const returned = await tx.query<{ id: string }>(sql`
    UPDATE series_member m SET missed_count = 0 WHERE ${isMember} AND m.missed_count > 0 AND ${isInRun} RETURNING m.subject_id AS id`);
  return returned.map(({ id }) => id);
}

const isWaiting = (state?: string | null): boolean => state === 'MORE' || state === 'CHUNK';

/** Does nothing for a run that is of no series, or may still go on. Each part adds its counts to the receipt. */
export async function endRun(
  tx: Tx,
  rules: SeriesRules,
  runId: string,
  receiptId?: string,
): Promise<Pick<Conclusion, 'note'>> {
  const { prisma, teamId } = tx;
  const runs = runsOf(prisma, rules.kind);
  const { series, seriesState } = (await runs.findFirst({ where: { id: runId } })) ?? {};
  if (!series || isWaiting(seriesState)) return {};
  const kind = rules.kind.importKind;
  const broken = await runs.findMany({ where: { series, seriesState: 'BROKEN' }, select: { id: true } });
  const isMember = sql`m.team_id = ${TEAM} AND m.kind = ${kind}::import_kind AND m.series = ${series}`;
  const members = sql`SELECT m.subject_id AS id FROM series_member m WHERE ${isMember}`;
  const contentsOf = (runIds: string[]): Sql =>
    sql`SELECT c.subject_id AS id FROM (${rules.contents}) c WHERE c.run_id = ANY(${runIds}::text[])`;
  const newcomers = await selectIds(
    tx,
    sql`${contentsOf([runId, ...broken.map(({ id }) => id)])} EXCEPT ${members}`,
  );
  for await (const ids of inParts(tx, newcomers)) {
    const rows = ids.map((subjectId) => ({ kind, series, subjectId }));
    await insertRows(tx, 'SeriesMember', rows, { ending: sql`ON CONFLICT DO NOTHING` });
  }
  // Others have had turns meanwhile, and may have added to the run, or begun to delete it.
  const current = await runs.findFirst({ where: { id: runId } });
  if (!current || isWaiting(current.seriesState)) return {};
  if (current.seriesState === 'BROKEN')
    return { note: 'It marked nothing as missing, because part of its run was damaged or lost.' };

  const [{ at } = { at: null }] = await tx.query<{ at: Date | null }>(sql`
    SELECT greatest(max(c.seen_at), ${rules.latestOtherTime?.(runId) ?? sql`NULL`}) AS at FROM (${rules.contents}) c WHERE c.run_id = ${runId}`);
  const key = { teamId, kind, name: series };
  const before = await prisma.series.findFirst({ where: key });
  if (at && before?.latestAt && at < before.latestAt)
    return { note: 'It marked nothing as missing, because its series has a later run.' };
  const latest = { latestRunId: runId, latestAt: at ?? before?.latestAt };
  await prisma.series.upsert({
    where: { teamId_kind_name: key },
    create: { ...key, ...latest },
    update: latest,
  });

  // The same run, or the same file again, is not another scan that lacks them.
  const isRepeat =
    before?.latestRunId === runId || (at !== null && at.getTime() === before?.latestAt?.getTime());
  const concerned = await selectIds(
    tx,
    sql`(${members} EXCEPT ${contentsOf([runId])}) UNION ${members} AND m.missed_count > 0 ORDER BY 1`,
  );
  for await (const ids of inParts(tx, concerned)) {
    // By row address. A series that the statistics don't know yet would otherwise be read whole for each part.
    const isInPart = sql`m.ctid = ANY(ARRAY(
      SELECT (SELECT m.ctid FROM series_member m WHERE ${isMember} AND m.subject_id = part.id) FROM unnest(${ids}::text[]) part (id)))`;
    const counts = await rules.markMissing(tx, {
      series,
      at: at ?? tx.now,
      receiptId,
      returned: await countMisses(tx, rules, isInPart, runId, isRepeat ? 0 : 1),
      lacking: (count = 1) =>
        sql`SELECT m.subject_id FROM series_member m WHERE ${isInPart} AND m.missed_count >= ${count}`,
    });
    if (receiptId) await addToReceipt(tx, receiptId, counts, {});
  }
  return {};
}

/** Ends the runs that were waiting for more. Their last receipts get the counts. */
export async function endWaitingRuns(
  tx: Tx,
  rules: SeriesRules,
  where: { series: string } | { seriesState: 'CHUNK'; updatedAt: { lt: Date } },
): Promise<void> {
  const { kind } = rules;
  const runs = runsOf(tx.prisma, kind);
  const waiting = await runs.findMany({
    where: { seriesState: { in: ['MORE', 'CHUNK'] }, ...where },
    orderBy: { createdAt: 'asc' },
  });
  for (const { id, seriesState, updatedAt } of waiting) {
    const receipts = await tx.prisma.importReceipt.findMany({
      where: linkTo({ kind, id }),
      select: { id: true, status: true },
      orderBy: { createdAt: 'desc' },
    });
    const isWhole = seriesState === 'CHUNK' && receipts.every(({ status }) => status === 'FINISHED');
    // Others have had turns since the list was read.
    const { count } = await runs.updateMany({
      where: { id, seriesState, updatedAt },
      data: { seriesState: isWhole ? 'LAST' : 'BROKEN' },
    });
    if (count > 0) await endRun(tx, rules, id, receipts[0]?.id);
  }
}

/** A run that begins ends those of its series that were waiting for more. */
export async function endEarlierRuns(
  tx: Tx,
  rules: SeriesRules,
  runId: string,
  series: string,
): Promise<void> {
  const run = await runsOf(tx.prisma, rules.kind).findFirst({ where: { id: runId } });
  if (!run?.series) await endWaitingRuns(tx, rules, { series });
}

/** For the start of an upload that names its series. */
export async function joinSeries(
  tx: Tx,
  rules: SeriesRules,
  runId: string,
  series: string,
  part: SeriesPart,
): Promise<void> {
  const runs = runsOf(tx.prisma, rules.kind);
  const run = await runs.findFirst({ where: { id: runId } });
  if (run?.series && run.series !== series)
    throw invalidInput(`The ${rules.kind.table} is a run of the series ${excerpt(run.series)}.`, 'series');
  await runs.updateMany({
    where: { id: runId },
    data: { series, seriesState: run?.seriesState === 'BROKEN' ? 'BROKEN' : part },
  });
}

/** Other uploaders hear of a refusal, and stop or try again. */
export const noteLostChunk = transactional(async (tx, runId: string): Promise<void> => {
  requirePermission(tx.actor, 'import');
  for (const kind of [SCAN, ENUMERATION]) {
    await runsOf(tx.prisma, kind).updateMany({
      where: { id: runId, seriesState: 'CHUNK' },
      data: { seriesState: 'BROKEN' },
    });
  }
});
