// What scans and enumerations have in common.
import type { ObjectRef } from '@pothos/core';
import type { Enumeration } from '../../db/generated/prisma/client.js';
import type { RunKind } from '../../domain/imports/runs.js';
import { latestExecutionId } from '../../domain/scans/executions.js';
import type { ScanFilter } from '../../domain/scans/run-lists.js';
import { builder, type SchemaTypes } from '../builder.js';
import { describedEnum, RunStatusEnum } from '../enums.js';
import { loadLink } from '../links.js';
import { type FilterFields, type InputBuilder, TimeRangeInput } from '../lists/inputs.js';
import { loadModel } from '../loaders.js';

const SeriesStateEnum = describedEnum(
  'SeriesState',
  'Whether a run counts as the whole result of its series.',
  {
    WHOLE: 'All of it has arrived.',
    WAITING: 'More uploads may follow, so nothing is marked missing yet.',
    BROKEN: 'A part was damaged or lost, so it marks nothing as missing.',
  },
);

const SERIES_STATES = { LAST: 'WHOLE', MORE: 'WAITING', CHUNK: 'WAITING', BROKEN: 'BROKEN' } as const;

export function addRunFields(
  kind: RunKind,
  type: ObjectRef<SchemaTypes, unknown, Omit<Enumeration, 'tunnelId'>>,
): void {
  const latestExecution = latestExecutionId(kind);
  builder.objectFields(type, (t) => ({
    id: t.exposeID('id', { description: 'Opaque. Uploads name it to add more.' }),
    name: t.exposeString('name', { description: 'For people.' }),
    status: t.expose('status', {
      type: RunStatusEnum,
      description: 'That of its latest import or execution.',
    }),
    failureReason: t.exposeString('failureReason', {
      nullable: true,
      description: 'Null unless it failed or was stopped.',
    }),
    series: t.exposeString('series', {
      nullable: true,
      description: 'The recurring job that it is a run of, in lower case. Null if none.',
    }),
    seriesState: t.field({
      type: SeriesStateEnum,
      nullable: true,
      description: 'Null unless it is of a series.',
      resolve: ({ series, seriesState }) => (series && seriesState ? SERIES_STATES[seriesState] : null),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When its first import began.' }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime', description: 'When it last changed.' }),
    finishedAt: t.expose('finishedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null while it runs.',
    }),
    latestExecution: t.field({
      type: 'Execution',
      nullable: true,
      authScopes: { permission: 'read' },
      description: 'The latest time that Glacis ran it. Null if it never has.',
      resolve: async (run, _args, context, info) =>
        loadModel('Execution', await loadLink(context, latestExecution, run), context, info),
    }),
  }));
}

export function runFilterFields(t: InputBuilder): FilterFields<ScanFilter> {
  return {
    ids: t.idList({ description: 'Just these. An empty list matches nothing.' }),
    search: t.string({ description: 'Text within the name.' }),
    statuses: t.field({ type: [RunStatusEnum], description: 'Statuses.' }),
    series: t.stringList({ description: 'Is a run of one of these series, in any letter case.' }),
    isLatestOfSeries: t.boolean({
      description: 'Is the run of its series that began last. This lists the series.',
    }),
    created: t.field({ type: TimeRangeInput, description: 'When it was created.' }),
  };
}

export const RUN_SORT_FIELDS = {
  CREATED: 'When it was created.',
  UPDATED: 'The latest change.',
  NAME: 'The name.',
  STATUS: 'Running, finished, failed, stopped.',
};
