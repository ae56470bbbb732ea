// Between what is stored and what the engine takes and gives.
import type { TeamStore } from '../../db/team-store.js';
import type { CheckExchange, CheckHit, RetestedFinding } from '../../engine/check-types.js';
import type { EvidenceRecord, MatchRecord } from '../../importers/findings/finding-record.js';
import { readNucleiResult } from '../../importers/findings/nuclei.js';
import { MASK, maskExchange, maskUrlPassword } from '../../importers/mask-credentials.js';
import { readDefinitionInfo } from '../../importers/templates/read-template.js';
import { parseLocation } from '../../primitives/hosts.js';
import { storableText } from '../../primitives/text.js';

/** What the engine needs to know a finding's own match, and to doubt a non-match. Undefined if it is gone. */
export async function retestedFinding(
  { prisma }: TeamStore,
  id: string,
): Promise<RetestedFinding | undefined> {
  const [finding, evidence] = await Promise.all([
    prisma.finding.findFirst({
      where: { id },
      select: { matcherName: true, extractorName: true, target: true },
    }),
    prisma.evidence.findFirst({
      where: { findingId: id },
      orderBy: { seenAt: 'desc' },
      select: { matchedAt: true, reportedPath: true, request: true, curlCommand: true },
    }),
  ]);
  if (!finding) return undefined;
  const [request, curlCommand] = [evidence?.request, evidence?.curlCommand].map((bytes) =>
    bytes ? Buffer.from(bytes).toString() : undefined,
  );
  return {
    matcherName: finding.matcherName ?? undefined,
    extractorName: finding.extractorName ?? undefined,
    matchedAt: evidence?.matchedAt ?? undefined,
    scannedPath: evidence?.reportedPath ?? undefined,
    hadCredentials: [request ?? curlCommand, finding.target].some((text) => text?.includes(MASK)),
    evidenceRequest: request,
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
