import { importLeaks } from '../../domain/leaks/import-leaks.js';
import { deleteLeaks, setLeakStatus } from '../../domain/leaks/manage-leaks.js';
import type { DateOrder } from '../../importers/leaks/log-date.js';
import { notFound } from '../../primitives/errors.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { ImportPayload } from '../imports/mutations.js';
import { attempt, BulkChangePayload, DeletePayload, payloadType } from '../payloads.js';
import { ENCODING_ARGUMENT } from '../scalars.js';
import { auditLeakRead } from './audited-reads.js';
import { LeakStatusEnum, LeakType } from './leak.js';
import { LeakFilterInput } from './queries.js';

const DateOrderEnum = describedEnum<DateOrder>('DateOrder', 'How to read a date like 02/03/2026.', {
  DAY_FIRST: 'As 2 March.',
  MONTH_FIRST: 'As 3 February.',
});

const LeakPayload = payloadType<{ id: string }>('LeakPayload', 'A leak after a change.', (t) => ({
  leak: t.field({
    authScopes: { permission: 'readLeaks' },
    type: LeakType,
    nullable: true,
    description: 'The leak.',
    async resolve({ id }, _args, context, info) {
      if (id) await auditLeakRead(context, { id }, info);
      return id;
    },
  }),
}));

const FILTER = {
  type: LeakFilterInput,
  required: true,
  description: 'Needs at least one condition.',
} as const;
const STATUS = { type: LeakStatusEnum, required: true, description: 'The new status.' } as const;

builder.mutationFields((t) => ({
  leaksImport: t.field({
    // Not for upload-only keys: a receipt's counts tell whether a login was known already.
    authScopes: { permission: 'administer' },
    type: ImportPayload,
    description:
      "Imports the leaked logins that concern the team's scope domains, without their passwords. Safe to repeat. For admins.",
    args: {
      content: t.arg({ type: 'ImportContent', required: true, description: 'CSV or JSON Lines.' }),
      encoding: t.arg.string(ENCODING_ARGUMENT),
      dateOrder: t.arg({
        type: DateOrderEnum,
        description: 'Without it, a record whose date can be read in two ways is rejected.',
      }),
    },
    resolve: (_root, request, { actor }) => attempt(async () => ({ id: await importLeaks(actor, request) })),
  }),
  leakSetStatus: t.field({
    authScopes: { permission: 'triage' },
    type: LeakPayload,
    description: 'Marks a leak fixed or unfixed. For members.',
    args: { id: t.arg.id({ required: true, description: 'The leak.' }), status: t.arg(STATUS) },
    resolve: (_root, { id, status }, { actor }) =>
      attempt(async () => {
        const { matchedCount } = await setLeakStatus(actor, { ids: [id] }, status);
        if (matchedCount === 0) throw notFound('leak');
        return { id };
      }),
  }),
  leaksSetStatus: t.field({
    authScopes: { permission: 'triage' },
    type: BulkChangePayload,
    description: 'Marks every leak that a filter selects fixed or unfixed. For members.',
    args: { filter: t.arg(FILTER), status: t.arg(STATUS) },
    resolve: (_root, { filter, status }, { actor }) => attempt(() => setLeakStatus(actor, filter, status)),
  }),
  leaksDelete: t.field({
    authScopes: { permission: 'administer' },
    type: DeletePayload,
    description: 'Deletes leaks. Importing their file again brings them back, unfixed. For admins.',
    args: { filter: t.arg(FILTER) },
    resolve: (_root, { filter }, { actor }) =>
      attempt(async () => ({ deletedCount: await deleteLeaks(actor, filter) })),
  }),
}));
