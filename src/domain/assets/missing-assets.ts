import { insertRows } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import { ENUMERATION } from '../imports/runs.js';
import type { SeriesRules } from '../imports/series.js';

/** A later sighting clears the mark, as it does one that a closed port has left. */
export const ASSET_SERIES: SeriesRules = {
  kind: ENUMERATION,
  subjectTable: sql`asset`,
  contents: sql`SELECT enumeration_id AS run_id, asset_id AS subject_id, seen_at FROM enumeration_asset WHERE team_id = ${TEAM}`,
  async markMissing(tx, { lacking, at }) {
    const marked = await tx.query<{ assetId: string; tool: string }>(sql`
      UPDATE asset a SET missing_since = ${at}, updated_at = ${tx.now}
      WHERE a.team_id = ${TEAM} AND a.id IN (${lacking()}) AND a.missing_since IS NULL AND a.last_seen_at <= ${at}
      RETURNING a.id AS "assetId", a.last_tool AS tool`);
    const change = { kind: 'MISSING', newValue: at.toISOString(), createdAt: tx.now } as const;
    await insertRows(
      tx,
      'AssetChange',
      marked.map((asset) => ({ ...asset, ...change })),
    );
    return { missing: marked.length };
  },
};
