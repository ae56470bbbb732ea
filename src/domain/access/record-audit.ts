import { sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { newId } from '../../primitives/ids.js';
import type { Actor } from './actor.js';

export type AuditAction =
  | 'LEAKS_READ'
  | 'LEAKS_IMPORTED'
  | 'LEAKS_STATUS_SET'
  | 'LEAKS_DELETED'
  | 'KEY_CREATED'
  | 'KEY_REVOKED'
  | 'MEMBER_SET'
  | 'MEMBER_REMOVED'
  | 'OPERATOR_SET'
  | 'SCOPE_ADDED'
  | 'SCOPE_REMOVED'
  | 'FINDINGS_DELETED'
  | 'ASSETS_DELETED'
  | 'SCANS_DELETED'
  | 'ENUMERATIONS_DELETED'
  | 'BACKUP_MADE';

const MOST_LISTED = 100;

/** One request must not be able to fill the log. */
function shortened(_key: string, value: unknown): unknown {
  if (!Array.isArray(value) || value.length <= MOST_LISTED) return value ?? undefined;
  return [...(value as unknown[]).slice(0, MOST_LISTED), `and ${value.length - MOST_LISTED} more`];
}

function insertion({ userId, key }: Actor, id: string, action: AuditAction, details: object): Sql {
  return sql`
    INSERT INTO audit_entry (team_id, id, action, user_id, key_id, details, created_at)
    VALUES (${TEAM}, ${id}, ${action}, ${userId}, ${key.id}, ${JSON.stringify(details, shortened)}::jsonb, ${new Date()})`;
}

/** Inside a transaction pass its `tx`, so that the change and its entry stand or fall together. */
export async function recordAudit(
  actor: Actor,
  action: AuditAction,
  details: object,
  tx: TeamSql = actor.store,
): Promise<void> {
  await tx.query(insertion(actor, newId(), action, details));
}

/** The reads of one operation share an id, and so gather in one entry. */
export async function recordLeakRead(actor: Actor, entryId: string, read: object): Promise<void> {
  await actor.store.query(sql`
    ${insertion(actor, entryId, 'LEAKS_READ', { reads: [read] })}
    ON CONFLICT (team_id, id) DO UPDATE
    SET details = jsonb_build_object('reads', (audit_entry.details->'reads') || (excluded.details->'reads'))`);
}
