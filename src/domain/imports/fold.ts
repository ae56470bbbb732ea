import { dequal as isEqual } from 'dequal';
import { updateRows } from '../../db/bulk-rows.js';
import type { TeamSql } from '../../db/team-store.js';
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
  const isNews = stored === undefined || differ(stored, row);
  // Reports that disagree can move a row away and back. Imported again, they have changed nothing.
  if (!isNews) for (const report of reports) outcomes.set(report, 'unchanged');
  return { stored, row, outcomes, isNews };
}

export function createdRows<Row>(folds: readonly Folded<Row, unknown>[]): Row[] {
  return folds.filter(({ stored }) => !stored).map(({ row }) => row);
}

/** Sends only the columns that have changed in some row. */
export async function updateAltered<Row extends { id: string; updatedAt: Date }>(
  tx: TeamSql,
  table: string,
  columns: Record<string, string>,
  folds: readonly Folded<Row, unknown>[],
  now: Date,
): Promise<void> {
  const properties = Object.keys(columns) as (keyof Row & string)[];
  const changed = new Set<keyof Row & string>();
  const altered = folds.filter(({ stored, row, isNews }) => {
    if (!stored) return false;
    const differing = properties.filter((property) => !isEqual(stored[property], row[property]));
    for (const property of differing) changed.add(property);
    return isNews || differing.length > 0;
  });
  const rows = altered.map(({ row, isNews }) => {
    const change: Partial<Row> = {};
    for (const property of changed) change[property] = row[property];
    return Object.assign(change, { id: row.id, updatedAt: isNews ? now : row.updatedAt });
  });
  const types = Object.entries(columns).filter(
    ([property]) => property === 'updatedAt' || changed.has(property as never),
  );
  await updateRows(tx, table, Object.fromEntries(types), rows);
}
