// PostgreSQL stops a statement when a signal handler sets two flags. PGlite gets no signals, and its thread reads no
// message while a statement runs. Node's inspector alone can interrupt that thread, and it opens no port to do so.
import { Session } from 'node:inspector';
import type { PGlite } from '@electric-sql/pglite';

/** The addresses of the flags in PGlite's memory. */
interface Flags {
  HEAPU8: Uint8Array;
  _QueryCancelPending: number;
  _InterruptPending: number;
}

/** In the worker: cancels the statement that is running, or takes back a cancellation that came too late for it. */
export function setCancelled(database: PGlite, isCancelled: boolean): void {
  const { HEAPU8, _QueryCancelPending, _InterruptPending } = database.Module as unknown as Flags;
  HEAPU8[_QueryCancelPending] = Number(isCancelled);
  if (isCancelled) HEAPU8[_InterruptPending] = 1;
}

/** In the worker: lets `cancelRead` reach it. */
export function acceptCancellations(database: PGlite, readStartedAt: BigInt64Array): void {
  Object.assign(globalThis, {
    cancelRead(startedAt: bigint) {
      if (Atomics.load(readStartedAt, 0) === startedAt) setCancelled(database, true);
    },
  });
}

/** In the main thread: cancels the read that began at this time, if it is still running. */
export function cancelRead(threadId: number, startedAt: bigint): void {
  const session = new Session();
  session.connect();
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    if (!workerInfo.title.startsWith(`[worker ${threadId}]`)) return;
    const params = { expression: `cancelRead(${startedAt}n)` };
    const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params });
    session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
  });
  session.once('NodeWorker.receivedMessageFromWorker', () => setImmediate(() => session.disconnect()));
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
}
