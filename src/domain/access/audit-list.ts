import { sql } from '../../db/sql.js';
import { lowerCased } from '../../primitives/text.js';
import { compileFilter, type FilterOf, type TimeRange, within } from '../lists/conditions.js';
import { byTime, type List } from '../lists/list.js';
import type { AuditAction } from './record-audit.js';

export type AuditFilter = FilterOf<typeof AUDIT_CONDITIONS>;

const AUDIT_CONDITIONS = {
  actions: (actions: AuditAction[]) => sql`e.action = ANY(${actions}::text[])`,
  userEmails: (emails: string[]) =>
    sql`e.user_id IN (SELECT id FROM app_user WHERE email = ANY(${lowerCased(emails)}::text[]))`,
  keyId: (keyId: string) => sql`e.key_id = ${keyId}`,
  created: (range: TimeRange) => within(sql`e.created_at`, range),
};

export const AUDIT_LIST: List<AuditFilter, 'CREATED'> = {
  table: 'audit_entry',
  alias: 'e',
  conditions: (filter) => compileFilter(AUDIT_CONDITIONS, filter),
  sortKeys: { CREATED: byTime(sql`e.created_at`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};
