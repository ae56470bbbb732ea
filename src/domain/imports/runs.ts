import type { ImportKind, RunStatus } from '../../db/generated/prisma/client.js';
import type { TeamReader } from '../../db/team-prisma.js';
import type { TeamDb } from '../../db/team-store.js';
import type { Optional } from '../../primitives/collections.js';
import { notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import type { Tx } from '../access/transaction.js';
import { announceScan } from '../webhooks/announce.js';

/** Scans and enumerations are both runs: named occasions on which findings, or assets, were seen. */
export interface RunKind {
  table: 'scan' | 'enumeration';
  importKind: ImportKind;
}

export const SCAN: RunKind = { table: 'scan', importKind: 'FINDINGS' };
export const ENUMERATION: RunKind = { table: 'enumeration', importKind: 'ASSETS' };

export interface RunRef {
  kind: RunKind;
  id: string;
}

/** How a receipt, an execution or a schedule names its scan or enumeration. */
export type RunLink = Optional<{ scanId: string; enumerationId: string }>;

export function linkTo({ kind, id }: RunRef): { scanId: string } | { enumerationId: string } {
  return kind === SCAN ? { scanId: id } : { enumerationId: id };
}

export function runOf({ scanId, enumerationId }: RunLink): RunRef {
  return scanId ? { kind: SCAN, id: scanId } : { kind: ENUMERATION, id: enumerationId ?? '' };
}

/** The two models are alike in all that is done to both. */
export function runsOf<Client extends TeamReader>(prisma: Client, { table }: RunKind): Client['scan'] {
  return prisma[table] as Client['scan'];
}

export async function requireRun({ prisma }: TeamDb, { kind, id }: RunRef): Promise<void> {
  if ((await runsOf(prisma, kind).count({ where: { id } })) === 0) throw notFound(kind.table);
}

export function defaultRunName(noun: string): string {
  return `${noun} of ${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** A run stands as its latest import or execution does. Returns false if it has been deleted. */
export async function setRunStatus(
  tx: Tx,
  { kind, id }: RunRef,
  status: RunStatus,
  failureReason: string | null = null,
): Promise<boolean> {
  const finishedAt = status === 'RUNNING' ? null : tx.now;
  const { count } = await runsOf(tx.prisma, kind).updateMany({
    where: { id },
    data: { status, failureReason, finishedAt, updatedAt: tx.now },
  });
  if (finishedAt && kind === SCAN) await announceScan(tx, id);
  return count > 0;
}

/** The id of the one run of its kind that Glacis keeps itself. It is made when first needed. */
export async function standingRun({ prisma, teamId, now }: Tx, kind: RunKind, name: string): Promise<string> {
  const runs = runsOf(prisma, kind);
  const [known] = await runs.updateManyAndReturn({ where: { isStanding: true }, data: { updatedAt: now } });
  const times = { createdAt: now, updatedAt: now, finishedAt: now };
  return (
    known ??
    (await runs.create({
      data: { teamId, id: newId(), name, status: 'FINISHED', isStanding: true, ...times },
    }))
  ).id;
}

/** Nothing is concluded from what such a run lacks, whatever is added to it later. */
export async function markBroken({ prisma }: Tx, { kind, id }: RunRef): Promise<void> {
  await runsOf(prisma, kind).updateMany({ where: { id }, data: { seriesState: 'BROKEN' } });
}
