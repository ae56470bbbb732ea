import { z } from 'zod';
import type { ScanResultFragment } from '../generated/operations.js';
import type { Draft } from '../route.js';
import { freeForm, optionalText, texts, timestamp, wireTime } from '../shapes.js';
import { Classification, toClassification } from '../template-record.js';
import { wireName, type WireNaming } from '../wire-names.js';

const Info = z.object({
  name: z.string(),
  severity: z.string(),
  author: texts,
  tags: texts,
  reference: texts,
  description: optionalText,
  impact: optionalText,
  remediation: optionalText,
  metadata: freeForm.optional(),
  classification: Classification,
});

export const ScanEvent = z
  .object({
    'template-id': z.string(),
    'template-path': optionalText,
    info: Info,
    type: optionalText,
    host: optionalText,
    port: optionalText,
    ip: optionalText,
    path: optionalText,
    'matched-at': optionalText,
    'matched-line': z.array(z.int()),
    'matcher-name': optionalText,
    'matcher-status': z.boolean(),
    'extractor-name': optionalText,
    'extracted-results': texts,
    fuzzing_parameter: optionalText,
    fuzzing_position: optionalText,
    request: optionalText,
    response: optionalText,
    'curl-command': optionalText,
    error: optionalText,
    timestamp,
    issue_trackers: z.record(z.string(), z.object({ id: optionalText, url: optionalText })).optional(),
  })
  .meta({ id: 'ScanEvent' });

function toInfo({
  name,
  severity,
  tags,
  cveIds,
  definition,
}: ScanResultFragment): Draft<z.output<typeof Info>> {
  return {
    name,
    severity: severity.toLowerCase(),
    author: definition.authors,
    tags,
    reference: definition.references,
    description: definition.description,
    impact: definition.impact,
    remediation: definition.remediation,
    metadata: definition.metadata,
    classification: toClassification(definition, cveIds),
  };
}

/** Clients read false as fixed, so a check that proved nothing leaves it as it was. */
export function matcherStatusOf({ lastConclusiveVerdict }: ScanResultFragment): boolean {
  return lastConclusiveVerdict !== 'NOT_REPRODUCED';
}

/** The newest event comes first. */
export function toScanEvents(
  finding: ScanResultFragment,
  naming: WireNaming,
): Draft<z.output<typeof ScanEvent>>[] {
  const info = toInfo(finding);
  const tickets = finding.tickets.map(
    ({ tracker, id, url }) => [wireName(tracker, naming), { id, url }] as const,
  );
  return finding.evidence.map((evidence) => ({
    'template-id': finding.templateSlug,
    'template-path': finding.definition.path,
    info,
    type: finding.definition.protocol,
    host: evidence.reportedHost,
    port: finding.port?.toString(),
    ip: evidence.ip,
    path: evidence.reportedPath,
    'matched-at': evidence.matchedAt,
    'matched-line': evidence.matchedLines,
    'matcher-name': finding.matcherName,
    'matcher-status': matcherStatusOf(finding),
    'extractor-name': finding.extractorName,
    'extracted-results': evidence.extractedResults,
    fuzzing_parameter: finding.fuzzingParameter,
    fuzzing_position: finding.fuzzingPosition,
    request: evidence.request,
    response: evidence.response,
    'curl-command': evidence.curlCommand,
    error: evidence.error,
    timestamp: wireTime(evidence.seenAt),
    issue_trackers: tickets.length > 0 ? Object.fromEntries(tickets) : undefined,
  }));
}
