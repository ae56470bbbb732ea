import type { Frequency } from '../../db/generated/prisma/client.js';
import { SCHEDULE_LIST, type ScheduleRequest } from '../../domain/scans/schedules.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { rootConnection } from '../lists/list-fields.js';
import { findModels } from '../loaders.js';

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

const ScheduleType = builder.prismaObject('Schedule', {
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
    scan: t.relation('scan', { nullable: true, description: "Null if it is an enumeration's." }),
    enumeration: t.relation('enumeration', { nullable: true, description: "Null if it is a scan's." }),
  }),
});

defineConnection(SCHEDULE_LIST, {
  node: ScheduleType,
  find: findModels('Schedule'),
  filter: (t) => ({ isOfScan: t.boolean({ description: "A scan's, not an enumeration's." }) }),
  defaultOrder: 'Soonest first',
  sortFields: { NEXT_RUN: 'When it is next due.' },
});

builder.queryFields((t) => ({
  schedules: t.field(rootConnection(SCHEDULE_LIST, "The team's schedules.")),
}));
