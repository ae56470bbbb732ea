export type Outcome = 'created' | 'updated' | 'unchanged' | 'skipped';

/** `read = created + updated + unchanged + skipped + rejectedCount`. The other three count effects, not records. */
export type Tally = Record<Outcome | 'read' | 'rejectedCount' | 'reopened' | 'fixed' | 'newAssets', number>;

export function emptyTally(): Tally {
  return {
    read: 0,
    created: 0,
    updated: 0,
    unchanged: 0,
    skipped: 0,
    rejectedCount: 0,
    reopened: 0,
    fixed: 0,
    newAssets: 0,
  };
}

export function sumOf(...tallies: Partial<Tally>[]): Tally {
  const sum = emptyTally();
  for (const key of Object.keys(sum) as (keyof Tally)[]) {
    for (const tally of tallies) sum[key] += tally[key] ?? 0;
  }
  return sum;
}

export function tallyOf(outcomes: Iterable<Outcome>): Tally {
  const tally = emptyTally();
  for (const outcome of outcomes) tally[outcome] += 1;
  return tally;
}
