import { insertRows, updateRows, type Columns } from '../../db/bulk-rows.js';
import type { ImportKind, RunStatus } from '../../db/generated/prisma/client.js';
import { raw, sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { Tally } from './counts.js';
import type { Rejection } from './receipts.js';
import type { RunKind } from './runs.js';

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

/** Part of the input is missing or damaged, so nothing may be concluded from what it does not say. */
export type Reckoning = Progress & { isIncomplete: boolean };

export function withNote({ warning }: Progress, note: string): Pick<Progress, 'warning'> {
  return { warning: [warning, note].filter(Boolean).join(' ') };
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
  kind: ImportKind;
  /** The scan or enumeration that it adds to, with a name if it starts that. Templates and feeds have none. */
  run?: { kind: RunKind; id: string; newName?: string };
  receiptId: string;
  userId: string | null;
  startedAt: Date;
}

export async function runExists(tx: TeamSql, { table }: RunKind, id: string): Promise<boolean> {
  return (await tx.query(sql`SELECT 1 FROM ${raw(table)} WHERE team_id = ${TEAM} AND id = ${id}`)).length > 0;
}

export async function openReceipt(tx: TeamSql, identity: ImportIdentity): Promise<void> {
  const { kind, run, receiptId, userId, startedAt } = identity;
  const start = { status: 'RUNNING', createdAt: startedAt, updatedAt: startedAt };
  const startColumns = {
    id: 'text',
    status: 'run_status',
    createdAt: 'timestamptz',
    updatedAt: 'timestamptz',
  };
  if (run?.newName !== undefined) {
    await insertRows(tx, run.kind.table, { ...startColumns, name: 'text' }, [
      { ...start, id: run.id, name: run.newName },
    ]);
  }
  await insertRows(tx, 'import_receipt', startColumns, [{ ...start, id: receiptId }], {
    computed: {
      kind: sql`${kind}`,
      userId: sql`${userId}`,
      ...(run && { [`${run.kind.table}Id`]: sql`${run.id}` }),
    },
  });
}

/** The scan or enumeration stands as its latest import does. */
export async function saveProgress(tx: TeamSql, identity: ImportIdentity, progress: Progress): Promise<void> {
  await updateRows(tx, 'import_receipt', PROGRESS_COLUMNS, [{ ...progress, id: identity.receiptId }]);
  if (!identity.run) return;
  const { status, failureReason, updatedAt, finishedAt } = progress;
  const run = { id: identity.run.id, status, failureReason, updatedAt, finishedAt };
  await updateRows(tx, identity.run.kind.table, STATE_COLUMNS, [run]);
}
