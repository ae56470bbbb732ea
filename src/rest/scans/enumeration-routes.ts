import { z } from 'zod';
import { toWireFilters } from '../filters/asset-filters.js';
import { pageOf, toPage } from '../lists/paging.js';
import { oneOf } from '../parameters.js';
import { defineRoute, type Draft, type RestRequest, type Route } from '../route.js';
import { freeForm, Message, texts, timestamp, wireTime } from '../shapes.js';
import { NewName, runListVariables, RunsQuery } from './run-parameters.js';
import { ScheduleRecord, toScheduleRecord } from './schedule-record.js';

const EnumerationRecord = z
  .object({
    id: z.string(),
    name: z.string(),
    status: z.string(),
    created_at: timestamp,
    updated_at: timestamp,
    enumeration_type: z.string(),
    root_domains: texts,
    total_assets: z.int(),
    new_assets: z.int(),
    schedule: ScheduleRecord.optional(),
    asset_group_filters: freeForm.optional(),
  })
  .meta({ id: 'Enumeration' });

const EnumerationsQuery = RunsQuery.extend({
  enum_type: oneOf(['uploaded', 'standing', 'group'])
    .optional()
    .describe('`standing` is the one for assets that only findings name.'),
});

type ListRequest = RestRequest & { query: z.output<typeof EnumerationsQuery> };

interface Listed {
  records: Draft<z.output<typeof EnumerationRecord>>[];
  total: number;
}

async function listEnumerations({ query, searchParams, execute }: ListRequest): Promise<Listed> {
  if (query.enum_type === 'group') return { records: [], total: 0 };
  const { filter, ...paging } = runListVariables(query, searchParams);
  const { enumerations } = await execute('ListEnumerations', {
    ...paging,
    filter: { ...filter, isStanding: query.enum_type && query.enum_type === 'standing' },
  });
  const records = enumerations.nodes.map(({ summary, ...enumeration }) => ({
    id: enumeration.id,
    name: enumeration.name,
    status: enumeration.status.toLowerCase(),
    created_at: wireTime(enumeration.createdAt),
    updated_at: wireTime(enumeration.updatedAt),
    enumeration_type: enumeration.isStanding ? 'standing' : 'uploaded',
    root_domains: summary.domains,
    total_assets: summary.assetCount,
    new_assets: summary.newAssetCount,
    schedule: enumeration.schedule && toScheduleRecord(enumeration.schedule),
  }));
  return { records, total: enumerations.totalCount };
}

/** A group is never under way, so it counts as finished. */
async function listGroups(
  { query, execute }: ListRequest,
  paging: { first: number; offset: number },
): Promise<Listed> {
  const isWanted = (query.enum_type ?? 'group') === 'group' && (query.status?.includes('FINISHED') ?? true);
  if (!isWanted) return { records: [], total: 0 };
  const { assetGroups } = await execute('ListAssetGroups', { ...paging, filter: { search: query.search } });
  const records = assetGroups.nodes.map((group) => ({
    id: group.id,
    name: group.name,
    status: 'finished',
    created_at: wireTime(group.createdAt),
    updated_at: wireTime(group.updatedAt),
    enumeration_type: 'group',
    root_domains: [],
    total_assets: group.assetCount,
    new_assets: group.newAssetCount,
    asset_group_filters: toWireFilters(group.filter),
  }));
  return { records, total: assetGroups.totalCount };
}

export const enumerationRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate',
    operationId: 'listEnumerations',
    summary: "List the team's enumerations, and then its groups",
    query: EnumerationsQuery,
    response: pageOf(EnumerationRecord).omit({ message: true }),
    async handle(request) {
      const { query } = request;
      const enumerations = await listEnumerations(request);
      const groups = await listGroups(request, {
        first: query.limit - enumerations.records.length,
        offset: Math.max(0, query.offset - enumerations.total),
      });
      const records = [...enumerations.records, ...groups.records];
      return { ...toPage(records, enumerations.total + groups.total, query), message: undefined };
    },
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/asset/enumerate/{enumerate_id}',
    operationId: 'renameEnumeration',
    summary: 'Rename an enumeration',
    body: NewName,
    response: Message,
    async handle({ id, body, execute }) {
      await execute('RenameEnumeration', { id, name: body.name });
      return { message: 'Renamed the enumeration.' };
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/asset/enumerate/{enumerate_id}',
    operationId: 'deleteEnumeration',
    summary: 'Delete an enumeration, keeping its assets',
    response: Message,
    async handle({ id, execute }) {
      await execute('DeleteEnumeration', { id });
      return { message: 'Deleted the enumeration. Its assets stay.' };
    },
  }),
];
