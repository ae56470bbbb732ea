import { z } from 'zod';
import { plural } from '../../primitives/text.js';
import { AssetFiltersBody, FILTERS_PARAMS, toAssetFilter } from '../filters/asset-filters.js';
import type { LabelMode } from '../generated/operations.js';
import { flag, oneOfKeys } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { texts } from '../shapes.js';

const BulkAnswer = z.object({
  message: z.string(),
  asset_count: z.int(),
  async: z.boolean().describe('Always false: the change is complete when it is answered.'),
});

const LabelUpdate = oneOfKeys<LabelMode>({ append: 'ADD', replace: 'REPLACE', delete: 'REMOVE' }).optional();

export const assetBulkRoutes: Route[] = [
  defineRoute({
    method: 'DELETE',
    path: '/v1/asset',
    operationId: 'deleteAssets',
    summary: 'Delete the assets that a filter selects, keeping their findings',
    query: z.object({ dry_run: flag('Only count them.') }),
    body: z.object({ filters: AssetFiltersBody, dry_run: z.boolean().nullish() }),
    params: FILTERS_PARAMS,
    response: BulkAnswer,
    async handle({ query, body, execute }) {
      const isDryRun = Boolean(query.dry_run || body.dry_run);
      const { assetsDelete } = await execute('DeleteAssets', {
        filter: toAssetFilter(body.filters),
        isDryRun,
      });
      const count = assetsDelete.deletedCount ?? 0;
      const message = isDryRun
        ? `This would delete ${plural(count, 'asset')}. Nothing was deleted.`
        : `Deleted ${plural(count, 'asset')}. The findings stay.`;
      return { message, asset_count: count, async: false };
    },
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/asset/labels',
    operationId: 'labelAssets',
    summary: 'Change the labels of the assets that a filter selects',
    query: z.object({ update_type: LabelUpdate.describe('`append` by default.') }),
    body: z.object({ filters: AssetFiltersBody, labels: texts, update_type: LabelUpdate }),
    params: FILTERS_PARAMS,
    response: BulkAnswer,
    async handle({ query, body, execute }) {
      const { assetsLabel } = await execute('LabelAssets', {
        filter: toAssetFilter(body.filters),
        labels: body.labels,
        mode: query.update_type ?? body.update_type ?? 'ADD',
      });
      const { matchedCount, changedCount } = assetsLabel;
      return {
        message: `Changed the labels of ${plural(changedCount ?? 0, 'asset')}.`,
        asset_count: matchedCount ?? 0,
        async: false,
      };
    },
  }),
];
