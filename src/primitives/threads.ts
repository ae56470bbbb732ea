// Work that may take long runs in worker threads. Each owner, usually a team, has only a share of them.
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { Piscina } from 'piscina';
import { packagePath } from './package-files.js';

/** At least two, so that one runaway match does not hold up the owner's other checks. */
const THREADS_PER_OWNER = Math.min(4, Math.max(2, availableParallelism()));
/** Threads are started only as they are needed, and the system shares the processors among them. */
const MAX_THREADS = 8 * THREADS_PER_OWNER;

let pool: Piscina | undefined;
const shares = new Map<string, LimitFunction>();

function startPool(): Piscina {
  const started = new Piscina({
    minThreads: 0,
    maxThreads: MAX_THREADS,
    idleTimeout: 60_000,
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
    execArgv: [],
    recordTiming: false,
  });
  // A worker that dies between tasks is reported as an event. The pool replaces it when one is needed.
  return started.on('error', () => undefined);
}

export function inOwnersTurn<Result>(owner: string, work: () => Promise<Result>): Promise<Result> {
  const share = shares.get(owner) ?? pLimit(THREADS_PER_OWNER);
  shares.set(owner, share);
  return share(work);
}

/** Calls an export of a built module. An abort ends the thread, and so even work that would never finish. */
export function runInThread(
  module: string,
  name: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  pool ??= startPool();
  return pool.run(input, { filename: packagePath(`dist/${module}.js`), name, signal });
}

/** This much takes a few milliseconds, which is less than it takes to start a thread. */
const MAX_INLINE_YAML = 16 * 1024;

/** Calls `parse`, which `module` exports, so that neither a large template nor many small ones hold up requests. */
export function parseInTurn<Source extends string | Uint8Array, Result>(
  module: string,
  parse: (source: Source) => Result,
  source: Source,
  owner: string,
): Promise<Result> {
  return inOwnersTurn(`${owner} YAML`, async () => {
    if (source.length > MAX_INLINE_YAML) return (await runInThread(module, parse.name, source)) as Result;
    await setImmediate();
    return parse(source);
  });
}
