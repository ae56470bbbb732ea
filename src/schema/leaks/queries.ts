import { ASSET_LIST } from '../../domain/assets/asset-list.js';
import type { LeakFilter } from '../../domain/leaks/leak-conditions.js';
import { assetHasLeaks, findLeaks, LEAK_LIST } from '../../domain/leaks/leak-list.js';
import { builder } from '../builder.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES, TimeRangeInput } from '../lists/inputs.js';
import { lookup, rootConnection } from '../lists/list-fields.js';
import { LEAK_ACCESS } from './audited-reads.js';
import { LeakStatusEnum, LeakType } from './leak.js';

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

defineConnection(LEAK_LIST, {
  node: LeakType,
  find: findLeaks,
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

builder.queryFields((t) => ({
  leaks: t.field(rootConnection(LEAK_LIST, "The team's leaked logins. For members, and audited.")),
  leak: t.field(lookup(LEAK_LIST)),
  assetsWithUnfixedLeaks: t.field(
    rootConnection(
      ASSET_LIST,
      'The assets that the URL of an unfixed leak points at. For members, and audited.',
      { ...LEAK_ACCESS, link: { condition: assetHasLeaks({ statuses: ['UNFIXED'] }) } },
    ),
  ),
}));
