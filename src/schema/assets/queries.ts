import { ASSET_LIST } from '../../domain/assets/asset-list.js';
import { AssetFilterInput } from '../filters/filters.js';
import { defineConnection } from '../lists/connections.js';
import { AssetType, loadAssets } from './asset.js';

export const assetConnection = defineConnection({
  name: 'Asset',
  node: AssetType,
  load: loadAssets,
  list: ASSET_LIST,
  filter: AssetFilterInput,
  sortFields: {
    FIRST_SEEN: 'The earliest report.',
    LAST_SEEN: 'The latest report.',
    UPDATED: 'The latest change.',
    NUMBER: 'The order in which they were stored.',
    NAME: 'The name.',
    HOST: 'The host.',
    PORT: 'The port.',
    TYPE: 'DNS, port, HTTP.',
    DOMAIN: 'The domain.',
    IP: 'The first address, as a number.',
    CNAME: 'The first alias.',
    STATUS_CODE: 'The HTTP status.',
    CONTENT_LENGTH: "The response's size.",
    TITLE: "The page's title.",
    WEBSERVER: 'The `Server` header.',
    FAVICON: "The favicon's hash.",
    TECHNOLOGIES: 'The technologies, as text.',
    LABELS: 'The labels, as text.',
    CERTIFICATE_EXPIRY: 'When its certificate expires. Those without one come last.',
    LIVE_FINDING_COUNT: 'How many live findings it has.',
  },
});

assetConnection.addToQuery('assets', "The team's assets.");
assetConnection.addLookup('asset');
