// Between what is stored and what the engine takes and gives.
import { batched } from '../../db/batching.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import type { CheckExchange, CheckHit, RetestedFinding } from '../../engine/check-types.js';
import type { EvidenceRecord, MatchRecord } from '../../importers/findings/finding-record.js';
import { readNucleiResult } from '../../importers/findings/nuclei.js';
import { MASK, maskExchange, maskUrlPassword } from '../../importers/mask-credentials.js';
import { readDefinitionInfo } from '../../importers/templates/read-template.js';
import { indexBy } from '../../primitives/collections.js';
import { parseLocation } from '../../primitives/hosts.js';
import { storableText } from '../../primitives/text.js';

interface LatestMatch extends Record<
  'matcherName' | 'extractorName' | 'matchedAt' | 'reportedPath',
  string | null
> {
  id: string;
  target: string;
  request: Buffer | null;
  responseStart: Buffer | null;
  curlCommand: Buffer | null;
}

const latestMatches = batched(async (store: TeamStore, ids: string[]) => {
  const rows = await store.query<LatestMatch>(sql`
    SELECT f.id, f.target, f.matcher_name AS "matcherName", f.extractor_name AS "extractorName", e.* FROM finding f
    LEFT JOIN LATERAL (
      SELECT matched_at AS "matchedAt", reported_path AS "reportedPath", request, curl_command AS "curlCommand",
        substring(response FOR 8192) AS "responseStart"
      FROM evidence WHERE team_id = ${TEAM} AND finding_id = f.id ORDER BY seen_at DESC LIMIT 1) e ON TRUE
    WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`);
  return indexBy(rows, ({ id }) => id);
});

/** What the engine needs to know a finding's own match, and to doubt a non-match. Undefined if it is gone. */
export async function retestedFinding(store: TeamStore, id: string): Promise<RetestedFinding | undefined> {
  const finding = (await latestMatches(store, id)).get(id);
  if (!finding) return undefined;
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

/** Masked, and fit to store. */
export function toEvidence(exchange: CheckExchange & Partial<CheckHit>): EvidenceRecord {
  const { request, response, curlCommand, matchedAt, ip } = exchange;
  const masked = maskExchange({
    request,
    response,
    curlCommand,
    extractedResults: exchange.extractedResults?.map(storableText),
  });
  return {
    ...masked,
    extractedResults: masked.extractedResults ?? [],
    matchedAt: maskUrlPassword(storableText(matchedAt)),
    reportedHost: parseLocation(matchedAt)?.host,
    ip,
    matchedLines: [],
  };
}

/** A hit as nuclei would have reported it, so that it becomes the very finding that an import would. */
export function toMatchRecord(
  hit: CheckHit,
  target: string,
  template: { slug: string; source: Buffer; path?: string | null },
): MatchRecord {
  const record = readNucleiResult({
    'template-id': template.slug,
    template: template.path,
    info: readDefinitionInfo(template.source),
    type: hit.protocol,
    host: hit.protocol === 'dns' ? parseLocation(target)?.host : target,
    'matched-at': hit.matchedAt,
    'matcher-name': hit.matcherName,
    'extractor-name': hit.extractorName,
    'extracted-results': hit.extractedResults,
    ip: hit.ip,
    request: hit.request,
    response: hit.response,
    'curl-command': hit.curlCommand,
    timestamp: new Date().toISOString(),
  });
  if (!record.isMatch) throw new Error('A hit is a match.');
  return record;
}
