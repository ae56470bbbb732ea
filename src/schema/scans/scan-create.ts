import { createScan, type ScanRequest } from '../../domain/scans/create-scan.js';
import { builder } from '../builder.js';
import { AssetFilterInput } from '../filters/filters.js';
import { attempt } from '../payloads.js';
import { FileInput } from '../templates/mutations.js';
import { TemplateFilterInput } from '../templates/queries.js';
import { ScanPayload } from './mutations.js';

const ScanInput = builder.inputRef<ScanRequest>('ScanInput').implement({
  description:
    'What to run against what. It scans `targets`, and the assets that meet all of `assetFilter`, `enumerationIds` and `cveId`. Each run selects anew.',
  fields: (t) => ({
    name: t.string({ description: 'For people.' }),
    templates: t.stringList({ description: 'Loaded templates, by id, path or folder.' }),
    privateTemplates: t.field({
      type: [FileInput],
      description: "Saved as the team's own and added to `templates`, unless the scan is refused.",
    }),
    templateFilter: t.field({
      type: TemplateFilterInput,
      description: 'A search for templates. With `templates`, it narrows those.',
    }),
    targets: t.stringList({ description: 'URLs, `host:port` pairs or hosts.' }),
    excludedTargets: t.stringList({
      description:
        'URLs, `host:port` pairs, hosts, `*.domain` or ranges to leave alone, however they are selected.',
    }),
    assetFilter: t.field({
      type: AssetFilterInput,
      description: 'Assets that match this. An empty one selects none.',
    }),
    enumerationIds: t.idList({ description: 'Assets in any of these enumerations or groups.' }),
    cveId: t.string({
      description:
        'Assets that this CVE affects or possibly affects. Its templates run, unless others are given.',
    }),
    tunnelId: t.id({ description: "Through this one of the team's tunnels." }),
    proxy: t.string({
      description: "Through a SOCKS5 proxy in the team's scope. A tunnel's name also does.",
    }),
    allowIntrusive: t.boolean({ description: 'Also run templates that are tagged `intrusive`.' }),
    isDeferred: t.boolean({ description: 'Only save it, to run or schedule later.' }),
  }),
});

builder.mutationField('scanCreate', (t) =>
  t.field({
    authScopes: { permission: 'triage' },
    type: ScanPayload,
    description: "Starts a scan, which connects only within the team's scope. For members.",
    args: { input: t.arg({ type: ScanInput, required: true, description: 'The scan.' }) },
    resolve: (_root, { input }, { actor }) => attempt(async () => ({ id: await createScan(actor, input) })),
  }),
);
