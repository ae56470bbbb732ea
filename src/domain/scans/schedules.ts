import type { Frequency } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { distinct } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { runExists } from '../imports/import-progress.js';
import { compileFilter, is } from '../lists/conditions.js';
import { byTime, type List } from '../lists/list.js';
import { runColumn, type RunRef } from './executions.js';
import { nextSlot, type Timing } from './schedule-slots.js';

export type ScheduleRequest = { frequency: Frequency } & Optional<{
  startsAt: Date;
  everyHours: number;
  weekdays: number[];
}>;

export type ScheduleFilter = Optional<{ isOfScan: boolean }>;

export const SCHEDULE_LIST: List<ScheduleFilter, 'NEXT_RUN'> = {
  table: 'schedule',
  alias: 's',
  conditions: (filter) =>
    compileFilter({ isOfScan: (isIt: boolean) => is(sql`s.scan_id IS NOT NULL`, isIt) }, filter),
  sortKeys: { NEXT_RUN: byTime(sql`s.next_run_at`) },
  defaultOrder: [{ field: 'NEXT_RUN', direction: 'ASC' }],
};

/** What another frequency would use is dropped, since clients send every field of their form. */
function timingOf({ frequency, startsAt, ...request }: ScheduleRequest, now: Date): Timing {
  const everyHours = frequency === 'HOURLY' ? (request.everyHours ?? 1) : null;
  if (everyHours !== null && (everyHours < 1 || everyHours > 24)) {
    throw invalidInput('The hours between runs must be from 1 to 24.', 'everyHours');
  }
  const weekdays =
    frequency === 'CUSTOM'
      ? distinct(request.weekdays ?? []).toSorted((first, second) => first - second)
      : [];
  if (frequency === 'CUSTOM' && (weekdays.length === 0 || weekdays.some((day) => day < 0 || day > 6))) {
    throw invalidInput('Give weekdays from 0, for Sunday, to 6.', 'weekdays');
  }
  return { frequency, startsAt: startsAt ?? now, everyHours, weekdays };
}

/** A scan or an enumeration has one schedule, which this replaces. Its last run is remembered. */
export async function setSchedule(
  { store, userId }: Actor,
  { kind, id }: RunRef,
  request: ScheduleRequest,
): Promise<void> {
  const now = new Date();
  const timing = timingOf(request, now);
  await store.write(async (tx) => {
    if (!(await runExists(tx, kind, id))) throw notFound(kind.table);
    await tx.query(sql`
      INSERT INTO schedule (team_id, id, ${runColumn(kind)}, user_id, frequency, starts_at, every_hours, weekdays, next_run_at)
      VALUES (${TEAM}, ${newId()}, ${id}, ${userId}, ${timing.frequency}, ${timing.startsAt}, ${timing.everyHours},
        ${timing.weekdays}, ${nextSlot(timing, now)})
      ON CONFLICT (team_id, ${runColumn(kind)}) DO UPDATE SET user_id = excluded.user_id, frequency = excluded.frequency,
        starts_at = excluded.starts_at, every_hours = excluded.every_hours, weekdays = excluded.weekdays,
        next_run_at = excluded.next_run_at, last_failure = NULL`);
  });
}

export async function deleteSchedule({ store }: Actor, { kind, id }: RunRef): Promise<void> {
  const deleted = await store.write((tx) =>
    tx.query(sql`DELETE FROM schedule WHERE team_id = ${TEAM} AND ${runColumn(kind)} = ${id} RETURNING id`),
  );
  if (deleted.length === 0) throw notFound('schedule');
}
