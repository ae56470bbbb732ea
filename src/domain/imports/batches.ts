import { setImmediate } from 'node:timers/promises';
import type { Entry } from '../../importers/entries.js';

const MOST_ENTRIES = 1000;
/** Larger batches are no faster, and hold up other requests for longer. */
const MOST_BYTES = 2 * 1024 * 1024;
/** Results piped from a running scanner show up this soon. */
const LONGEST_WAIT_MS = 1000;
/** While nothing arrives, an empty batch this often shows that the import is alive. */
export const HEARTBEAT_MS = 15_000;

async function orTimeout<Value>(promise: Promise<Value>, milliseconds: number): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([
      promise,
      new Promise<undefined>((resolve) => (timer = setTimeout(resolve, milliseconds, undefined))),
    ]);
  } finally {
    clearTimeout(timer);
  }
}

/** If the input fails, what was read before is still yielded, and then the failure is thrown. */
export async function* inBatches<Record>(
  source: AsyncIterable<Entry<Record>[]>,
): AsyncIterable<Entry<Record>[]> {
  const iterator = source[Symbol.asyncIterator]();
  let batch: Entry<Record>[] = [];
  let bytes = 0;
  let dueAt = Date.now() + HEARTBEAT_MS;
  const take = (): Entry<Record>[] => {
    const taken = batch;
    [batch, bytes, dueAt] = [[], 0, Date.now() + HEARTBEAT_MS];
    return taken;
  };

  let reading = iterator.next();
  for (;;) {
    let next: IteratorResult<Entry<Record>[]> | undefined;
    try {
      next = await orTimeout(reading, Math.max(0, dueAt - Date.now()));
    } catch (error) {
      yield take();
      throw error;
    }
    if (next?.done) break;
    for (const entry of next?.value ?? []) {
      if (batch.length === 0) dueAt = Date.now() + LONGEST_WAIT_MS;
      batch.push(entry);
      bytes += entry.type === 'record' ? entry.size : 0;
      if (batch.length >= MOST_ENTRIES || bytes >= MOST_BYTES) yield take();
    }
    // Input that is waiting would otherwise be parsed in one go, while the database and other requests wait.
    if (next) reading = setImmediate().then(() => iterator.next());
    else yield take();
  }
  if (batch.length > 0) yield take();
}
