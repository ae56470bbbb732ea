export type Outcome = 'created' | 'updated' | 'unchanged' | 'skipped';

/** `read = created + updated + unchanged + skipped + rejectedCount`. The others count effects, not records. */
export type Counts = Record<keyof typeof NONE, number>;

const NONE = {
  read: 0,
  created: 0,
  updated: 0,
  unchanged: 0,
  skipped: 0,
  rejectedCount: 0,
  reopened: 0,
  fixed: 0,
  missing: 0,
  newAssets: 0,
};

export function sumCounts(...all: Partial<Counts>[]): Counts {
  const sum = { ...NONE };
  for (const key of Object.keys(sum) as (keyof Counts)[]) {
    for (const counts of all) sum[key] += counts[key] ?? 0;
  }
  return sum;
}

export function countOutcomes(outcomes: Iterable<Outcome>): Counts {
  const counts = { ...NONE };
  for (const outcome of outcomes) counts[outcome] += 1;
  return counts;
}
