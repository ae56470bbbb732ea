import { setImmediate } from 'node:timers/promises';
import type { Entry } from '../../importers/entries.js';
import { invalidInput } from '../../primitives/errors.js';

const MAX_ENTRIES = 1000;
const MIN_ENTRIES = 100;
/** For each millisecond of a turn. It bounds memory, and a batch that is slower than the one before it showed. */
const MAX_BYTES_PER_MS = 7000;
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

export interface Pace {
  mostEntries: number;
  mostBytes: number;
  /** A slow or busy machine gets smaller batches. */
  noteWrite(entryCount: number, tookMs: number): void;
}

export function newPace(turnMs: number): Pace {
  return {
    mostEntries: MAX_ENTRIES,
    mostBytes: turnMs * MAX_BYTES_PER_MS,
    noteWrite(entryCount, tookMs) {
      // A batch that went out before it was full shows mostly what any batch costs.
      if (entryCount < MIN_ENTRIES) return;
      this.mostEntries = Math.min(MAX_ENTRIES, Math.max(MIN_ENTRIES, (entryCount * turnMs) / tookMs));
    },
  };
}

/** If the input fails, what was read before is still yielded, and then the failure is thrown. */
export async function* inBatches<Record>(
  source: AsyncIterable<Entry<Record>[]>,
  mayRead: () => Promise<void>,
  pace: Pace,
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
  try {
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
        if (batch.length >= pace.mostEntries || bytes >= pace.mostBytes) yield take();
      }
      // Input that is waiting would otherwise be parsed in one go, while the database and other requests wait.
      if (next)
        reading = setImmediate()
          .then(mayRead)
          .then(() => iterator.next());
      else yield take();
    }
  } finally {
    // If a batch cannot be saved, the importer still closes its temporary files.
    reading.then(() => iterator.return?.()).catch(() => {});
  }
  if (batch.length > 0) yield take();
}

const MAX_LEADING_FOREIGN = 10_000;

/** Holds entries back until one shows that the file is of the importer's kind, and refuses it if none does. */
export async function* refusingForeignFile<Record>(
  batches: AsyncIterable<Entry<Record>[]>,
  expects: string,
): AsyncIterable<Entry<Record>[]> {
  let held: Entry<Record>[] | undefined = [];
  const refuseIfForeign = (): void => {
    const first = held?.find((entry) => entry.type === 'rejected');
    if (first)
      throw invalidInput(
        `Expected ${expects}. ${first.file ? `${first.file}, line` : 'Line'} ${first.line}: ${first.reason}.`,
        'content',
      );
  };
  for await (const batch of batches) {
    if (
      held &&
      !batch.some((entry) => entry.type === 'record' || (entry.type === 'rejected' && !entry.isForeign))
    ) {
      held.push(...batch);
      if (held.length < MAX_LEADING_FOREIGN) continue;
      refuseIfForeign();
      yield held;
    } else {
      yield held ? [...held, ...batch] : batch;
    }
    held = undefined;
  }
  refuseIfForeign();
  if (held) yield held;
}
