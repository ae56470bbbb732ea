import { z } from 'zod';
import type { ScheduleFragment } from '../generated/operations.js';
import type { Draft } from '../route.js';
import { optionalText, timestamp, wireTime } from '../shapes.js';

export const ScheduleRecord = z.object({
  scan_frequency: z.string(),
  schedule_last_run: z.string().describe('Empty until it has run.'),
  schedule_next_run: timestamp,
  start_time: z.string().describe('The time of day in UTC, like `09:30`.'),
  hourly_frequency: z.int().optional(),
  custom_weekdays: z.array(z.int()).describe('0 is Sunday.'),
  failure_reason: optionalText.describe('Why its latest slot started nothing.'),
});

export function toScheduleRecord(schedule: ScheduleFragment): Draft<z.output<typeof ScheduleRecord>> {
  return {
    scan_frequency: schedule.frequency.toLowerCase(),
    schedule_last_run: wireTime(schedule.lastRunAt) ?? '',
    schedule_next_run: wireTime(schedule.nextRunAt),
    start_time: schedule.startsAt.slice(11, 16),
    hourly_frequency: schedule.everyHours,
    custom_weekdays: schedule.weekdays,
    failure_reason: schedule.lastFailure,
  };
}
