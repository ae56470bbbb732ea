// Every import goes this way: bytes to records, records to batches, and each batch to one transaction that
// also counts it in the receipt. So a receipt is true whenever the process dies.
import { toOutageError } from '../../db/failures.js';
import type { ImportKind, ImportReceipt } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import { asJson } from '../../db/team-prisma.js';
import type { Entry, Importer } from '../../importers/entries.js';
import { requireEncoding } from '../../importers/framing/decode.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { LIMITS } from '../../primitives/limits.js';
import { log } from '../../primitives/log.js';
import { plural, requireText } from '../../primitives/text.js';
import { type Actor, onBehalfOf } from '../access/actor.js';
import { type Tx, write } from '../access/transaction.js';
import { inBatches, newPace, refusingForeignFile } from './batches.js';
import { type Counts, sumCounts } from './counts.js';
import { defaultRunName, markBroken, requireRun, type RunRef, runsOf, setRunStatus } from './runs.js';
import { endEarlierRuns, endRun, joinSeries, type SeriesPart, type SeriesRules } from './series.js';
import { spareTime } from './spare-time.js';
import { addToReceipt, failImport, openReceipt } from './write-receipts.js';

export interface Upload {
  /** Content that came as a string names its own encoding. */
  content: AsyncIterable<Uint8Array> & { encoding?: string };
  encoding?: string | null;
}

export type ImportRequest = Upload &
  Optional<{
    runId: string;
    name: string;
    series: string;
    seriesPart: SeriesPart;
  }>;

/** The import or execution that a write belongs to. */
export interface ImportRef {
  receiptId: string;
  /** Its scan or enumeration. An import that has neither is a run of its own. */
  runId: string;
}

/** An import whose input was read to its end. */
export interface EndedImport extends ImportRef {
  receipt: ImportReceipt;
  /** Part of the input is missing or damaged, so nothing may be concluded from what it does not say. */
  isIncomplete: boolean;
}

/** What an import's end adds to its receipt. */
export type Conclusion = Partial<Counts> & { note?: string };

interface PlannedRun extends RunRef {
  /** Set if the import starts it. */
  newName?: string;
  rules: SeriesRules;
  series?: { name: string; part: SeriesPart };
}

export interface ImportPlan<Record> {
  kind: ImportKind;
  run?: PlannedRun;
  importer: Importer<Record>;
  save(tx: Tx, records: Record[], ref: ImportRef): Promise<Partial<Counts>>;
  conclude?(tx: Tx, ended: EndedImport): Promise<Conclusion>;
  /** The team's tables that grow with each record created. */
  tables: string[];
}

const FIRST_STATISTICS_AT = 1000;
const LARGE_RUN_RECORDS = 1000;
const MAX_WARNING_LENGTH = 1000;

/** The scan or enumeration that a request adds to, or else a new one. */
export async function runFor(
  { store }: Actor,
  rules: SeriesRules,
  { runId, name, series, seriesPart }: ImportRequest,
): Promise<PlannedRun> {
  const run = {
    kind: rules.kind,
    rules,
    series:
      typeof series === 'string'
        ? { name: requireText(series, 'series').toLowerCase(), part: seriesPart ?? 'LAST' }
        : undefined,
  };
  if (typeof runId !== 'string')
    return { ...run, id: newId(), newName: requireText(name?.trim() || defaultRunName('Import'), 'name') };
  await requireRun(store, { ...run, id: runId });
  return { ...run, id: runId };
}

/** The next batch is parsed while the database writes this one. */
async function forEachOverlapping<Batch>(
  batches: AsyncIterable<Batch>,
  save: (batch: Batch) => Promise<void>,
): Promise<void> {
  let saving: Promise<void> | undefined;
  try {
    for await (const batch of batches) {
      await saving;
      saving = save(batch);
      // Its failure is met at the next `await saving`, and must not count as unhandled until then.
      saving.catch(() => {});
    }
  } finally {
    await saving;
  }
}

/** An archive may hold thousands of files with one fault, so only the first few warnings are kept. */
function withWarning(earlier: string | null, { message }: { message: string }): string {
  if (earlier === null) return message;
  return earlier.includes(message) || earlier.length > MAX_WARNING_LENGTH ? earlier : `${earlier} ${message}`;
}

async function saveBatch<Record>(
  tx: Tx,
  plan: ImportPlan<Record>,
  ref: ImportRef,
  before: ImportReceipt,
  entries: Entry<Record>[],
): Promise<ImportReceipt> {
  const records = entries.filter((entry) => entry.type === 'record').map(({ record }) => record);
  const rejected = entries
    .filter((entry) => entry.type === 'rejected')
    .map(({ file, line, reason }) => ({ file, line, reason }));
  const warnings = entries.filter((entry) => entry.type === 'warning');
  const counts = sumCounts(records.length > 0 ? await plan.save(tx, records, ref) : {}, {
    read: entries.length - warnings.length,
    skipped: entries.filter(({ type }) => type === 'skipped').length,
    rejectedCount: rejected.length,
  });
  const listed = [...(before.rejected as object[]), ...rejected].slice(0, LIMITS.listedRejections);
  return addToReceipt(tx, ref.receiptId, counts, {
    status: 'RUNNING',
    rejected: rejected.length > 0 ? asJson(listed) : undefined,
    warning: warnings.reduce(withWarning, before.warning),
  });
}

async function conclude<Record>(
  tx: Tx,
  plan: ImportPlan<Record>,
  ended: EndedImport,
): Promise<ImportReceipt> {
  const { run } = plan;
  const own = (await plan.conclude?.(tx, ended)) ?? {};
  if (run && ended.isIncomplete) await markBroken(tx, run);
  const ofSeries = run ? await endRun(tx, run.rules, run.id, ended.receiptId) : {};
  if (run) await setRunStatus(tx, run, 'FINISHED');

  const warning = [ended.receipt.warning, own.note, ofSeries.note].filter(Boolean).join(' ') || null;
  // Other runs wait for the sweep: a small one is quick to add up, and one that comes in parts may go on.
  if (run?.newName !== undefined && ended.receipt.read >= LARGE_RUN_RECORDS)
    await enqueue(tx, 'summary', [run.id]);
  return addToReceipt(tx, ended.receiptId, own, { status: 'FINISHED', finishedAt: tx.now, warning });
}

/** Nothing is stored, not even the run, until the first batch. Returns the receipt's id. */
export async function runImport<Record>(
  actor: Actor,
  { content, encoding }: Upload,
  plan: ImportPlan<Record>,
): Promise<string> {
  const { kind, run, importer } = plan;
  const batches = importer.read(
    content,
    encoding ? (content.encoding ?? requireEncoding(encoding)) : undefined,
  );
  const [receiptId, createdAt] = [newId(), actor.actsAt ?? new Date()];
  const ref = { receiptId, runId: run?.id ?? receiptId };
  let committed: ImportReceipt | undefined;
  let isIncomplete = false;
  const spare = spareTime();
  let nextStatisticsAt = FIRST_STATISTICS_AT;

  async function currentReceipt(tx: Tx): Promise<ImportReceipt> {
    // This comes first, since it may commit.
    if (!committed && run?.series) await endEarlierRuns(tx, run.rules, run.id, run.series.name);
    if (!committed && run?.newName !== undefined) {
      const data = { teamId: tx.teamId, id: run.id, name: run.newName, createdAt, updatedAt: tx.now };
      await runsOf(tx.prisma, run.kind).create({ data: { ...data, status: 'RUNNING' } });
    } else if (run && !(await setRunStatus(tx, run, 'RUNNING'))) {
      throw new GlacisError('NOT_FOUND', `The ${run.kind.table} was deleted during the import.`);
    }
    if (!committed && run?.series) await joinSeries(tx, run.rules, run.id, run.series.name, run.series.part);
    return committed ?? openReceipt(tx, { id: receiptId, kind, run, status: 'RUNNING', createdAt });
  }

  const pace = newPace(actor.store.turnMs);
  try {
    await forEachOverlapping(
      refusingForeignFile(inBatches(batches, spare.comes, pace), importer.expects),
      async (entries) => {
        isIncomplete ||= entries.some(
          (entry) =>
            (entry.type === 'warning' && !entry.isFileWhole) ||
            (entry.type === 'rejected' && !entry.isForeign),
        );
        committed = await write(actor, async (tx) => {
          const receipt = await currentReceipt(tx);
          const startedAt = performance.now();
          const saved = await spare.during(tx, (own) => saveBatch(own, plan, ref, receipt, entries));
          pace.noteWrite(entries.length, performance.now() - startedAt);
          return saved;
        });
        if (committed.created < nextStatisticsAt) return;
        nextStatisticsAt = committed.created * 4;
        for (const table of plan.tables) await actor.store.expectRows(table, committed.created);
      },
    );
    // An upload without a record has no receipt yet, and its end may commit in parts.
    committed ??= await write(actor, currentReceipt);
    await write(actor, async (tx) =>
      conclude(tx, plan, { ...ref, receipt: await currentReceipt(tx), isIncomplete }),
    );
    return receiptId;
  } catch (error) {
    const logFailure = (err: unknown): void =>
      log.error({ err, receiptId }, 'a failed import could not be marked so');
    if (!committed) {
      // The run that this was to add to now lacks a part.
      if (run && run.newName === undefined)
        await write(onBehalfOf(actor), (tx) => markBroken(tx, run)).catch(logFailure);
      throw error;
    }
    const isForCaller = error instanceof GlacisError;
    const reason = (isForCaller ? error : toOutageError(error))?.message ?? INTERNAL_ERROR_MESSAGE;
    await failImport(onBehalfOf(actor), receiptId, reason).catch(logFailure);
    if (!isForCaller || committed.read === 0) throw error;
    const kept = `Receipt ${receiptId} covers the ${plural(committed.read, 'record')} before that. Importing again is safe.`;
    throw new GlacisError(error.code, `${error.message} ${kept}`, error.param);
  }
}
