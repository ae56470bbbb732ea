import type { LeakStatus } from '../../db/generated/prisma/client.js';
import { MASKED } from '../../domain/leaks/leak-conditions.js';
import { ASSET_OF_LEAK, findLeaks } from '../../domain/leaks/leak-list.js';
import { AssetType } from '../assets/asset.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { linkedRows } from '../links.js';
import { byId } from '../loaders.js';

export const LeakStatusEnum = describedEnum<LeakStatus>('LeakStatus', 'Whether a leak has been dealt with.', {
  UNFIXED: 'The account still needs a reset.',
  FIXED: 'Somebody has marked it as dealt with.',
});

const ifKnown = (what: string): { nullable: true; description: string } => ({
  nullable: true,
  description: `${what} Null if no record said.`,
});

export const LeakType = builder.loadableObjectRef('Leak', byId(findLeaks));

LeakType.implement({
  description:
    'One exposure of a login: on one URL, from one device, at one time. Its password is never kept.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    username: t.exposeString('username', { description: 'The login. An email address is in lower case.' }),
    password: t.string({
      nullable: true,
      description: `\`${MASKED}\` if the record had a password, else null.`,
      resolve: ({ hasPassword }) => (hasPassword ? MASKED : null),
    }),
    url: t.exposeString('url', ifKnown('Where the login is used, without user, query or fragment.')),
    asset: t.field({
      type: AssetType,
      nullable: true,
      description: "The asset at its URL's host and port. Null if the team has none there.",
      ...linkedRows(ASSET_OF_LEAK),
    }),
    deviceIp: t.exposeString('deviceIp', ifKnown("The infected device's address.")),
    hardwareId: t.exposeString('hardwareId', ifKnown("The device's id.")),
    hostname: t.exposeString('hostname', ifKnown("The device's name.")),
    hostUsername: t.exposeString('hostUsername', ifKnown('The account on the device.')),
    os: t.exposeString('os', ifKnown("The device's operating system.")),
    malwarePath: t.exposeString('malwarePath', ifKnown('Where on the device the malware was.')),
    country: t.exposeString('country', ifKnown("The device's country.")),
    source: t.exposeString('source', ifKnown('The breach or collection that it is from.')),
    loggedAt: t.expose('loggedAt', { type: 'DateTime', ...ifKnown('When it was exposed.') }),
    status: t.expose('status', { type: LeakStatusEnum, description: 'Whether it has been dealt with.' }),
    fixedAt: t.expose('fixedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null while it is unfixed.',
    }),
    importedAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was first imported.' }),
  }),
});
