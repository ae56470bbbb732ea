import type { ObjectRef } from '@pothos/core';
import type { Closure } from '../../db/generated/prisma/client.js';
import { type Breakdown, type GroupKey, selectEpisodes } from '../../domain/reports/episode-filter.js';
import { type Interval, type Period, splitPeriod } from '../../domain/reports/periods.js';
import { isEmpty, type Trend, type TrendFigures, trendOf } from '../../domain/reports/trend.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { builder, type SchemaTypes } from '../builder.js';
import { describedEnum } from '../enums.js';
import { breakdownTypes, PERIOD_ARGS } from './report-fields.js';

const IntervalEnum = describedEnum<Interval>('TrendInterval', 'How long each period of a trend is, in UTC.', {
  DAY: 'A day.',
  WEEK: 'From Monday to Sunday.',
  MONTH: 'A calendar month.',
});

const ClosureEnum = describedEnum<Closure>('FindingClosure', 'A way to leave the live statuses.', {
  RETESTED: "Glacis's own check showed a fix.",
  SCANNED: "A scanner's line without a match showed a fix.",
  CLAIMED: 'A person said that it was fixed.',
  GONE: 'Its port or name was no longer there.',
  NOT_SEEN: 'Its series no longer had it.',
  RETIRED: 'Its asset was retired.',
  ACCEPTED_RISK: 'Its risk was accepted.',
  FALSE_POSITIVE: 'It was called a false positive.',
  DUPLICATE: 'It was a duplicate.',
  DELETED: 'It was deleted.',
});

const ClosureCountType = builder
  .objectRef<TrendFigures['closures'][number]>('FindingClosureCount')
  .implement({
    description: 'How many findings were closed in one way.',
    fields: (t) => ({
      closure: t.expose('closure', { type: ClosureEnum, description: 'The way.' }),
      count: t.exposeInt('count', { description: 'How many.' }),
    }),
  });

function addFigures(type: ObjectRef<SchemaTypes, unknown, TrendFigures>): void {
  builder.objectFields(type, (t) => ({
    openedCount: t.exposeInt('openedCount', {
      description: 'How often a finding became live: new, back after a fix, or reopened.',
    }),
    closedCount: t.exposeInt('closedCount', {
      description: 'How often one left the live statuses, in any way.',
    }),
    closures: t.expose('closures', {
      type: [ClosureCountType],
      description: 'The same, for each of the ways.',
    }),
    liveCount: t.exposeInt('liveCount', { description: "Live at the period's end." }),
    overdueCount: t.exposeInt('overdueCount', {
      description:
        'Those of them that were past their deadline. For a period that has not ended, those due by the end of today.',
    }),
    acceptedCount: t.exposeInt('acceptedCount', { description: "Accepted risks at the period's end." }),
  }));
}

type Share = TrendFigures & { key: GroupKey };

const { ofOwner, ofPriority } = breakdownTypes<TrendFigures>('Trend', addFigures);

const PeriodType = builder
  .objectRef<Period & TrendFigures & { sharesBy(by: Breakdown): Promise<Share[]> }>('TrendPeriod')
  .implement({
    description: "What opened and closed in one period, by the scanner's clock, and what was left.",
    fields: (t) => ({
      from: t.expose('from', { type: 'DateTime', description: 'Its first moment.' }),
      to: t.expose('to', { type: 'DateTime', description: 'The first moment after it.' }),
      byOwner: t.field({
        type: [ofOwner],
        description: 'For each owner that has anything to count.',
        resolve: (period) => period.sharesBy('ownerId'),
      }),
      byPriority: t.field({
        type: [ofPriority],
        description: 'For each priority that has anything to count, from 1.',
        resolve: (period) => period.sharesBy('priority'),
      }),
    }),
  });
addFigures(PeriodType);

builder.queryField('trend', (t) =>
  t.field({
    authScopes: { permission: 'readOwned' },
    type: [PeriodType],
    description: `The backlog over time, in at most ${formatCount(LIMITS.trendPeriods)} periods. One that has ended changes only if history for it is imported.`,
    args: {
      ...PERIOD_ARGS,
      interval: t.arg({
        type: IntervalEnum,
        required: true,
        defaultValue: 'MONTH',
        description: 'The first and last period may be shorter.',
      }),
    },
    async resolve(_root, { filter, interval, ...whole }, { actor: { store } }) {
      const periods = splitPeriod(whole, interval);
      const selection = await selectEpisodes(store, filter);
      // One statement serves a breakdown of every period.
      const trends: Partial<Record<Breakdown, Promise<Trend>>> = {};
      const trendBy = (by: Breakdown): Promise<Trend> =>
        (trends[by] ??= trendOf(store, selection, periods, by));
      return (await trendBy('priority')).whole.map((figures, index) => ({
        ...(periods[index] as Period),
        ...figures,
        async sharesBy(by: Breakdown) {
          return (await trendBy(by)).groups
            .map(([key, own]) => ({ key, ...(own[index] as TrendFigures) }))
            .filter((share) => !isEmpty(share));
        },
      }));
    },
  }),
);
