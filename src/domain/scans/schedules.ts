import type { Frequency } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import { sql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { distinct } from '../../primitives/text.js';
import { requireUserId } from '../access/actor.js';
import { transactional } from '../access/transaction.js';
import { linkTo, requireRun, type RunRef } from '../imports/runs.js';
import { compileFilter, is } from '../lists/conditions.js';
import { byTime, type List } from '../lists/list.js';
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
export const setSchedule = transactional(async (tx, run: RunRef, request: ScheduleRequest): Promise<void> => {
  const { prisma, teamId, actor, now } = tx;
  const timing = timingOf(request, now);
  await requireRun(tx, run);
  const id = (await prisma.schedule.findFirst({ where: linkTo(run) }))?.id ?? newId();
  const settings = {
    ...timing,
    userId: requireUserId(actor),
    nextRunAt: nextSlot(timing, now),
    lastFailure: null,
  };
  await prisma.schedule.upsert({
    where: { teamId_id: { teamId, id } },
    create: { teamId, id, ...linkTo(run), ...settings },
    update: settings,
  });
  await enqueue(tx, 'schedule', [id], { runAt: settings.nextRunAt, isUnique: true });
});

export const deleteSchedule = transactional(async ({ prisma }, run: RunRef): Promise<void> => {
  const { count } = await prisma.schedule.deleteMany({ where: linkTo(run) });
  if (count === 0) throw notFound('schedule');
});
