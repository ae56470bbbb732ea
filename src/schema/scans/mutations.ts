import type { Actor } from '../../domain/access/actor.js';
import { ENUMERATION, type RunKind, SCAN } from '../../domain/imports/runs.js';
import { deleteEnumeration, deleteScans, renameRun } from '../../domain/scans/manage-runs.js';
import { builder } from '../builder.js';
import { loadModel } from '../loaders.js';
import { attempt, DeletePayload, type Payload, payloadType } from '../payloads.js';

export const ScanPayload = payloadType<{ id: string }>('ScanPayload', 'A scan after a change.', (t) => ({
  scan: t.field({
    type: 'Scan',
    nullable: true,
    description: 'The scan.',
    resolve: ({ id }, _args, context, info) => loadModel('Scan', id, context, info),
  }),
}));

export const EnumerationPayload = payloadType<{ id: string }>(
  'EnumerationPayload',
  'An enumeration after a change.',
  (t) => ({
    enumeration: t.field({
      type: 'Enumeration',
      nullable: true,
      description: 'The enumeration.',
      resolve: ({ id }, _args, context, info) => loadModel('Enumeration', id, context, info),
    }),
  }),
);

function rename(
  actor: Actor,
  kind: RunKind,
  { id, name }: { id: string; name: string },
): Promise<Payload<{ id: string }>> {
  return attempt(async () => {
    await renameRun(actor, kind, id, name);
    return { id };
  });
}

const ID = { required: true, description: 'Which one.' } as const;
const NAME = { required: true, description: 'The new name.' } as const;

builder.mutationFields((t) => ({
  scanRename: t.field({
    authScopes: { permission: 'triage' },
    type: ScanPayload,
    description: 'Renames a scan. For members.',
    args: { id: t.arg.id(ID), name: t.arg.string(NAME) },
    resolve: (_root, args, { actor }) => rename(actor, SCAN, args),
  }),
  scanDelete: t.field({
    authScopes: { permission: 'triage' },
    type: DeletePayload,
    description: 'Deletes a scan. Its findings stay, with their statuses. For members.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, { actor }) =>
      attempt(async () => ({ deletedCount: await deleteScans(actor, [id]) })),
  }),
  scansDelete: t.field({
    authScopes: { permission: 'administer' },
    type: DeletePayload,
    description: 'Deletes several scans: all of them, or none if one does not exist. For admins.',
    args: { ids: t.arg.idList({ required: true, description: 'Which ones.' }) },
    resolve: (_root, { ids }, { actor }) =>
      attempt(async () => ({ deletedCount: await deleteScans(actor, ids) })),
  }),
  enumerationRename: t.field({
    authScopes: { permission: 'triage' },
    type: EnumerationPayload,
    description: 'Renames an enumeration. For members.',
    args: { id: t.arg.id(ID), name: t.arg.string(NAME) },
    resolve: (_root, args, { actor }) => rename(actor, ENUMERATION, args),
  }),
  enumerationDelete: t.field({
    authScopes: { permission: 'triage' },
    type: DeletePayload,
    description: 'Deletes an enumeration. Its assets stay. For members.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, { actor }) =>
      attempt(async () => {
        await deleteEnumeration(actor, id);
        return { deletedCount: 1 };
      }),
  }),
}));
