import type { Database } from '../../db/database.js';
import type { Schedule } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamTransaction, TeamStore } from '../../db/team-store.js';
import { GlacisError } from '../../primitives/errors.js';
import { log } from '../../primitives/log.js';
import { runOf, startExecution } from './executions.js';
import { nextSlot } from './schedule-slots.js';

/**
 * Moves the schedule on to its first slot after now, however many it has missed. Of all the workers that
 * saw it due, this succeeds for one.
 */
async function claim(
  tx: TeamTransaction,
  schedule: Schedule,
  now: Date,
  failure: string | null,
): Promise<boolean> {
  const claimed = await tx.query(sql`
    UPDATE schedule SET next_run_at = ${nextSlot(schedule, now)}, last_failure = ${failure},
      last_run_at = ${failure ? schedule.lastRunAt : now}
    WHERE team_id = ${TEAM} AND id = ${schedule.id} AND next_run_at = ${schedule.nextRunAt} RETURNING id`);
  return claimed.length > 0;
}

async function fire(store: TeamStore, id: string, now: Date): Promise<void> {
  const schedule = await store.prisma.schedule.findFirst({ where: { id, nextRunAt: { lte: now } } });
  if (!schedule) return;
  try {
    await store.write(async (tx) => {
      if (!(await claim(tx, schedule, now, null))) return;
      await startExecution(tx, runOf(schedule), { userId: schedule.userId, isScheduled: true });
    });
  } catch (error) {
    if (!(error instanceof GlacisError)) throw error;
    await store.write((tx) =>
      claim(
        tx,
        schedule,
        now,
        `The run due at ${schedule.nextRunAt.toISOString()} was skipped. ${error.message}`,
      ),
    );
  }
}

/** Starts whatever is due at this moment, in every team. Any number of workers may do so at once. */
export async function fireDueSchedules(database: Database, now: Date): Promise<void> {
  const due = await database.pool.query<{ teamId: string; id: string }>(
    'SELECT team_id AS "teamId", id FROM schedule WHERE next_run_at <= $1 ORDER BY next_run_at',
    [now],
  );
  for (const { teamId, id } of due.rows) {
    // It stays due and is tried again, without holding up the others.
    await fire(database.storeOf(teamId), id, now).catch((err: unknown) =>
      log.error({ err, scheduleId: id }, 'a schedule could not fire'),
    );
  }
}
