import { cpSync, rmSync } from 'node:fs';
import type { Instance } from '../harness/instances.js';
import { interleave, millisecondsOf, timingOf, warmUp, type Effort } from '../harness/measure.js';
import { memoryOf, startGlacis, type Server } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';
import { nameOf, p95Target, questionsOf, urlOf } from './lists.js';
import { measureSubscribers } from './retests.js';
import { measureSearch } from './search.js';

async function warmStart({ storage }: Instance): Promise<Figure> {
  const samples: number[] = [];
  const idleMegabytes: number[] = [];
  for (let round = 0; round < 5; round++) {
    let glacis: Server | undefined;
    samples.push(await millisecondsOf(async () => (glacis = await startGlacis(storage))));
    if (glacis) idleMegabytes.push(memoryOf(glacis).now);
    await glacis?.[Symbol.asyncDispose]();
  }
  const { median, p95 } = timingOf(samples);
  const values = { 'Median ms': median, 'p95 ms': p95, 'MB when ready': timingOf(idleMegabytes).median };
  return {
    part: 'Embedded',
    work: 'From the command to ready',
    values,
    targets: { 'under 2.5 s': median < 2500, '440 MB': values['MB when ready'] <= 440 },
  };
}

/** No floor here: only one process can open the database. */
export async function* measureEmbedded(
  instance: Instance,
  effort: Effort,
  wanted: RegExp,
): AsyncIterable<Figure> {
  yield await warmStart(instance);
  await using glacis = await startGlacis(instance.storage);
  const team = glacis.client.as(instance.teamId);
  for (const question of questionsOf(instance)) {
    if (question.operation === 20 || !wanted.test(nameOf(question))) continue;
    const ask = (): Promise<Buffer> => team.bytes(urlOf(question));
    await warmUp(question.asks === '' ? effort.rounds : 1, ask);
    const [timing] = await interleave([ask], effort);
    const values = { 'Median ms': timing.median, 'p95 ms': timing.p95 };
    yield {
      part: 'Embedded',
      work: `Operation ${nameOf(question)}`,
      values,
      targets: p95Target(question, timing),
    };
  }
  yield {
    part: 'Embedded',
    work: 'Serving those pages',
    values: { 'Peak MB': memoryOf(glacis).peak },
    targets: {},
  };
}

/** The ratios that PostgreSQL is held to as well. `small` has a tenth of the rows. */
export async function* measureEmbeddedRatios(
  small: Instance,
  instance: Instance,
  effort: Effort,
  retestCount: number,
): AsyncIterable<Figure> {
  yield* measureSearch('Embedded: search for a rare word', small, instance, effort);
  const original = small.storage.GLACIS_DATA_DIR ?? '';
  const copy = `${original}-copy`;
  cpSync(original, copy, { recursive: true });
  try {
    const figure = await measureSubscribers({ GLACIS_DATA_DIR: copy }, Math.ceil(retestCount / 3));
    yield { ...figure, part: 'Embedded: many retests' };
  } finally {
    rmSync(copy, { recursive: true });
  }
}
