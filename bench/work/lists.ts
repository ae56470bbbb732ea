// Operations 3, 7, 10, 18 and 20, beside the floor.
import { deepStrictEqual } from 'node:assert';
import pg from 'pg';
import type { Question } from '../floor/question.js';
import { allQuestions } from '../floor/questions.js';
import type { Instance } from '../harness/instances.js';
import { interleave, warmUp, type Effort, type Timing } from '../harness/measure.js';
import { projectPath, startGlacis, startServer, type Server } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';

export function startFloor(instance: Instance): Promise<Server> {
  const env = { ...instance.storage, SEEDED: JSON.stringify(instance) };
  return startServer([projectPath('bench/dist/floor/server.js')], env, '/ready');
}

/** Only the floor's own process answers them, so this pool never connects. */
export const questionsOf = (instance: Instance): Question[] => allQuestions(instance, new pg.Pool());

export const nameOf = ({ operation, asks }: Question): string => `${operation} ${asks}`.trim();

export const urlOf = ({ path, asks }: Question): string => `${path}?${encodeURI(asks)}`;

export function p95Target({ asks }: Question, { p95 }: Timing): Record<string, boolean> {
  return asks.startsWith('search=') ? { 'p95 < 1 s': p95 < 1000 } : { 'p95 < 150 ms': p95 < 150 };
}

async function* timeQuestions(
  instance: Instance,
  effort: Effort,
  wanted: RegExp,
): AsyncIterable<[Question, Timing, Timing]> {
  await using glacis = await startGlacis(instance.storage);
  await using floor = await startFloor(instance);
  const team = glacis.client.as(instance.teamId);
  let warmOperation: number | undefined;
  for (const [index, question] of questionsOf(instance).entries()) {
    if (!wanted.test(nameOf(question))) continue;
    const [ours, theirs] = [() => team.bytes(urlOf(question)), () => floor.client.bytes(`/${index}`)];
    // Until the JavaScript is compiled. Without a filter or grouping, the database adds little.
    if (warmOperation !== question.operation && question.asks === '')
      await warmUp(effort.rounds * 3, ours, theirs);
    warmOperation = question.operation;
    deepStrictEqual(
      { [nameOf(question)]: JSON.parse(String(await ours())) as unknown },
      { [nameOf(question)]: JSON.parse(String(await theirs())) as unknown },
    );
    yield [question, ...(await interleave([ours, theirs], effort))];
  }
}

/** Growth is the median at full size over that at a tenth. The floor's shows how much the job itself grows. */
export async function* measureLists(
  tenth: Instance,
  full: Instance,
  effort: Effort,
  wanted: RegExp,
): AsyncIterable<Figure> {
  const atTenth = new Map<string, Timing[]>();
  for await (const [question, ...timings] of timeQuestions(tenth, effort, wanted))
    atTenth.set(nameOf(question), timings);

  for await (const [question, ours, floor] of timeQuestions(full, effort, wanted)) {
    const [oursBefore, floorBefore] = atTenth.get(nameOf(question)) ?? [];
    const growth = ours.median / (oursBefore?.median ?? NaN);
    const floorGrowth = floor.median / (floorBefore?.median ?? NaN);
    const factor = question.operation === 20 ? 1.5 : 2;
    yield {
      part: `Operation ${question.operation}`,
      work: question.asks || 'no filter',
      values: {
        'Median ms': ours.median,
        'p95 ms': ours.p95,
        'Floor ms': floor.median,
        Ratio: ours.median / floor.median,
        Growth: growth,
        "Floor's growth": floorGrowth,
      },
      targets: {
        [`${factor} × floor + 5 ms`]: ours.median <= factor * floor.median + 5,
        ...(question.operation !== 20 && p95Target(question, ours)),
        "growth ≤ 1.5 × floor's": growth <= 1.5 * floorGrowth,
      },
    };
  }
}
