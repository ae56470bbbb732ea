import type { OwnerRuleKind } from '../../db/generated/prisma/client.js';
import { ASSET_LIST } from '../../domain/assets/asset-list.js';
import { FINDING_LIST } from '../../domain/findings/finding-list.js';
import {
  ASSETS_OF_OWNER,
  FINDINGS_OF_OWNER,
  findOwners,
  findRules,
  OWNER_LIST,
  RULE_LIST,
  type RuleRow,
  RULES_OF_OWNER,
} from '../../domain/owners/owner-list.js';
import { formatMatch } from '../../importers/owners/owner-match.js';
import { AssetType } from '../assets/asset.js';
import { builder, optional } from '../builder.js';
import { CriticalityEnum, describedEnum } from '../enums.js';
import { FindingType } from '../findings/finding.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection, lookup, rootConnection } from '../lists/list-fields.js';
import { byId } from '../loaders.js';
import { reading } from '../look-ahead.js';
import { WebhookType } from '../webhooks/webhook.js';

/** A field of this type may resolve to an owner's id. */
export const OwnerType = builder.loadableObjectRef('AssetOwner', byId(findOwners));

OwnerType.implement({
  description: 'A group of people who answer for some assets, and for the findings on them.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    name: t.exposeString('name', { description: 'No other owner has it, in any letter case.' }),
    email: t.exposeString('email', optional('Where to reach them. Glacis sends no mail.')),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
    deletedAt: t.expose('deletedAt', {
      type: 'DateTime',
      ...optional('When it was deleted. It is in no list then, but the past still names it.'),
    }),
    rules: t.field(linkedConnection(RULE_LIST, RULES_OF_OWNER, 'What it owns, now and in future.')),
    assets: t.field(linkedConnection(ASSET_LIST, ASSETS_OF_OWNER, 'Its assets.')),
    findings: t.field(linkedConnection(FINDING_LIST, FINDINGS_OF_OWNER, 'Its findings.')),
  }),
});

const RuleKindEnum = describedEnum<OwnerRuleKind>(
  'AssetOwnerRuleKind',
  'What a rule names. The first of these that applies wins.',
  {
    HOST: 'One name or address, on any port.',
    DOMAIN: 'A name with its subdomains. The longest wins.',
    RANGE: 'Addresses, and the names that resolve into them. The narrowest wins.',
    LABEL: 'Assets with a label.',
  },
);

const RuleType = builder.objectRef<RuleRow>('AssetOwnerRule').implement({
  description: 'Gives the assets that it matches an owner and a criticality, whenever they arrive.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    kind: t.expose('kind', { type: RuleKindEnum, description: 'What it names.' }),
    value: t.exposeString('value', { description: 'The host, domain, CIDR range or label, in lower case.' }),
    match: t.string({
      description: 'Kind and value as they are typed, like `example.com` or `label:pci`.',
      resolve: formatMatch,
    }),
    criticality: t.expose('criticality', {
      type: CriticalityEnum,
      description: 'That of the assets for which it wins.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
  }),
});

defineConnection(OWNER_LIST, {
  node: OwnerType,
  find: findOwners,
  filter: (t) => ({
    names: t.stringList({ description: 'Whole names, in any letter case.' }),
    search: t.string({ description: 'Text within the name.' }),
  }),
  sortFields: { NAME: 'The name.', CREATED: 'When it was made.' },
  defaultOrder: 'By name',
});

defineConnection(RULE_LIST, {
  node: RuleType,
  find: findRules,
  filter: (t) => ({
    kinds: t.field({ type: [RuleKindEnum], description: 'What it names.' }),
    search: t.string({ description: 'Text within the value.' }),
  }),
  sortFields: { VALUE: 'The value.', CREATED: 'When it was made.' },
  defaultOrder: 'By value',
});

builder.queryFields((t) => ({
  assetOwners: t.field(rootConnection(OWNER_LIST, "The owners of the team's assets.")),
  assetOwner: t.field(lookup(OWNER_LIST)),
}));

builder.objectFields(AssetType, (t) => ({
  ownedBy: t.field({
    type: OwnerType,
    ...optional('As set by hand, or else by the most specific rule. Null if it is unowned.'),
    ...reading(AssetType, ['ownerId'], ({ ownerId }) => ownerId),
  }),
  isOwnerSetByHand: t.exposeBoolean('isOwnerSetByHand', { description: 'No rule changes its owner.' }),
  criticality: t.expose('criticality', {
    type: CriticalityEnum,
    description: 'As set by hand, or else by the most specific rule. MEDIUM without either.',
  }),
  isCriticalitySetByHand: t.exposeBoolean('isCriticalitySetByHand', {
    description: 'No rule changes its criticality.',
  }),
}));

builder.objectFields(FindingType, (t) => ({
  ownedBy: t.field({
    type: OwnerType,
    ...optional(
      "Its asset's owner or, without an asset, that of the rule for its host. Null if it is unowned.",
    ),
    ...reading(FindingType, ['ownerId'], ({ ownerId }) => ownerId),
  }),
  dueAt: t.expose('dueAt', {
    type: 'DateTime',
    ...optional('When it should be fixed by. Null for an info finding, and for one that is not live.'),
  }),
  isOverdue: t.boolean({
    description: 'Its `dueAt` has passed.',
    ...reading(FindingType, ['dueAt'], ({ dueAt }) => dueAt !== null && dueAt <= new Date()),
  }),
}));

builder.prismaObjectField(WebhookType, 'owners', (t) =>
  t.field({
    type: [OwnerType],
    description: 'Only findings of these. Empty for all.',
    resolve: ({ ownerIds }) => ownerIds,
  }),
);
