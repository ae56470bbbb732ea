import { labelAssets } from '../../domain/assets/label-assets.js';
import { builder } from '../builder.js';
import { AssetFilterInput } from '../filters.js';
import { needs } from '../guard.js';
import { LABEL_MODE_ARG, LABELS_ARG } from '../shared/inputs.js';
import { attempt, BulkChangePayload } from '../shared/payloads.js';

builder.mutationField('assetsLabel', (t) =>
  t.field({
    ...needs('triage'),
    type: BulkChangePayload,
    description: 'Changes the labels of every asset that a filter selects. For members.',
    args: {
      filter: t.arg({ type: AssetFilterInput, required: true, description: 'Needs at least one condition.' }),
      labels: t.arg.stringList(LABELS_ARG),
      mode: t.arg(LABEL_MODE_ARG),
    },
    resolve: (_root, { filter, ...change }, { actor }) => attempt(() => labelAssets(actor, filter, change)),
  }),
);
