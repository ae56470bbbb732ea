import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { packagePath } from '../../primitives/package-files.js';
import { Doubt } from '../problems.js';
import type { TaskReply, Tasks } from './worker.js';

let pool: Piscina | undefined;

function startPool(): Piscina {
  return new Piscina({
    filename: packagePath('dist/engine/matching/worker.js'),
    minThreads: 0,
    // At least two, so that one runaway match does not hold up every other check.
    maxThreads: Math.min(4, Math.max(2, availableParallelism())),
    idleTimeout: 60_000,
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
    execArgv: [],
    recordTiming: false,
  });
}

/** Runs a task in a worker thread. An abort ends the thread, and so even a match that would never finish. */
export async function offThread<Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  signal.throwIfAborted();
  // A worker that dies between tasks is reported as an event. The pool replaces it when one is needed.
  pool ??= startPool().on('error', () => undefined);
  const reply = (await pool.run({ name, input }, { signal })) as TaskReply;
  if ('doubt' in reply) throw new Doubt(reply.doubt);
  return reply.result as Awaited<ReturnType<Tasks[Name]>>;
}
