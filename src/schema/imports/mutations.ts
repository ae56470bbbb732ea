import { importAssets } from '../../domain/assets/import-assets.js';
import { importFindings } from '../../domain/findings/import-findings.js';
import { builder } from '../builder.js';
import { loadModel } from '../loaders.js';
import { attempt, payloadType } from '../payloads.js';
import { ENCODING_ARGUMENT } from '../scalars.js';

export const ImportPayload = payloadType<{ id: string }>('ImportPayload', 'What an import did.', (t) => ({
  receipt: t.field({
    type: 'ImportReceipt',
    nullable: true,
    description: 'Its receipt.',
    resolve: ({ id }, _args, context, info) => loadModel('ImportReceipt', id, context, info),
  }),
}));

builder.mutationFields((t) => ({
  findingsImport: t.field({
    authScopes: { permission: 'import' },
    type: ImportPayload,
    description:
      'Imports nuclei results. A bad record is rejected and the rest goes in. Safe to repeat. For members.',
    args: {
      content: t.arg({
        type: 'ImportContent',
        required: true,
        description: 'JSON Lines, a JSON array, or an export of findings.',
      }),
      encoding: t.arg.string(ENCODING_ARGUMENT),
      name: t.arg.string({ description: 'A name for the new scan.' }),
      scanId: t.arg.id({ description: 'Add to this scan instead of starting one.' }),
    },
    resolve: (_root, { scanId, ...request }, { actor }) =>
      attempt(async () => ({ id: await importFindings(actor, { ...request, runId: scanId }) })),
  }),
  assetsImport: t.field({
    authScopes: { permission: 'import' },
    type: ImportPayload,
    description: 'Imports assets, merging them with those known. Safe to repeat. For members.',
    args: {
      content: t.arg({
        type: 'ImportContent',
        required: true,
        description:
          'The output of httpx, naabu, subfinder, dnsx, tlsx, nmap or masscan, an export of assets, or a list of hosts or URLs.',
      }),
      encoding: t.arg.string(ENCODING_ARGUMENT),
      name: t.arg.string({ description: 'A name for the new enumeration.' }),
      enumerationId: t.arg.id({ description: 'Add to this enumeration instead of starting one.' }),
      replace: t.arg.boolean({
        description: 'Take out of that enumeration the assets that this content lacks.',
      }),
    },
    resolve: (_root, { enumerationId, replace, ...request }, { actor }) =>
      attempt(async () => ({
        id: await importAssets(actor, { ...request, runId: enumerationId }, replace ?? false),
      })),
  }),
}));
