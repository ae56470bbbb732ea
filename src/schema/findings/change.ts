import type { ChangeKind, FindingChange } from '../../db/generated/prisma/client.js';
import { HISTORY_LIST, type HistoryFilter } from '../../domain/findings/history.js';
import { loadUsers, UserType } from '../access/user.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { loadReceipts, ReceiptType } from '../imports/receipt.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES, TimeRangeInput } from '../lists/inputs.js';
import { rowLoader } from '../rows.js';

const ChangeKindEnum = describedEnum<ChangeKind>('FindingChangeKind', 'What changed about a finding.', {
  STATUS: 'Its status. The values are in lower case.',
  SEVERITY: 'Its severity. The values are in lower case.',
  LABELS: 'Its labels. The values are comma-separated.',
  TICKET: 'A ticket. The values are its tracker, id and URL.',
  CREATED: 'The finding is new. `history` lists this only where its filter names it.',
});

export const loadChanges = rowLoader<FindingChange>('findingChange', (prisma, where) =>
  prisma.findingChange.findMany({ where }),
);

export const ChangeType = builder.prismaObject('FindingChange', {
  description: "One entry of a finding's history.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    kind: t.expose('kind', { type: ChangeKindEnum, description: 'What changed.' }),
    from: t.exposeString('oldValue', {
      nullable: true,
      description: 'The value before. Null if there was none.',
    }),
    to: t.exposeString('newValue', {
      nullable: true,
      description: 'The value after. Null if there is none.',
    }),
    reason: t.exposeString('reason', {
      nullable: true,
      description: 'Why. Null if a person gave no reason.',
    }),
    user: t.field({
      type: UserType,
      nullable: true,
      description: 'Who made the change, or sent the import or retest that made it.',
      resolve: ({ userId }, _args, context) => loadUsers(context, userId),
    }),
    receipt: t.field({
      type: ReceiptType,
      nullable: true,
      description: 'The import that made the change. Null if none did.',
      resolve: ({ receiptId }, _args, context) => loadReceipts(context, receiptId),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
  }),
});

export const changeConnection = defineConnection({
  name: 'FindingChange',
  node: ChangeType,
  load: loadChanges,
  list: HISTORY_LIST,
  filter: builder.inputRef<HistoryFilter>('FindingChangeFilter').implement({
    description: FILTER_RULES,
    fields: (t) => ({
      kinds: t.field({ type: [ChangeKindEnum], description: 'What changed.' }),
      created: t.field({ type: TimeRangeInput, description: 'When it changed.' }),
    }),
  }),
  sortFields: { CREATED: 'The order in which the changes were made.' },
});
