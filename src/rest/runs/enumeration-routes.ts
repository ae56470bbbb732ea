import { z } from 'zod';
import { wordFor } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { Message, pageOf, texts, timestamp, toPage, wireTime } from '../shapes.js';
import { succeeded } from '../stored-documents.js';
import { NewName, runListVariables, RunsQuery } from './run-parameters.js';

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
  })
  .meta({ id: 'Enumeration' });

export const enumerationRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/asset/enumerate',
    operationId: 'listEnumerations',
    summary: "List the team's enumerations",
    query: RunsQuery.extend({
      enum_type: wordFor({ uploaded: false, standing: true })
        .optional()
        .describe('`standing` is the one for assets that only findings name.'),
    }),
    response: pageOf(EnumerationRecord).omit({ message: true }),
    async handle({ query, searchParams, execute }) {
      const { filter, ...paging } = runListVariables(query, searchParams);
      const { enumerations } = await execute('ListEnumerations', {
        ...paging,
        filter: { ...filter, isStanding: query.enum_type },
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
      }));
      return { ...toPage(records, enumerations.totalCount, query), message: undefined };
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
      succeeded((await execute('RenameEnumeration', { id, name: body.name })).enumerationRename);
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
      succeeded((await execute('DeleteEnumeration', { id })).enumerationDelete);
      return { message: 'Deleted the enumeration. Its assets stay.' };
    },
  }),
];
