import { setMaxListeners } from 'node:events';
import { Doubt } from './problems.js';

/** Runs `work` with a signal that aborts with `parent`, or with a `Doubt` once the time is up. */
export async function withDeadline<Result>(
  { ms, reason, parent }: { ms: number; reason: string | (() => Doubt); parent?: AbortSignal },
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  parent?.throwIfAborted();
  const controller = new AbortController();
  // A socket stops listening only once it has closed, so quick requests pile up.
  setMaxListeners(0, controller.signal);
  const timer = setTimeout(
    () => controller.abort(typeof reason === 'string' ? new Doubt(reason) : reason()),
    ms,
  );
  const forward = (): void => controller.abort(parent?.reason);
  // Many checks may share one signal, which Node would report as a leak.
  if (parent) setMaxListeners(0, parent);
  parent?.addEventListener('abort', forward);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', forward);
  }
}

/** Stops waiting for work that cannot itself be stopped. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
