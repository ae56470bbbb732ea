// A series is a recurring job, each of whose runs is a whole result. What an earlier run had and the latest lacks
// is missing.
import { type Sql, sql, TEAM } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { excerpt } from '../../primitives/text.js';
import type { Tx } from '../access/transaction.js';
import type { Counts } from './counts.js';
import type { Conclusion } from './run-import.js';
import { linkTo, type RunKind, runsOf } from './runs.js';
import { addToReceipt } from './write-receipts.js';

/** LAST completes its run. After MORE the run waits for a LAST. After a CHUNK it ends by itself. */
export type SeriesPart = 'LAST' | 'MORE' | 'CHUNK';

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

/** Does nothing for a run that is of no series, or may still go on. */
export async function endRun(
  tx: Tx,
  rules: SeriesRules,
  runId: string,
  receiptId?: string,
): Promise<Conclusion> {
  const { prisma, teamId } = tx;
  const runs = runsOf(prisma, rules.kind);
  const { series, seriesState } = (await runs.findFirst({ where: { id: runId } })) ?? {};
  if (!series || seriesState === 'MORE' || seriesState === 'CHUNK') return {};
  const kind = rules.kind.importKind;
  const broken = await runs.findMany({ where: { series, seriesState: 'BROKEN' }, select: { id: true } });
  await tx.query(sql`
    INSERT INTO series_member (team_id, kind, series, subject_id)
    SELECT DISTINCT ${TEAM}::text, ${kind}::import_kind, ${series}::text, c.subject_id FROM (${rules.contents}) c
    WHERE c.run_id = ANY(${[runId, ...broken.map(({ id }) => id)]}::text[]) ON CONFLICT DO NOTHING`);
  if (seriesState === 'BROKEN')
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

  const isMember = sql`m.team_id = ${TEAM} AND m.kind = ${kind}::import_kind AND m.series = ${series}`;
  // The same run, or the same file again, is not another scan that lacks them.
  const isRepeat =
    before?.latestRunId === runId || (at !== null && at.getTime() === before?.latestAt?.getTime());
  return rules.markMissing(tx, {
    series,
    at: at ?? tx.now,
    receiptId,
    returned: await countMisses(tx, rules, isMember, runId, isRepeat ? 0 : 1),
    lacking: (count = 1) =>
      sql`SELECT m.subject_id FROM series_member m WHERE ${isMember} AND m.missed_count >= ${count}`,
  });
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
  for (const { id, seriesState } of waiting) {
    const receipts = await tx.prisma.importReceipt.findMany({
      where: linkTo({ kind, id }),
      select: { id: true, status: true },
      orderBy: { createdAt: 'desc' },
    });
    const isWhole = seriesState === 'CHUNK' && receipts.every(({ status }) => status === 'FINISHED');
    await runs.updateMany({ where: { id }, data: { seriesState: isWhole ? 'LAST' : 'BROKEN' } });
    const receiptId = receipts[0]?.id;
    const { note: _note, ...counts } = await endRun(tx, rules, id, receiptId);
    if (receiptId) await addToReceipt(tx, receiptId, counts, {});
  }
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
  if (!run?.series) await endWaitingRuns(tx, rules, { series });
  await runs.updateMany({
    where: { id: runId },
    data: { series, seriesState: run?.seriesState === 'BROKEN' ? 'BROKEN' : part },
  });
}
