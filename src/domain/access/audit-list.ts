import { sql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { lowerCased } from '../../primitives/text.js';
import { compileFilter, within, type Conditions, type TimeRange } from '../lists/conditions.js';
import { byTime, type List } from '../lists/list.js';
import type { AuditAction } from './record-audit.js';

interface AuditFields {
  actions: AuditAction[];
  userEmails: string[];
  keyId: string;
  created: TimeRange;
}

export type AuditFilter = Optional<AuditFields>;

const AUDIT_CONDITIONS: Conditions<AuditFields> = {
  actions: (actions) => sql`e.action = ANY(${actions}::text[])`,
  userEmails: (emails) =>
    sql`e.user_id IN (SELECT id FROM app_user WHERE email = ANY(${lowerCased(emails)}::text[]))`,
  keyId: (keyId) => sql`e.key_id = ${keyId}`,
  created: (range) => within(sql`e.created_at`, range),
};

export const AUDIT_LIST: List<AuditFilter, 'CREATED'> = {
  table: 'audit_entry',
  alias: 'e',
  conditions: (filter) => compileFilter(AUDIT_CONDITIONS, filter),
  sortKeys: { CREATED: byTime(sql`e.created_at`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};
