import type { ImportKind } from '../../db/generated/prisma/client.js';
import {
  describeReceipt,
  maySeeReceipt,
  RECEIPT_LIST,
  receiptsListedTo,
  type Rejection,
} from '../../domain/imports/receipts.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { builder, optional } from '../builder.js';
import { describedEnum, RunStatusEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { lookup, rootConnection } from '../lists/list-fields.js';
import { findModels } from '../loaders.js';

const ImportKindEnum = describedEnum<ImportKind>('ImportKind', 'What an import brought.', {
  FINDINGS: 'Findings, into a scan.',
  ASSETS: 'Assets, into an enumeration.',
  TEMPLATES: 'Private or public templates.',
  OWNERS: 'Owners and their rules.',
  LEAKS: 'Leaked logins.',
  FEED: 'Vulnerability data, which all teams share.',
});

const RejectionType = builder.objectRef<Rejection>('Rejection').implement({
  description: 'A record that could not be taken in.',
  fields: (t) => ({
    file: t.exposeString('file', { nullable: true, description: 'Its file, where the upload held several.' }),
    line: t.exposeInt('line', { description: 'The line on which it begins, from 1.' }),
    reason: t.exposeString('reason', { description: 'What is wrong with it.' }),
  }),
});

const ReceiptType = builder.prismaObject('ImportReceipt', {
  description:
    'What became of each record of one upload: `read = created + updated + unchanged + skipped + rejectedCount`.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    kind: t.expose('kind', { type: ImportKindEnum, description: 'What it brought.' }),
    status: t.expose('status', { type: RunStatusEnum, description: 'How far it has got.' }),
    message: t.string({ description: 'All of this in a sentence or two.', resolve: describeReceipt }),
    warning: t.exposeString('warning', {
      nullable: true,
      description: 'A doubt about the file as a whole, if any.',
    }),
    failureReason: t.exposeString('failureReason', { nullable: true, description: 'Null unless it failed.' }),
    read: t.exposeInt('read', {
      description: 'Lines that are not blank, array items, nmap hosts, or template files.',
    }),
    created: t.exposeInt('created', { description: 'Records that made something new.' }),
    updated: t.exposeInt('updated', { description: 'Records that told something new about what was known.' }),
    unchanged: t.exposeInt('unchanged', { description: 'Records that told nothing new.' }),
    skipped: t.exposeInt('skipped', {
      description: 'Sound records with nothing to store, like a failed probe.',
    }),
    rejectedCount: t.exposeInt('rejectedCount', { description: 'Records that could not be taken in.' }),
    rejected: t.field({
      type: [RejectionType],
      description: `The first ${formatCount(LIMITS.listedRejections)} of those.`,
      resolve: ({ rejected }) => rejected as unknown as Rejection[],
    }),
    reopened: t.exposeInt('reopened', { description: 'Fixed findings that it made live again.' }),
    fixed: t.exposeInt('fixed', { description: 'Findings that it showed to be fixed.' }),
    missing: t.exposeInt('missing', {
      description: 'Findings or assets that it newly marked as missing from its series.',
    }),
    newAssets: t.exposeInt('newAssets', { description: 'Assets that the team did not have before.' }),
    user: t.relation('user', { nullable: true, description: 'Whose key sent it. Null if no user did.' }),
    scan: t.relation(
      'scan',
      optional('The scan that it added to. Null for assets, and once the scan is deleted.'),
    ),
    enumeration: t.relation(
      'enumeration',
      optional('The enumeration that it added to. Null for findings, and once the enumeration is deleted.'),
    ),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it began.' }),
    finishedAt: t.expose('finishedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null while it runs.',
    }),
  }),
});

defineConnection(RECEIPT_LIST, {
  node: ReceiptType,
  find: async (store, ids, { actor, query }) =>
    (await findModels('ImportReceipt')(store, ids, { query })).filter((receipt) =>
      maySeeReceipt(actor, receipt),
    ),
  listedTo: receiptsListedTo,
  filter: (t) => ({
    kinds: t.field({ type: [ImportKindEnum], description: 'What it brought.' }),
    statuses: t.field({ type: [RunStatusEnum], description: 'Statuses.' }),
    hasRejections: t.boolean({ description: 'It rejected at least one record.' }),
  }),
  sortFields: { CREATED: 'When it began.' },
});

builder.queryFields((t) => ({
  importReceipts: t.field(
    rootConnection(RECEIPT_LIST, "The receipts of the team's imports, which scanners never show."),
  ),
  importReceipt: t.field(lookup(RECEIPT_LIST)),
}));
