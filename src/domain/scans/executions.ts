// Starting and ending an execution: one run of a scan, or one refresh of an enumeration.
import { publish } from '../../db/events.js';
import type { Execution, ExecutionStatus } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import { raw, sql, type Sql, TEAM } from '../../db/sql.js';
import type { TeamTransaction } from '../../db/team-store.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { formatCount } from '../../primitives/limits.js';
import type { Actor } from '../access/actor.js';
import type { Feed } from '../access/follow.js';
import { inEnumeration } from '../filters/asset-conditions.js';
import { IS_LIVE, matchedByScan } from '../filters/finding-conditions.js';
import { openReceipt, runExists } from '../imports/import-progress.js';
import { ENUMERATION, type RunKind, SCAN } from '../imports/runs.js';
import { chooseRoute, type RetestOptions } from '../network/choose-route.js';
import { announceScan } from '../webhooks/announce.js';
import { lossesOf, type Plan, targetsOf, templateIdsOf } from './plans.js';

export const SLICE_JOB = 'execution-slice';
const MOST_CHECKS = 10_000_000;

export interface RunRef {
  kind: RunKind;
  id: string;
}

export function runOf({ scanId, enumerationId }: Pick<Execution, 'scanId' | 'enumerationId'>): RunRef {
  return scanId ? { kind: SCAN, id: scanId } : { kind: ENUMERATION, id: enumerationId ?? '' };
}

/** The column by which an execution or a schedule names its scan or enumeration. */
export function runColumn({ table }: RunKind): Sql {
  return raw(`${table}_id`);
}

/** Behind any retest that waits in the same lane. */
export function enqueueSlice(tx: TeamTransaction, executionId: string): Promise<void> {
  return enqueue(tx, SLICE_JOB, [executionId], 1);
}

interface Work {
  subjects: Sql;
  templateIds: string[];
  /** What to say if there are no subjects. */
  lack: string;
  /** What its plan names that is no longer there. */
  problems?: string[];
}

async function workOf(tx: TeamTransaction, { kind, id }: RunRef, isScheduled: boolean): Promise<Work> {
  if (kind === ENUMERATION) {
    const subjects = sql`SELECT a.id AS subject FROM asset a WHERE a.team_id = ${TEAM} AND ${inEnumeration(sql`${id}`)}`;
    return { subjects, templateIds: [], lack: 'The enumeration has no assets to probe.' };
  }
  const [scan] = await tx.query<{ plan: Plan | null }>(
    sql`SELECT plan FROM scan WHERE team_id = ${TEAM} AND id = ${id}`,
  );
  if (!scan?.plan) {
    const subjects = sql`
      SELECT f.id AS subject FROM finding f
      WHERE f.team_id = ${TEAM} AND ${matchedByScan(sql`${id}`)} AND (${IS_LIVE} OR f.status = 'FIXED')`;
    return { subjects, templateIds: [], lack: 'The scan has no live or fixed findings to retest.' };
  }
  const templateIds = await templateIdsOf(tx, scan.plan, isScheduled);
  return {
    subjects: sql`SELECT unnest(${await targetsOf(tx, scan.plan)}::text[]) COLLATE "C" AS subject`,
    templateIds,
    problems: await lossesOf(tx, scan.plan),
    lack: 'No asset is selected, so there is nothing to scan.',
  };
}

async function runningIn(tx: TeamTransaction, { kind, id }: RunRef): Promise<string | undefined> {
  if (!(await runExists(tx, kind, id))) throw notFound(kind.table);
  const [running] = await tx.query<{ id: string }>(
    sql`SELECT id FROM execution WHERE team_id = ${TEAM} AND ${runColumn(kind)} = ${id} AND status = 'RUNNING'`,
  );
  return running?.id;
}

/** A refusal can come after rows were written, so the transaction must not go on after one. */
export async function startExecution(
  tx: TeamTransaction,
  run: RunRef,
  { userId, isScheduled }: Pick<Execution, 'userId' | 'isScheduled'>,
): Promise<void> {
  const { kind } = run;
  if (await runningIn(tx, run)) throw new GlacisError('CONFLICT', `The ${kind.table} is still running.`);
  const { subjects, templateIds, lack, problems = [] } = await workOf(tx, run, isScheduled);
  const [id, receiptId, now] = [newId(), newId(), new Date()];
  await openReceipt(tx, { kind: kind.importKind, run, receiptId, userId, startedAt: now });
  // A running receipt would be taken for an interrupted upload after a restart, which an execution survives.
  await tx.query(
    sql`UPDATE import_receipt SET status = 'FINISHED', finished_at = ${now} WHERE team_id = ${TEAM} AND id = ${receiptId}`,
  );
  await tx.query(sql`
    INSERT INTO execution (team_id, id, ${runColumn(kind)}, receipt_id, user_id, is_scheduled, status, template_ids,
      subject_count, check_count, started_at)
    VALUES (${TEAM}, ${id}, ${run.id}, ${receiptId}, ${userId}, ${isScheduled}, 'RUNNING', ${templateIds}, 0, 0, ${now})`);
  const [{ count } = { count: 0 }] = await tx.query<{ count: number }>(sql`
    WITH added AS (
      INSERT INTO execution_subject (team_id, execution_id, position, subject)
      SELECT ${TEAM}, ${id}, row_number() OVER (ORDER BY subject) - 1, subject FROM (${subjects}) chosen RETURNING 1)
    SELECT count(*)::int FROM added`);
  const checkCount = count * Math.max(1, templateIds.length);
  if (count === 0) throw invalidInput([lack, ...problems].join(' '));
  if (checkCount > MOST_CHECKS) {
    throw invalidInput(
      `That makes ${formatCount(checkCount)} checks, over the limit of ${formatCount(MOST_CHECKS)}.`,
    );
  }
  await tx.query(
    sql`UPDATE execution SET subject_count = ${count}, check_count = ${checkCount}, problems = ${problems} WHERE team_id = ${TEAM} AND id = ${id}`,
  );
  await tx.query(sql`
    UPDATE ${raw(kind.table)} SET status = 'RUNNING', failure_reason = NULL, finished_at = NULL, updated_at = ${now}
    WHERE team_id = ${TEAM} AND id = ${run.id}`);
  await enqueueSlice(tx, id);
  await publish(tx, 'scan', run.id);
}

export async function endExecution(
  tx: TeamTransaction,
  id: string,
  status: Exclude<ExecutionStatus, 'RUNNING'>,
  reason: string | null = null,
): Promise<void> {
  const now = new Date();
  const [ended] = await tx.query<Pick<Execution, 'scanId' | 'enumerationId'>>(sql`
    UPDATE execution SET status = ${status}, failure_reason = ${reason}, finished_at = ${now}
    WHERE team_id = ${TEAM} AND id = ${id} AND status = 'RUNNING' RETURNING scan_id AS "scanId", enumeration_id AS "enumerationId"`);
  if (!ended) return;
  const run = runOf(ended);
  await tx.query(sql`DELETE FROM execution_subject WHERE team_id = ${TEAM} AND execution_id = ${id}`);
  await tx.query(sql`
    UPDATE ${raw(run.kind.table)} SET status = ${status}, failure_reason = ${reason},
      finished_at = ${now}, updated_at = ${now} WHERE team_id = ${TEAM} AND id = ${run.id}`);
  if (ended.scanId) await announceScan(tx, ended.scanId, status);
  await publish(tx, 'scan', run.id);
}

export function runNow({ store, userId }: Actor, run: RunRef): Promise<void> {
  return store.write((tx) => startExecution(tx, run, { userId, isScheduled: false }));
}

/** The enumeration remembers the route, for its next refresh and its schedule. */
export async function refreshEnumeration(
  actor: Actor,
  id: string,
  options: Pick<RetestOptions, 'tunnelId' | 'isDirect'>,
): Promise<void> {
  const route = await chooseRoute(actor, options);
  await actor.store.write(async (tx) => {
    if (route)
      await tx.query(
        sql`UPDATE enumeration SET tunnel_id = ${route.tunnelId} WHERE team_id = ${TEAM} AND id = ${id}`,
      );
    await startExecution(tx, { kind: ENUMERATION, id }, { userId: actor.userId, isScheduled: false });
  });
}

/** What it has recorded stays. Stopping what is not running does nothing. */
export function stopRun({ store }: Actor, run: RunRef): Promise<void> {
  return store.write(async (tx) => {
    const id = await runningIn(tx, run);
    if (id) await endExecution(tx, id, 'STOPPED', 'It was stopped.');
  });
}

/** Of the scan or enumeration known as `parent`. */
export function latestExecutionId(kind: RunKind): Sql {
  return sql`(
    SELECT x.id FROM execution x WHERE x.team_id = ${TEAM} AND x.${runColumn(kind)} = parent.id
    ORDER BY x.status = 'RUNNING' DESC, x.id DESC LIMIT 1)`;
}

/** Gives an execution as it stands, and again at each step until it has ended. */
export function progressFeed({ store }: Actor, execution: Execution): Feed<Execution> {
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
