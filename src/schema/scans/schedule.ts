import type { Frequency, Schedule } from '../../db/generated/prisma/client.js';
import type { RunKind } from '../../domain/imports/runs.js';
import { runOf } from '../../domain/scans/executions.js';
import { SCHEDULE_LIST, type ScheduleFilter, type ScheduleRequest } from '../../domain/scans/schedules.js';
import { indexBy } from '../../primitives/collections.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES } from '../lists/inputs.js';
import { rowLoader } from '../rows.js';
import { EnumerationType, loadEnumerations } from './enumeration.js';
import { loadScans, ScanType } from './scan.js';

export function loadScheduleOf(
  context: Context,
  { table }: RunKind,
  id: string,
): Promise<Schedule | undefined> {
  return context.batch(`schedule of ${table}`, id, async (ids) =>
    indexBy(
      await context.actor.store.prisma.schedule.findMany({ where: { [`${table}Id`]: { in: ids } } }),
      (schedule) => runOf(schedule).id,
    ),
  );
}

const FrequencyEnum = describedEnum<Frequency>(
  'Frequency',
  'How often a schedule is due. Days are those of UTC.',
  {
    HOURLY: 'Every so many hours from its start.',
    DAILY: "Every day, at its start's time.",
    WEEKLY: "On its start's weekday and time.",
    MONTHLY: "On its start's day and time, or on the last day of a shorter month.",
    CUSTOM: "On chosen weekdays, at its start's time.",
  },
);

const WEEKDAYS = 'For `CUSTOM`: from 0, for Sunday, to 6.';

export const ScheduleInput = builder.inputRef<ScheduleRequest>('ScheduleInput').implement({
  description: 'When to run.',
  fields: (t) => ({
    frequency: t.field({ type: FrequencyEnum, required: true, description: 'How often.' }),
    startsAt: t.field({
      type: 'DateTime',
      description:
        'The first slot, which sets the time and day of the rest. By default now, so that the first run is one period away.',
    }),
    everyHours: t.int({ description: 'For `HOURLY`: from 1, the default, to 24.' }),
    weekdays: t.intList({ description: WEEKDAYS }),
  }),
});

export const ScheduleType = builder.prismaObject('Schedule', {
  description: 'When a scan runs again, or an enumeration is refreshed.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    frequency: t.expose('frequency', { type: FrequencyEnum, description: 'How often.' }),
    startsAt: t.expose('startsAt', { type: 'DateTime', description: 'What its slots count from.' }),
    everyHours: t.exposeInt('everyHours', { nullable: true, description: 'Null unless it is `HOURLY`.' }),
    weekdays: t.exposeIntList('weekdays', { description: WEEKDAYS }),
    lastRunAt: t.expose('lastRunAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When it last started a run. Null if it never has.',
    }),
    nextRunAt: t.expose('nextRunAt', { type: 'DateTime', description: 'When it is next due.' }),
    lastFailure: t.exposeString('lastFailure', {
      nullable: true,
      description: 'Why its latest slot started nothing. Null if it did.',
    }),
    scan: t.field({
      type: ScanType,
      nullable: true,
      description: "Null if it is an enumeration's.",
      resolve: ({ scanId }, _args, context) => loadScans(context, scanId),
    }),
    enumeration: t.field({
      type: EnumerationType,
      nullable: true,
      description: "Null if it is a scan's.",
      resolve: ({ enumerationId }, _args, context) => loadEnumerations(context, enumerationId),
    }),
  }),
});

defineConnection({
  name: 'Schedule',
  node: ScheduleType,
  load: rowLoader<Schedule>('schedule', (prisma, where) => prisma.schedule.findMany({ where })),
  list: SCHEDULE_LIST,
  filter: builder.inputRef<ScheduleFilter>('ScheduleFilter').implement({
    description: FILTER_RULES,
    fields: (t) => ({ isOfScan: t.boolean({ description: "A scan's, not an enumeration's." }) }),
  }),
  defaultOrder: 'Soonest first',
  sortFields: { NEXT_RUN: 'When it is next due.' },
}).addToQuery('schedules', "The team's schedules.");
