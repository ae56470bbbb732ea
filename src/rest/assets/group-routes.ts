import { z } from 'zod';
import { AssetFiltersBody, FILTERS_PARAMS, toAssetFilter } from '../filters/asset-filters.js';
import { oneOf } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { Message } from '../shapes.js';
import { found } from '../stored-documents.js';

const UpdateType = oneOf(['APPEND', 'REPLACE'])
  .optional()
  .describe(
    '`append`, the default, unites lists and overwrites other keys. `replace` swaps the whole filter.',
  );

export const groupRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/v1/asset/enumerate/group',
    operationId: 'createAssetGroup',
    summary: 'Save a filter as a group',
    body: z.object({ filters: AssetFiltersBody, name: z.string().nullish() }),
    params: FILTERS_PARAMS,
    response: z.object({ id: z.string(), message: z.string() }),
    async handle({ body, execute }) {
      const input = { name: body.name || 'Unnamed group', filter: toAssetFilter(body.filters) };
      const { group } = (await execute('CreateAssetGroup', { input })).assetGroupCreate;
      return { id: found(group, 'group').id, message: 'Saved the group.' };
    },
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/asset/enumerate/group/{group_id}',
    operationId: 'updateAssetGroup',
    summary: "Change a group's filter or name",
    query: z.object({ update_type: UpdateType }),
    body: z
      .object({ filters: AssetFiltersBody.nullish(), name: z.string().nullish(), update_type: UpdateType })
      .refine(({ filters, name }) => filters || name, 'give filters, a name or both'),
    params: FILTERS_PARAMS,
    response: Message,
    async handle({ id, query, body, execute }) {
      const input = {
        name: body.name || undefined,
        filter: body.filters && toAssetFilter(body.filters),
        mode: query.update_type ?? body.update_type,
      };
      await execute('UpdateAssetGroup', { id, input });
      return { message: 'Updated the group.' };
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/asset/enumerate/group/{group_id}',
    operationId: 'deleteAssetGroup',
    summary: 'Delete a group, keeping its assets',
    response: Message,
    async handle({ id, execute }) {
      await execute('DeleteAssetGroup', { id });
      return { message: 'Deleted the group. Its assets stay.' };
    },
  }),
];
