import type { ObjectRef } from '@pothos/core';
import { selectEpisodes } from '../../domain/reports/episode-filter.js';
import { type FixTimes, type TimeToFix, timeToFix } from '../../domain/reports/time-to-fix.js';
import { builder, optional, type SchemaTypes } from '../builder.js';
import { breakdownTypes, PERIOD_ARGS } from './report-fields.js';

function addFigures(type: ObjectRef<SchemaTypes, unknown, FixTimes>): void {
  builder.objectFields(type, (t) => ({
    count: t.exposeInt('count', { description: 'How many fixes there were: RETESTED, SCANNED or CLAIMED.' }),
    medianDays: t.exposeFloat(
      'medianDays',
      optional('Half were fixed within this many days of opening. Null if none was fixed.'),
    ),
    p90Days: t.exposeFloat(
      'p90Days',
      optional('Nine in ten were fixed within this many. Null if none was fixed.'),
    ),
  }));
}

const { ofOwner, ofPriority } = breakdownTypes<FixTimes>('TimeToFix', addFigures);

const TimeToFixType = builder.objectRef<TimeToFix>('TimeToFix').implement({
  description: 'How long fixes took. Percentiles are interpolated, as a spreadsheet does it.',
  fields: (t) => ({
    byOwner: t.field({
      type: [ofOwner],
      description: 'For each owner with a fix, by whose the finding was when it closed.',
      resolve: ({ shares }) => shares.ownerId,
    }),
    byPriority: t.field({
      type: [ofPriority],
      description: 'For each priority with a fix, from 1.',
      resolve: ({ shares }) => shares.priority,
    }),
  }),
});
addFigures(TimeToFixType);

builder.queryField('timeToFix', (t) =>
  t.field({
    authScopes: { permission: 'readOwned' },
    type: TimeToFixType,
    description:
      "How long the fixes of a period took, by the scanner's clock. A later regression does not change it.",
    args: PERIOD_ARGS,
    resolve: async (_root, { filter, ...period }, { actor: { store } }) =>
      timeToFix(store, await selectEpisodes(store, filter), period),
  }),
);
