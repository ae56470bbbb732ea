import { GlacisError } from '../primitives/errors.js';

/** What an importer makes of one line, array item or XML element. */
export type Entry<Record> =
  | { type: 'record'; record: Record; size: number }
  /** Well formed, with nothing to store. */
  | { type: 'skipped' }
  /** `isForeign` marks input that is not of this importer's kind at all, as opposed to a damaged record. */
  | { type: 'rejected'; file?: string; line: number; reason: string; isForeign: boolean }
  /** About the file as a whole. Unless `isFileWhole`, part of it may be missing. */
  | { type: 'warning'; message: string; isFileWhole?: boolean };

export interface Importer<Record> {
  /** Completes "Expected …". */
  expects: string;
  /** Yields the entries of each piece of input as soon as it arrives. */
  read(bytes: AsyncIterable<Uint8Array>, encoding?: string): AsyncIterable<Entry<Record>[]>;
}

/** Thrown by a record reader at input that is not of its kind at all. */
export class ForeignRecordError extends GlacisError {
  constructor(reason: string) {
    super('INVALID_INPUT', reason);
  }
}

/** Turns what a record reader returns or refuses into an entry. A reader returns nothing to skip. */
export function entryOf<Record>(
  { line, item, size }: { line: number; item?: number; size: number },
  read: () => Record | undefined,
): Entry<Record> {
  try {
    const record = read();
    return record === undefined ? { type: 'skipped' } : { type: 'record', record, size };
  } catch (error) {
    if (!(error instanceof GlacisError)) throw error;
    // A whole array is often one line, so the line alone would not find the record.
    const reason = item === undefined ? error.message : `item ${item}: ${error.message}`;
    return { type: 'rejected', line, reason, isForeign: error instanceof ForeignRecordError };
  }
}

/** Does more to each record as it is read, while the database is still busy with the batch before. */
export function preparing<Record, Prepared>(
  importer: Importer<Record>,
  prepare: (record: Record) => Prepared,
): Importer<Prepared> {
  return {
    expects: importer.expects,
    async *read(bytes, encoding) {
      for await (const entries of importer.read(bytes, encoding)) {
        yield entries.map((entry) =>
          entry.type === 'record' ? { ...entry, record: prepare(entry.record) } : entry,
        );
      }
    },
  };
}
