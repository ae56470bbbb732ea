import { dequal as isEqual } from 'dequal';
import type { Outcome } from './counts.js';

interface FoldRules<Row, Report> {
  /** Given no row, makes the first. */
  apply(row: Row | undefined, report: Report): Row;
  /** The part of a row whose change counts as news. */
  substance(row: Row): unknown;
}

export interface Folded<Row, Report> {
  stored: Row | undefined;
  row: Row;
  outcomes: Map<Report, Outcome>;
  isNews: boolean;
}

/** Applies a batch's reports of one thing to its row, in memory, so that the row is written once. */
export function foldReports<Row, Report>(
  stored: Row | undefined,
  reports: readonly Report[],
  rules: FoldRules<Row, Report>,
): Folded<Row, Report> {
  const differ = (first: Row, second: Row): boolean =>
    !isEqual(rules.substance(first), rules.substance(second));
  const outcomes = new Map<Report, Outcome>();
  let row = stored;
  for (const report of reports) {
    const next = rules.apply(row, report);
    outcomes.set(report, row === undefined ? 'created' : differ(row, next) ? 'updated' : 'unchanged');
    row = next;
  }
  if (row === undefined) throw new Error('There is nothing to fold.');
  const changeCount = [...outcomes.values()].filter((outcome) => outcome !== 'unchanged').length;
  // Reports that disagree can move a row away and back. Imported again, they have changed nothing.
  const isNews = !stored || changeCount === 1 || (changeCount > 1 && differ(stored, row));
  if (!isNews) for (const report of reports) outcomes.set(report, 'unchanged');
  return { stored, row, outcomes, isNews };
}

export function createdRows<Row>(folds: readonly Folded<Row, unknown>[]): Row[] {
  return folds.filter(({ stored }) => !stored).map(({ row }) => row);
}

/** A record without a time, or with one in the future, was seen now, and says nothing new by that alone. */
export function timeOf(seenAt: Date | undefined, now: Date): { at: Date; isDated: boolean } {
  return seenAt && seenAt <= now ? { at: seenAt, isDated: true } : { at: now, isDated: false };
}
