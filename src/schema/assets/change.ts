import type { AssetChangeKind } from '../../db/generated/prisma/client.js';
import { ASSET_HISTORY_LIST } from '../../domain/assets/asset-history.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { TimeRangeInput } from '../lists/inputs.js';
import { findModels } from '../loaders.js';
import { AssetType } from './asset.js';

const KindEnum = describedEnum<AssetChangeKind>('AssetChangeKind', 'What changed about an asset.', {
  NEW: 'It entered the inventory. The value is its name.',
  TITLE: "The page's title.",
  STATUS_CODE: 'The HTTP status.',
  WEBSERVER: 'The `Server` header.',
  TECHNOLOGIES: 'Its technologies, comma-separated.',
  CERTIFICATE: 'Its certificate: the common name, serial number and expiry.',
  ADDRESSES: 'The addresses that it resolves to, comma-separated.',
  CNAMES: 'The names that it is an alias of, comma-separated.',
  SERVICES: 'Its transports, as in `tcp,udp (closed)`.',
  MISSING: 'It went missing. The value is its `missingSince`.',
  RETIRED: 'It was retired, or seen again after that. The values are its `retiredAt`.',
  RETURNED: 'It was seen again after it had gone missing.',
});

const AssetChangeType = builder.prismaObject('AssetChange', {
  description: "One entry of an asset's history.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    kind: t.expose('kind', { type: KindEnum, description: 'Which fact it is about.' }),
    from: t.exposeString('oldValue', { nullable: true, description: 'Null if none was known.' }),
    to: t.exposeString('newValue', { nullable: true, description: 'Null if there is none any more.' }),
    tool: t.exposeString('tool', { description: 'What reported it, like `httpx`.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When Glacis learned of it.' }),
    asset: t.expose('assetId', {
      type: AssetType,
      nullable: true,
      description: 'The asset. Null if it has just been deleted.',
    }),
  }),
});

defineConnection(ASSET_HISTORY_LIST, {
  node: AssetChangeType,
  find: findModels('AssetChange'),
  filter: (t) => ({
    kinds: t.field({ type: [KindEnum], description: 'Which facts.' }),
    created: t.field({ type: TimeRangeInput, description: 'When Glacis learned of it.' }),
  }),
  sortFields: { CREATED: 'The order in which they were recorded.' },
});
