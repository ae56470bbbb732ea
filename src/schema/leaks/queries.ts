import type { LeakFilter } from '../../domain/leaks/leak-conditions.js';
import { assetHasLeaks, LEAK_LIST, LEAKS_OF_ASSET } from '../../domain/leaks/leak-list.js';
import { AssetType } from '../assets/asset.js';
import { assetConnection } from '../assets/queries.js';
import { builder } from '../builder.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES, TimeRangeInput } from '../lists/inputs.js';
import { LEAK_ACCESS } from './audited-reads.js';
import { LeakStatusEnum, LeakType, loadLeaks } from './leak.js';

export const LeakFilterInput = builder.inputRef<LeakFilter>('LeakFilter').implement({
  description: FILTER_RULES,
  fields: (t) => ({
    ids: t.idList({ description: 'Just these. An empty list matches nothing.' }),
    statuses: t.field({ type: [LeakStatusEnum], description: 'Statuses.' }),
    usernames: t.stringList({ description: 'Whole logins, in any letter case.' }),
    domains: t.stringList({ description: 'The login or the URL is at or under one of these domains.' }),
    loginDomains: t.stringList({ description: 'The login is an address at or under one of these domains.' }),
    urlDomains: t.stringList({ description: "The URL's host is at or under one of these domains." }),
    countries: t.stringList({ description: 'Countries as the records spell them, in any letter case.' }),
    sources: t.stringList({ description: 'Whole sources, in any letter case.' }),
    hasDevice: t.boolean({ description: 'It names a device. One from a combolist does not.' }),
    search: t.string({
      description: 'Text within any field but the password, or a whole id or status. It has no wildcards.',
    }),
    logged: t.field({ type: TimeRangeInput, description: 'When it was exposed.' }),
    imported: t.field({ type: TimeRangeInput, description: 'When it was first imported.' }),
  }),
});

export const leakConnection = defineConnection({
  name: 'Leak',
  node: LeakType,
  load: loadLeaks,
  list: LEAK_LIST,
  access: LEAK_ACCESS,
  filter: LeakFilterInput,
  sortFields: {
    LOGGED: 'When it was exposed.',
    IMPORTED: 'When it was first imported.',
    URL: 'The URL.',
    USERNAME: 'The login.',
    COUNTRY: 'The country.',
    DEVICE_IP: "The device's address, as a number.",
    HOST_USERNAME: 'The account on the device.',
    HOSTNAME: "The device's name.",
    OS: 'The operating system.',
    SOURCE: 'The source.',
    HARDWARE_ID: "The device's id.",
    MALWARE_PATH: "The malware's path.",
  },
});

leakConnection.addToQuery('leaks', "The team's leaked logins. For members, and audited.");
leakConnection.addLookup('leak');
leakConnection.addTo(
  AssetType,
  'leaks',
  'The leaked logins whose URL has its host and port. For members, and audited.',
  LEAKS_OF_ASSET,
);
assetConnection.addToQuery(
  'assetsWithUnfixedLeaks',
  'The assets that the URL of an unfixed leak points at. For members, and audited.',
  { ...LEAK_ACCESS, link: { condition: assetHasLeaks({ statuses: ['UNFIXED'] }) } },
);
