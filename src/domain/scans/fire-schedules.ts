import type { Database } from '../../db/database.js';
import type { Schedule } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import type { TeamStore } from '../../db/team-store.js';
import { GlacisError } from '../../primitives/errors.js';
import { log } from '../../primitives/log.js';
import { hasRank, systemActor } from '../access/actor.js';
import { type Tx, write } from '../access/transaction.js';
import { runOf } from '../imports/runs.js';
import { startExecution } from './executions.js';
import { nextSlot } from './schedule-slots.js';

/**
 * Moves the schedule on to its first slot after now, however many it has missed. Of all the workers that
 * saw it due, this succeeds for one.
 */
async function claim(tx: Tx, schedule: Schedule, now: Date, lastFailure: string | null): Promise<boolean> {
  const nextRunAt = nextSlot(schedule, now);
  const { count } = await tx.prisma.schedule.updateMany({
    where: { id: schedule.id, nextRunAt: schedule.nextRunAt },
    data: { nextRunAt, lastFailure, lastRunAt: lastFailure ? undefined : now },
  });
  if (count > 0) await enqueue(tx, 'schedule', [schedule.id], { runAt: nextRunAt, isUnique: true });
  return count > 0;
}

/** A schedule runs in the name of whoever set it. */
async function requireAuthorMayScan({ prisma, teamId }: Tx, { userId }: Schedule): Promise<void> {
  const { email, isOperator, memberships } = await prisma.user.findUniqueOrThrow({
    where: { id: userId },
    include: { memberships: { where: { teamId } } },
  });
  if (isOperator || memberships.some(({ role }) => hasRank(role, 'MEMBER'))) return;
  throw new GlacisError(
    'FORBIDDEN',
    `${email}, who set this schedule, may no longer scan in this team. A member takes it over by setting it again.`,
  );
}

/** Does nothing unless the schedule is due. */
export async function fireSchedule(store: TeamStore, id: string, now: Date): Promise<void> {
  const schedule = await store.prisma.schedule.findFirst({ where: { id, nextRunAt: { lte: now } } });
  if (!schedule) return;
  const actor = systemActor(store, schedule.userId);
  try {
    await write(actor, async (tx) => {
      if (!(await claim(tx, schedule, now, null))) return;
      await requireAuthorMayScan(tx, schedule);
      await startExecution(tx, runOf(schedule), true);
    });
  } catch (error) {
    if (!(error instanceof GlacisError)) throw error;
    const failure = `The run due at ${schedule.nextRunAt.toISOString()} was skipped. ${error.message}`;
    await write(actor, (tx) => claim(tx, schedule, now, failure));
  }
}

/** Catches every team's schedules that have no job, or whose job came early by this server's clock. */
export async function fireDueSchedules(database: Database, now: Date): Promise<void> {
  const due = await database.prisma.schedule.findMany({
    where: { nextRunAt: { lte: now } },
    orderBy: { nextRunAt: 'asc' },
  });
  for (const { teamId, id } of due) {
    // It stays due and is tried again, without holding up the others.
    await fireSchedule(database.storeOf(teamId), id, now).catch((err: unknown) =>
      log.error({ err, scheduleId: id }, 'a schedule could not fire'),
    );
  }
}
