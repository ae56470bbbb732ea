// Starting and ending an execution: one run of a scan, or one refresh of an enumeration.
import { insertRows } from '../../db/bulk-rows.js';
import { publish } from '../../db/events.js';
import type { Execution, ExecutionStatus } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import { linkToValue } from '../../db/links.js';
import type { Link } from '../../db/model-rows.js';
import { raw, sql, TEAM } from '../../db/sql.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { formatCount } from '../../primitives/limits.js';
import { LIVE_STATUSES } from '../../primitives/vocabulary.js';
import type { Actor } from '../access/actor.js';
import type { Stream } from '../access/follow.js';
import { transactional, type Tx, write } from '../access/transaction.js';
import {
  ENUMERATION,
  linkTo,
  requireRun,
  type RunKind,
  runOf,
  type RunRef,
  setRunStatus,
} from '../imports/runs.js';
import { openReceipt } from '../imports/write-receipts.js';
import { chooseRoute, type RetestOptions } from '../network/choose-route.js';
import { requireUnpaused } from '../network/pause.js';
import { lossesOf } from './plan-losses.js';
import { loadPlan, targetsOf, templateIdsOf } from './plans.js';

const MAX_CHECKS = 10_000_000;

/** Behind any retest that waits in the same lane. */
export function enqueueSlice(tx: Tx, executionId: string): Promise<void> {
  return enqueue(tx, 'execution-slice', [executionId], { priority: 1 });
}

interface Work {
  /** Targets, or the ids of findings or assets. */
  subjects: string[];
  templateIds?: string[];
  /** What to say if there are no subjects. */
  lack: string;
  /** What its plan names that is no longer there. */
  problems?: string[];
}

async function workOf(tx: Tx, { kind, id }: RunRef, isScheduled: boolean): Promise<Work> {
  const { prisma } = tx;
  if (kind === ENUMERATION) {
    const members = await prisma.enumerationAsset.findMany({
      where: { enumerationId: id },
      select: { assetId: true },
    });
    return {
      subjects: members.map(({ assetId }) => assetId),
      lack: 'The enumeration has no assets to probe.',
    };
  }
  const plan = await loadPlan(tx, id);
  if (!plan) {
    const matches = await prisma.scanMatch.findMany({
      where: { scanId: id, finding: { status: { in: [...LIVE_STATUSES, 'FIXED'] } } },
      select: { findingId: true },
    });
    return {
      subjects: matches.map(({ findingId }) => findingId),
      lack: 'The scan has no live or fixed findings to retest.',
    };
  }
  return {
    templateIds: await templateIdsOf(tx, plan, isScheduled),
    subjects: await targetsOf(tx, plan),
    problems: await lossesOf(tx, plan),
    lack: 'No asset is selected, so there is nothing to scan.',
  };
}

async function runningIn(tx: Tx, run: RunRef): Promise<Execution | null> {
  await requireRun(tx, run);
  return tx.prisma.execution.findFirst({ where: { ...linkTo(run), status: 'RUNNING' } });
}

export async function startExecution(tx: Tx, run: RunRef, isScheduled = false): Promise<void> {
  const { prisma, teamId, actor, now } = tx;
  if (await runningIn(tx, run)) throw new GlacisError('CONFLICT', `The ${run.kind.table} is still running.`);
  await requireUnpaused(tx);
  const { subjects, templateIds = [], lack, problems = [] } = await workOf(tx, run, isScheduled);
  const checkCount = subjects.length * Math.max(1, templateIds.length);
  if (checkCount === 0) throw invalidInput([lack, ...problems].join(' '));
  if (checkCount > MAX_CHECKS)
    throw invalidInput(
      `That makes ${formatCount(checkCount)} checks, over the limit of ${formatCount(MAX_CHECKS)}.`,
    );

  // A running receipt would be taken for an interrupted upload after a restart, which an execution survives.
  const receipt = await openReceipt(tx, {
    id: newId(),
    kind: run.kind.importKind,
    run,
    status: 'FINISHED',
    finishedAt: now,
  });
  const { id } = await prisma.execution.create({
    data: {
      teamId,
      id: newId(),
      ...linkTo(run),
      receiptId: receipt.id,
      userId: actor.userId,
      isScheduled,
      status: 'RUNNING',
      templateIds,
      subjectCount: subjects.length,
      checkCount,
      problems,
      startedAt: now,
    },
  });
  await insertRows(
    tx,
    'ExecutionSubject',
    subjects.toSorted().map((subject, position) => ({ executionId: id, position, subject })),
  );
  await setRunStatus(tx, run, 'RUNNING');
  await enqueueSlice(tx, id);
  await publish(tx, 'scan', run.id);
}

export async function endExecution(
  tx: Tx,
  id: string,
  status: Exclude<ExecutionStatus, 'RUNNING'>,
  failureReason: string | null = null,
): Promise<void> {
  const [ended] = await tx.prisma.execution.updateManyAndReturn({
    where: { id, status: 'RUNNING' },
    data: { status, failureReason, finishedAt: tx.now },
  });
  if (!ended) return;
  await tx.prisma.executionSubject.deleteMany({ where: { executionId: id } });
  await setRunStatus(tx, runOf(ended), status, failureReason);
  await publish(tx, 'scan', runOf(ended).id);
}

export const runNow = transactional((tx, run: RunRef) => startExecution(tx, run));

/** The enumeration remembers the route, for its next refresh and its schedule. */
export async function refreshEnumeration(
  actor: Actor,
  id: string,
  options: Pick<RetestOptions, 'tunnelId' | 'isDirect'>,
): Promise<void> {
  const route = await chooseRoute(actor, options);
  await write(actor, async (tx) => {
    if (route)
      await tx.prisma.enumeration.updateMany({ where: { id }, data: { tunnelId: route.tunnelId ?? null } });
    await startExecution(tx, { kind: ENUMERATION, id });
  });
}

/** What it has recorded stays. Stopping what is not running does nothing. */
export const stopRun = transactional(async (tx, run: RunRef): Promise<void> => {
  const running = await runningIn(tx, run);
  if (running) await endExecution(tx, running.id, 'STOPPED', 'It was stopped.');
});

/** Of the scan or enumeration known as `parent`. */
export function latestExecutionId(kind: RunKind): Link<'id', string | null> {
  return linkToValue(
    { name: 'latestExecutionId', by: { id: 'text' } },
    sql`(
    SELECT x.id FROM execution x WHERE x.team_id = ${TEAM} AND x.${raw(`${kind.table}_id`)} = parent.id
    ORDER BY x.status = 'RUNNING' DESC, x.id DESC LIMIT 1)`,
  );
}

/** Gives an execution as it stands, and again at each step until it has ended. */
export function progressStream({ store }: Actor, execution: Execution): Stream<Execution> {
  let shown = '';
  return {
    topic: 'scan',
    id: runOf(execution).id,
    async read() {
      const current = await store.prisma.execution.findFirst({ where: { id: execution.id } });
      if (!current) throw notFound(`${runOf(execution).kind.table} any more`);
      const before = shown;
      shown = `${current.status} ${current.doneCount}`;
      return shown === before ? [] : [current];
    },
    isLast: ({ status }) => status !== 'RUNNING',
  };
}
