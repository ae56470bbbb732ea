import { selectList } from '../../db/bulk-rows.js';
import type { Finding } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import type { CheckRequest, RetestedFinding } from '../../engine/check-types.js';
import { indexBy } from '../../primitives/collections.js';
import { isLive } from '../../primitives/vocabulary.js';
import { BASELINE_SOURCES, baselineOf, type BaselineSources } from './baselines.js';

/** What the engine needs to know a finding's own match, and to doubt a miss. */
export interface FindingFacts extends Pick<CheckRequest, 'library' | 'isAutomatic' | 'wouldClose'> {
  finding: RetestedFinding;
}

type Text = string | null;

interface FactsRow
  extends
    BaselineSources,
    Pick<
      Finding,
      | 'id'
      | 'templateSlug'
      | 'name'
      | 'matcherName'
      | 'extractorName'
      | 'path'
      | 'status'
      | 'resolution'
      | 'lastSeenAt'
    > {
  templatePath: Text;
  hasSource: boolean;
  libraryPath: Text;
  matchedAt: Text;
  ip: Text;
  reportedPath: Text;
  request: Buffer | null;
  response: Buffer | null;
  curlCommand: Buffer | null;
}

function toFacts(row: FactsRow, isAutomatic: boolean): FindingFacts {
  return {
    finding: {
      templateId: row.templateSlug,
      name: row.name,
      templatePath: row.templatePath ?? undefined,
      matcherName: row.matcherName ?? undefined,
      extractorName: row.extractorName ?? undefined,
      path: row.path ?? undefined,
      matchedAt: row.matchedAt ?? undefined,
      ip: row.ip ?? undefined,
      scannedPath: row.reportedPath ?? undefined,
      evidenceRequest: row.request?.toString(),
      evidenceResponse: row.response?.toString(),
      curlCommand: row.curlCommand?.toString(),
      baseline: baselineOf(row, { at: row.lastSeenAt, url: row.matchedAt }, isAutomatic),
    },
    library: row.hasSource ? undefined : { path: row.libraryPath || undefined },
    isAutomatic,
    wouldClose: isLive(row.status) || row.resolution === 'CLAIMED',
  };
}

/** Gives the facts of a finding by its id. Where only a response's start is needed, `maxBytes` cuts the exchange. */
export async function loadFindingFacts(
  db: TeamDb,
  ids: readonly string[],
  maxBytes = 2 ** 30,
): Promise<(id: string, isAutomatic: boolean) => FindingFacts | undefined> {
  const rows = await db.query<FactsRow>(sql`
    SELECT ${selectList('f', ['id', 'templateSlug', 'name', 'matcherName', 'extractorName', 'path', 'status', 'resolution', 'lastSeenAt'])},
      d.path AS "templatePath", d.encoded_source IS NOT NULL AS "hasSource", e.*, ${BASELINE_SOURCES},
      (SELECT concat_ws('/', nullif(t.directory, ''), t.filename) FROM template t
       WHERE d.encoded_source IS NULL AND t.key = lower(d.slug) AND (t.team_id = f.team_id OR t.team_id IS NULL)
       ORDER BY t.team_id NULLS LAST LIMIT 1) AS "libraryPath"
    FROM finding f JOIN definition d ON d.team_id = f.team_id AND d.id = f.definition_id LEFT JOIN LATERAL (
      SELECT matched_at AS "matchedAt", ip, reported_path AS "reportedPath", substring(request FOR ${maxBytes}::int) AS request,
        substring(response FOR ${maxBytes}::int) AS response, substring(curl_command FOR ${maxBytes}::int) AS "curlCommand"
      FROM evidence WHERE team_id = f.team_id AND finding_id = f.id ORDER BY seen_at DESC LIMIT 1) e ON TRUE
    WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`);
  const byId = indexBy(rows, ({ id }) => id);
  return (id, isAutomatic) => {
    const row = byId.get(id);
    return row && toFacts(row, isAutomatic);
  };
}
