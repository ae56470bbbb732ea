import { insertRows, updateRows, type Columns } from '../../db/bulk-rows.js';
import type { RunStatus } from '../../db/generated/prisma/client.js';
import { raw, sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { RunKind } from '../runs/run-kinds.js';
import type { Rejection } from './receipts.js';
import type { Tally } from './tally.js';

interface RunState {
  status: RunStatus;
  failureReason: string | null;
  updatedAt: Date;
  finishedAt: Date | null;
}

/** The part of a receipt that changes as the import goes on. */
export interface Progress extends Tally, RunState {
  rejected: Rejection[];
  warning: string | null;
}

const STATE_COLUMNS: Columns<RunState> = {
  status: 'run_status',
  failureReason: 'text',
  updatedAt: 'timestamptz',
  finishedAt: 'timestamptz',
};

const PROGRESS_COLUMNS: Columns<Progress> = {
  ...STATE_COLUMNS,
  read: 'int',
  created: 'int',
  updated: 'int',
  unchanged: 'int',
  skipped: 'int',
  rejectedCount: 'int',
  reopened: 'int',
  fixed: 'int',
  newAssets: 'int',
  rejected: 'jsonb',
  warning: 'text',
};

export interface ImportIdentity {
  kind: RunKind;
  runId: string;
  receiptId: string;
  userId: string;
  startedAt: Date;
  /** Set when the import starts a new scan or enumeration. */
  newRunName?: string;
}

export async function runExists(tx: TeamSql, { table }: RunKind, id: string): Promise<boolean> {
  return (await tx.query(sql`SELECT 1 FROM ${raw(table)} WHERE team_id = ${TEAM} AND id = ${id}`)).length > 0;
}

export async function openReceipt(tx: TeamSql, identity: ImportIdentity): Promise<void> {
  const { kind, runId, receiptId, userId, startedAt, newRunName } = identity;
  const start = { status: 'RUNNING', createdAt: startedAt, updatedAt: startedAt };
  const startColumns = {
    id: 'text',
    status: 'run_status',
    createdAt: 'timestamptz',
    updatedAt: 'timestamptz',
  };
  if (newRunName !== undefined) {
    await insertRows(tx, kind.table, { ...startColumns, name: 'text' }, [
      { ...start, id: runId, name: newRunName },
    ]);
  }
  await insertRows(tx, 'import_receipt', startColumns, [{ ...start, id: receiptId }], {
    computed: { kind: sql`${kind.importKind}`, userId: sql`${userId}`, [`${kind.table}Id`]: sql`${runId}` },
  });
}

/** The scan or enumeration stands as its latest import does. */
export async function saveProgress(tx: TeamSql, identity: ImportIdentity, progress: Progress): Promise<void> {
  await updateRows(tx, 'import_receipt', PROGRESS_COLUMNS, [{ ...progress, id: identity.receiptId }]);
  const { status, failureReason, updatedAt, finishedAt } = progress;
  const run = { id: identity.runId, status, failureReason, updatedAt, finishedAt };
  await updateRows(tx, identity.kind.table, STATE_COLUMNS, [run]);
}
