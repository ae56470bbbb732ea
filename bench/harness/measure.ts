export interface Timing {
  /** In milliseconds. */
  median: number;
  p95: number;
}

export function timingOf(samples: number[]): Timing {
  const sorted = samples.toSorted((first, second) => first - second);
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? NaN;
  return { median: at(0.5), p95: at(0.95) };
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export interface Effort {
  rounds: number;
  /** Slow work gets fewer rounds, but never under five. */
  patienceMs: number;
}

/** Times each side once a round. They take turns at going first, so that a drifting machine slows both alike. */
export async function interleave<const Sides extends (() => Promise<unknown>)[]>(
  sides: Sides,
  { rounds, patienceMs }: Effort,
): Promise<{ [Index in keyof Sides]: Timing }> {
  const entries = sides.map((work) => ({ work, samples: [] as number[] }));
  const deadline = performance.now() + patienceMs;
  for (let round = 0; round < rounds && (round < 5 || performance.now() < deadline); round++) {
    for (const { work, samples } of round % 2 === 0 ? entries : entries.toReversed()) {
      samples.push(await millisecondsOf(work));
    }
  }
  return entries.map(({ samples }) => timingOf(samples)) as never;
}

export async function warmUp(times: number, ...sides: (() => Promise<unknown>)[]): Promise<void> {
  for (let round = 0; round < times; round++) for (const work of sides) await work();
}
