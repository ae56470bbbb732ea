import type { TeamTransaction } from '../../db/team-store.js';
import type { Entry } from '../../importers/entries.js';
import { GlacisError } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import type { Actor } from '../access/actor.js';
import { announceScan } from '../webhooks/announce.js';
import type { BatchContext } from './batch-context.js';
import { emptyTally, sumOf, type Tally } from './counts.js';
import {
  type ImportIdentity,
  openReceipt,
  type Progress,
  type Reckoning,
  runExists,
  saveProgress,
} from './import-progress.js';
import { SCAN } from './runs.js';

/** What one kind of import does with its records. */
export interface RecordSink<Record> {
  write(tx: TeamTransaction, records: Record[], context: BatchContext): Promise<Partial<Tally>>;
  /** Whatever may be concluded only from input that was read to its end. */
  finish?(tx: TeamTransaction, context: BatchContext, progress: Reckoning): Promise<Partial<Progress>>;
  /** The team's tables that grow with each record created. */
  tables: string[];
}

export interface ImportWriter<Record> {
  /** Commits the entries together with the receipt that counts them. */
  save(entries: Entry<Record>[]): Promise<void>;
  finish(): Promise<void>;
  /** Returns how many records had been committed. */
  fail(reason: string): Promise<number>;
}

const FIRST_STATISTICS_AT = 1000;

function withEntries(progress: Progress, entries: Entry<unknown>[]): Progress {
  const rejected = entries
    .filter((entry) => entry.type === 'rejected')
    .map(({ file, line, reason }) => ({ file, line, reason }));
  const warnings = entries.filter((entry) => entry.type === 'warning');
  return {
    ...progress,
    ...sumOf(progress, {
      read: entries.length - warnings.length,
      skipped: entries.filter(({ type }) => type === 'skipped').length,
      rejectedCount: rejected.length,
    }),
    rejected: [...progress.rejected, ...rejected].slice(0, LIMITS.listedRejections),
    warning: warnings.at(-1)?.message ?? progress.warning,
  };
}

/** Nothing is stored, not even the scan, until the first call. Calls must not overlap. */
export function importWriter<Record>(
  { store, credential: key }: Actor,
  identity: ImportIdentity,
  sink: RecordSink<Record>,
): ImportWriter<Record> {
  const { run, receiptId, userId } = identity;
  let committed: Progress | undefined;
  let isIncomplete = false;
  let nextStatisticsAt = FIRST_STATISTICS_AT;

  async function commit(
    step: (tx: TeamTransaction, context: BatchContext, progress: Progress) => Promise<Progress>,
  ): Promise<Progress> {
    committed = await store.write(async (tx) => {
      const now = new Date();
      if (run && (committed || run.newName === undefined) && !(await runExists(tx, run.kind, run.id))) {
        throw new GlacisError('NOT_FOUND', `The ${run.kind.table} was deleted during the import.`);
      }
      if (!committed) await openReceipt(tx, identity);
      const before = committed ?? {
        ...emptyTally(),
        rejected: [],
        warning: null,
        failureReason: null,
        finishedAt: null,
      };
      const context = {
        runId: run?.id ?? receiptId,
        receiptId,
        userId,
        isFromUploadKey: key.access === 'UPLOAD',
        now,
      };
      const progress = await step(tx, context, { ...before, status: 'RUNNING', updatedAt: now });
      await saveProgress(tx, identity, progress);
      return progress;
    });
    return committed;
  }

  return {
    async save(entries) {
      isIncomplete ||= entries.some(
        (entry) => entry.type === 'warning' || (entry.type === 'rejected' && !entry.isForeign),
      );
      const records = entries.filter((entry) => entry.type === 'record').map(({ record }) => record);
      const { created } = await commit(async (tx, context, before) => {
        const progress = withEntries(before, entries);
        return records.length === 0
          ? progress
          : { ...progress, ...sumOf(progress, await sink.write(tx, records, context)) };
      });
      if (created < nextStatisticsAt) return;
      nextStatisticsAt = created * 4;
      for (const table of sink.tables) await store.expectRows(table, created);
    },
    async finish() {
      await commit(async (tx, context, progress) => ({
        ...progress,
        ...(await sink.finish?.(tx, context, { ...progress, isIncomplete })),
        status: 'FINISHED',
        finishedAt: context.now,
      }));
    },
    async fail(failureReason) {
      if (!committed) return 0;
      const now = new Date();
      const progress: Progress = {
        ...committed,
        status: 'FAILED',
        failureReason,
        updatedAt: now,
        finishedAt: now,
      };
      await store.write(async (tx) => {
        await saveProgress(tx, identity, progress);
        if (run?.kind === SCAN) await announceScan(tx, run.id, 'FAILED');
      });
      return progress.read;
    },
  };
}
