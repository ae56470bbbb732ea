// When a schedule is due. All of it is in UTC, where every day has 24 hours.
import type { Schedule } from '../../db/generated/prisma/client.js';
import { DAY_MS } from '../../primitives/time.js';

export type Timing = Pick<Schedule, 'frequency' | 'startsAt' | 'everyHours' | 'weekdays'>;

const HOUR_MS = DAY_MS / 24;

function nextStep(start: Date, stepMs: number, after: Date): Date {
  const steps = Math.max(0, Math.floor((after.getTime() - start.getTime()) / stepMs) + 1);
  return new Date(start.getTime() + steps * stepMs);
}

/** A month too short for the start's day has its slot on its last day. */
function inMonth(start: Date, monthsLater: number): Date {
  const slot = new Date(start);
  slot.setUTCMonth(start.getUTCMonth() + monthsLater + 1, 0);
  slot.setUTCDate(Math.min(start.getUTCDate(), slot.getUTCDate()));
  return slot;
}

/** The first slot later than `after`. Slots count from the start, so a late run does not shift the next. */
export function nextSlot({ frequency, startsAt, everyHours, weekdays }: Timing, after: Date): Date {
  if (frequency === 'HOURLY') return nextStep(startsAt, (everyHours ?? 1) * HOUR_MS, after);
  if (frequency === 'WEEKLY') return nextStep(startsAt, 7 * DAY_MS, after);
  if (frequency === 'MONTHLY') {
    const years = after.getUTCFullYear() - startsAt.getUTCFullYear();
    const months = Math.max(0, years * 12 + after.getUTCMonth() - startsAt.getUTCMonth());
    const slot = inMonth(startsAt, months);
    return slot > after ? slot : inMonth(startsAt, months + 1);
  }
  const daily = nextStep(startsAt, DAY_MS, after);
  if (frequency === 'DAILY') return daily;
  const daysAhead = Math.min(...weekdays.map((weekday) => (weekday - daily.getUTCDay() + 7) % 7));
  return new Date(daily.getTime() + daysAhead * DAY_MS);
}
