import { callsForSeveralRequests } from '../../engine/request-count.js';
import type { DefinitionRecord, MissRecord } from '../../importers/findings/finding-record.js';
import type { Optional } from '../../primitives/collections.js';
import { excerpt, isJsonObject } from '../../primitives/text.js';
import type { Verdict } from '../../primitives/vocabulary.js';

const REFUSALS = new Set([401, 403, 407, 429]);

/** What the scanner's own description of a template shows of how many requests it sends. */
export function sendsSeveralRequests({
  metadata,
  encodedSource,
}: Optional<{ metadata: unknown; encodedSource: DefinitionRecord['encodedSource'] }>): boolean {
  if (isJsonObject(metadata) && Number(metadata['max-request']) > 1) return true;
  return encodedSource ? callsForSeveralRequests(Buffer.from(encodedSource, 'base64').toString()) : false;
}

function doubtAbout({ error, response, seenAt, definition }: MissRecord): string | undefined {
  if (error) return `The scanner could not complete the check: ${error.slice(0, 500)}`;
  if (!response?.trim())
    return 'The scanner recorded no response. Scan without -omit-raw to let it prove fixes.';
  if (!seenAt) return 'The line has no timestamp, so it may be older than the last match.';
  // A response may hold several: each redirect's, or a 100 Continue.
  const statuses = [...response.matchAll(/^[ \t]*HTTP\/[\d.]+ +(\d{3})/gim)].map(([, code]) => Number(code));
  const refusal = statuses.find((status) => REFUSALS.has(status) || status >= 500);
  if (refusal) return `The target answered ${refusal}, so the check may not have reached it.`;
  if (definition.protocol === 'http' && statuses.length === 0)
    return 'The recorded response has no HTTP status.';
  const dnsFailure = /^;; opcode: \w+, status: (SERVFAIL|REFUSED)/.exec(response)?.[1];
  return dnsFailure && `The resolver answered ${excerpt(dnsFailure)}.`;
}

/** What a line without a match proves. */
export function judgeMiss(miss: MissRecord, isOneOfSeveral: boolean): { verdict: Verdict; reason: string } {
  const doubt =
    doubtAbout(miss) ??
    (isOneOfSeveral
      ? 'The template sends several requests, and this line shows only one of them.'
      : undefined);
  return doubt
    ? { verdict: 'INCONCLUSIVE', reason: doubt }
    : { verdict: 'NOT_REPRODUCED', reason: 'The target answered the check, and it no longer matches.' };
}
