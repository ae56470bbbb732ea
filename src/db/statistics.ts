import { escapeIdentifier, type Pool } from 'pg';

interface ExplainRow {
  'QUERY PLAN': [{ Plan: { 'Plan Rows': number } }];
}

/**
 * A team that the statistics don't know is planned as if it had one row, and then any index that starts
 * with the team looks as good as the right one. Autovacuum corrects that too late for a running import.
 */
export async function refreshStatistics(
  pool: Pool,
  teamId: string,
  table: string,
  likelyRowCount: number,
): Promise<void> {
  const name = escapeIdentifier(table);
  const { rows } = await pool.query<ExplainRow>(
    `EXPLAIN (FORMAT JSON) SELECT 1 FROM ${name} WHERE team_id = $1`,
    [teamId],
  );
  const estimate = rows[0]?.['QUERY PLAN'][0].Plan['Plan Rows'] ?? 0;
  if (estimate * 2 >= likelyRowCount) return;
  // Some tables gain far fewer rows than an import has records.
  const beyond = await pool.query(`SELECT 1 FROM ${name} WHERE team_id = $1 OFFSET $2 LIMIT 1`, [
    teamId,
    Math.ceil(estimate * 2),
  ]);
  if (beyond.rowCount) await pool.query(`ANALYZE (SKIP_LOCKED) ${name}`);
}
