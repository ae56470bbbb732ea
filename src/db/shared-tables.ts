// The few tables that are the instance's, not one team's.
import { raw, sql, TEAM, type Sql } from './sql.js';
import type { TeamSql } from './team-store.js';

/** True. It stands in place of the team in a statement that touches only what all teams share. */
export const SHARED: Sql = sql`${TEAM}::text IS NOT NULL`;

/** The rows of a table that the team may see. */
export function visibleRows(table: string, alias: string): Sql {
  if (table === 'vulnerability') return SHARED;
  const owner = raw(`${alias}.team_id`);
  return table === 'template' ? sql`(${owner} = ${TEAM} OR ${owner} IS NULL)` : sql`${owner} = ${TEAM}`;
}

/** A team's own write lock does not keep out another team's operator. This lasts until the transaction ends. */
export async function lockShared(tx: TeamSql, table: string): Promise<void> {
  await tx.query(sql`SELECT pg_advisory_xact_lock(hashtextextended(${table}, 0)) WHERE ${SHARED}`);
}
