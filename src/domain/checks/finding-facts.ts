import type { Finding } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import type { RetestedFinding } from '../../engine/check-types.js';
import { MASK } from '../../importers/mask-credentials.js';
import type { Optional } from '../../primitives/collections.js';

type LatestMatch = Pick<Finding, 'id' | 'target' | 'matcherName' | 'extractorName'> &
  Optional<{
    matchedAt: string;
    reportedPath: string;
    request: Buffer;
    responseStart: Buffer;
    curlCommand: Buffer;
  }>;

function toFacts(finding: LatestMatch): RetestedFinding {
  const [request, curlCommand] = [finding.request?.toString(), finding.curlCommand?.toString()];
  return {
    matcherName: finding.matcherName ?? undefined,
    extractorName: finding.extractorName ?? undefined,
    matchedAt: finding.matchedAt ?? undefined,
    scannedPath: finding.reportedPath ?? undefined,
    hadCredentials: [request ?? curlCommand, finding.target].some((text) => text?.includes(MASK)),
    evidenceRequest: request,
    evidenceResponseStart: finding.responseStart?.toString(),
  };
}

/** By id, what the engine needs to know a finding's own match, and to doubt a miss. */
export async function loadFindingFacts(
  db: TeamDb,
  ids: readonly string[],
): Promise<Map<string, RetestedFinding>> {
  const rows = await db.query<LatestMatch>(sql`
    SELECT f.id, f.target, f.matcher_name AS "matcherName", f.extractor_name AS "extractorName", e.*
    FROM finding f LEFT JOIN LATERAL (
      SELECT matched_at AS "matchedAt", reported_path AS "reportedPath", request, curl_command AS "curlCommand",
        substring(response FOR 8192) AS "responseStart"
      FROM evidence WHERE team_id = ${TEAM} AND finding_id = f.id ORDER BY seen_at DESC LIMIT 1) e ON TRUE
    WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`);
  return new Map(rows.map((row) => [row.id, toFacts(row)]));
}
