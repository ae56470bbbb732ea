import type { Entry, Importer } from '../../importers/entries.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE, invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { log } from '../../primitives/log.js';
import { plural, requireText } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { inBatches } from './batches.js';
import { runExists, type ImportIdentity } from './import-progress.js';
import { importWriter, type ImportWriter, type RecordSink } from './import-writer.js';
import type { RunKind } from './runs.js';

export type ImportRequest = { content: AsyncIterable<Uint8Array> } & Optional<{
  runId: string;
  name: string;
}>;

const MOST_LEADING_FOREIGN = 10_000;

/** Holds entries back until one shows that the file is of the importer's kind, and refuses it if none does. */
async function* refusingForeignFile<Record>(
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
      if (held.length < MOST_LEADING_FOREIGN) continue;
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

/** The next batch is parsed while the database writes this one. */
async function saveAll<Record>(
  writer: ImportWriter<Record>,
  batches: AsyncIterable<Entry<Record>[]>,
): Promise<void> {
  let saving: Promise<void> | undefined;
  try {
    for await (const batch of batches) {
      await saving;
      saving = writer.save(batch);
      // Its failure is met at the next `await saving`, and must not count as unhandled until then.
      saving.catch(() => {});
    }
  } finally {
    await saving;
  }
}

interface Pipeline<Record> {
  importer: Importer<Record>;
  sink: RecordSink<Record>;
}

/** Streams the content through the importer into the sink, under a receipt. Returns the receipt's id. */
export async function importContent<Record>(
  actor: Actor,
  content: AsyncIterable<Uint8Array>,
  { importer, sink, ...what }: Pipeline<Record> & Pick<ImportIdentity, 'kind' | 'run'>,
): Promise<string> {
  const receiptId = newId();
  const writer = importWriter(
    actor,
    { ...what, receiptId, userId: actor.userId, startedAt: new Date() },
    sink,
  );
  try {
    await saveAll(writer, refusingForeignFile(inBatches(importer.read(content)), importer.expects));
    await writer.finish();
    return receiptId;
  } catch (error) {
    const isForCaller = error instanceof GlacisError;
    const keptCount = await writer
      .fail(isForCaller ? error.message : INTERNAL_ERROR_MESSAGE)
      .catch((err: unknown) => {
        log.error({ err, receiptId }, 'a failed import could not be marked so');
        return 0;
      });
    if (!isForCaller || keptCount === 0) throw error;
    const kept = `Receipt ${receiptId} covers the ${plural(keptCount, 'record')} before that. Importing again is safe.`;
    throw new GlacisError(error.code, `${error.message} ${kept}`, error.param);
  }
}

/** Imports into a new scan or enumeration, or an existing one. */
export async function runImport<Record>(
  actor: Actor,
  { content, runId, name }: ImportRequest,
  { kind, ...pipeline }: Pipeline<Record> & { kind: RunKind },
): Promise<string> {
  const isNewRun = typeof runId !== 'string';
  if (!isNewRun && !(await runExists(actor.store, kind, runId))) throw notFound(kind.table);
  const defaultName = `Import of ${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const run = isNewRun
    ? { kind, id: newId(), newName: requireText(name?.trim() || defaultName, 'name') }
    : { kind, id: runId };
  return importContent(actor, content, { ...pipeline, kind: kind.importKind, run });
}
