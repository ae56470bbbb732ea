import { z } from 'zod';
import { LIMITS } from '../../primitives/limits.js';
import { parseTimestamp } from '../../primitives/time.js';
import { pagesOf } from '../lists/paging.js';
import { oneOf } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { Message } from '../shapes.js';
import { ScheduleRecord, toScheduleRecord } from './schedule-record.js';

/** A time of day stands for that time today. */
const StartTime = z.string().transform((value, context) => {
  if (value.trim() === '') return undefined;
  const today = new Date().toISOString().slice(0, 10);
  const time = parseTimestamp(value) ?? parseTimestamp(`${today}T${value.trim().replace(/^\d:/, '0$&')}`);
  if (!time) context.addIssue('expected a time of day in UTC like 09:30, or a whole timestamp');
  return time?.toISOString();
});

const Timing = z.object({
  scan_frequency: oneOf(['HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'CUSTOM']),
  start_time: StartTime.nullish().describe(
    'A time of day in UTC. A whole timestamp also sets the weekday or day of the month.',
  ),
  hourly_frequency: z.int32().nullish().describe('For `hourly`: from 1 to 24.'),
  custom_weekdays: z.array(z.int32()).nullish().describe('For `custom`: from 0, for Sunday, to 6.'),
});

function scheduleRoutesOf(name: 'Scan' | 'Enumeration', path: string): Route[] {
  const noun = name.toLowerCase();
  const idKey = `${noun}_id`;
  // The key differs between the two, so the shapes' types leave it out.
  const Id: object = { [idKey]: z.string() };
  const idIn = (values: Record<string, unknown>): string => String(values[idKey]);
  return [
    defineRoute({
      method: 'GET',
      path,
      operationId: `list${name}Schedules`,
      summary: `List the team's ${noun} schedules`,
      response: Message.extend({ schedules: z.array(z.object({ ...Id, ...ScheduleRecord.shape })) }),
      async handle({ execute }) {
        const pages = await pagesOf(
          LIMITS.pageSize,
          async (page) => (await execute('ListSchedules', { isOfScan: name === 'Scan', ...page })).schedules,
          (schedule) => ({
            [idKey]: (schedule.scan ?? schedule.enumeration)?.id,
            ...toScheduleRecord(schedule),
          }),
        );
        const schedules = [];
        for await (const page of pages) schedules.push(...page);
        return { message: 'OK', schedules };
      },
    }),
    defineRoute({
      method: 'POST',
      path,
      operationId: `set${name}Schedule`,
      summary: `Set the schedule of one ${noun}`,
      body: z.object({ ...Id, ...Timing.shape }),
      params: { everyHours: 'hourly_frequency', weekdays: 'custom_weekdays' },
      response: Message,
      async handle({ body, execute }) {
        const input = {
          frequency: body.scan_frequency,
          startsAt: body.start_time,
          everyHours: body.hourly_frequency,
          weekdays: body.custom_weekdays,
        };
        await execute(`Schedule${name}`, { id: idIn(body), input });
        return { message: `Scheduled the ${noun}.` };
      },
    }),
    defineRoute({
      method: 'DELETE',
      path,
      operationId: `delete${name}Schedule`,
      summary: `Delete the schedule of one ${noun}`,
      query: z.object({ [idKey]: z.string() }),
      response: Message,
      async handle({ query, execute }) {
        await execute(`Unschedule${name}`, { id: idIn(query) });
        return { message: 'Deleted the schedule.' };
      },
    }),
  ];
}

export const scheduleRoutes: Route[] = [
  ...scheduleRoutesOf('Scan', '/v1/scans/schedule'),
  ...scheduleRoutesOf('Enumeration', '/v1/enumeration/schedule'),
];
