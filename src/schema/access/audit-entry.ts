import { AUDIT_LIST } from '../../domain/access/audit-list.js';
import type { AuditAction } from '../../domain/access/record-audit.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { TimeRangeInput } from '../lists/inputs.js';
import { rootConnection } from '../lists/list-fields.js';
import { findModels, loadModel } from '../loaders.js';

const AuditActionEnum = describedEnum<AuditAction>('AuditAction', 'What an entry of the audit log records.', {
  LEAKS_READ: 'One operation read leaks, or figures about them.',
  LEAKS_IMPORTED: 'An import of leaks ended, or broke off.',
  LEAKS_STATUS_SET: 'Leaks were marked fixed or unfixed.',
  LEAKS_DELETED: 'Leaks were deleted.',
  KEY_CREATED: 'An API key was made.',
  KEY_REVOKED: 'An API key was revoked.',
  SIGN_IN_LINK_CREATED: 'A one-time link to the console was made.',
  MEMBER_SET: 'A member was added, or given a role or owners.',
  MEMBER_REMOVED: 'A member was removed, and their pinned keys revoked.',
  OPERATOR_SET: 'A member became an operator, or ceased to be one.',
  SCOPE_ADDED: 'Entries were added to the scope.',
  SCOPE_REMOVED: 'Entries were removed from the scope.',
  FINDINGS_DELETED: 'Findings were deleted.',
  RISK_ACCEPTED: 'The risk of findings was accepted, or their acceptance renewed.',
  REQUEST_DECIDED: 'A request for an acceptance or a false positive was approved or declined.',
  ASSETS_DELETED: 'Assets were deleted.',
  ASSETS_RETIRED: 'Assets were retired.',
  ASSETS_OWNER_SET: 'Assets were given an owner by hand, or left to the rules again.',
  ASSETS_CRITICALITY_SET: 'Assets were given a criticality by hand, or left to the rules again.',
  OWNER_SET: 'An owner was made or changed, or its rules were.',
  OWNER_DELETED: 'An owner was deleted.',
  OWNERS_IMPORTED: 'An import made or changed owners or their rules.',
  POLICY_SET: "The team's policy was changed.",
  SCANS_DELETED: 'Scans were deleted.',
  ENUMERATIONS_DELETED: 'Enumerations were deleted.',
  SOURCE_ACCEPTED: 'A member accepted a template source that an upload-only key had sent.',
  BACKUP_MADE: "An operator asked the server for a backup, which holds every team's data.",
  INSTANCE_RESUMED: 'An operator resumed the outgoing work of a restored instance.',
});

const AuditEntryType = builder.prismaObject('AuditEntry', {
  description: 'Who did what, and when. Nothing changes or deletes an entry.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    action: t.field({
      type: AuditActionEnum,
      description: 'What was done.',
      resolve: ({ action }) => action as AuditAction,
    }),
    user: t.field({
      type: 'User',
      nullable: true,
      description: 'Whose key did it. Null if no user did.',
      resolve: ({ userId }, _args, context, info) => loadModel('User', userId, context, info),
    }),
    keyId: t.exposeID('keyId', {
      nullable: true,
      description: 'The API key that was used, or that the session or its link was made with, if any.',
    }),
    details: t.field({
      type: 'JSONObject',
      description: 'What it was done to. Lists are cut after 100 values.',
      resolve: ({ details }) => details,
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When.' }),
  }),
});

defineConnection(AUDIT_LIST, {
  node: AuditEntryType,
  find: findModels('AuditEntry'),
  access: { permission: 'readAudit' },
  filter: (t) => ({
    actions: t.field({ type: [AuditActionEnum], description: 'What was done.' }),
    userEmails: t.stringList({ description: 'Who did it.' }),
    keyId: t.id({ description: 'The API key that was used.' }),
    created: t.field({ type: TimeRangeInput, description: 'When.' }),
  }),
  sortFields: { CREATED: 'When it was done.' },
});

builder.queryFields((t) => ({
  auditEntries: t.field(rootConnection(AUDIT_LIST, "The team's audit log. For admins.")),
}));
