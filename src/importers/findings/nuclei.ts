import { invalidInput } from '../../primitives/errors.js';
import { type JsonObject, storableText, storableValue } from '../../primitives/text.js';
import { memberNamed, SEVERITIES, TRACKER_ALIASES } from '../../primitives/vocabulary.js';
import { ForeignRecordError } from '../entries.js';
import {
  asAddress,
  asBoolean,
  asCount,
  asFreeForm,
  asList,
  asObject,
  asPort,
  asText,
  asTimestamp,
  omitKeys,
} from '../fields.js';
import { maskExchange, maskUrlPassword } from '../mask-credentials.js';
import { maskEvidence } from '../mask-evidence.js';
import type { EvidenceRecord, FindingRecord, Tickets } from './finding-record.js';
import { impliedPort, placeMatch } from './match-place.js';
import { readDefinition } from './nuclei-definition.js';
import { readTarget } from './nuclei-location.js';

/** Up to v2.5.2, keys were spelled as on the right. */
const FORMER_KEYS = {
  'template-id': 'templateID',
  'matched-at': 'matched',
  'matcher-name': 'matcher_name',
  'extractor-name': 'extractor_name',
  'extracted-results': 'extracted_results',
};

/** Whatever else a result holds is kept as the evidence's details. */
const KEYS_WITH_A_PLACE = new Set([
  ...Object.entries(FORMER_KEYS).flat(),
  ...'template template-path template-url template-encoded info type host port scheme url path ip'.split(' '),
  ...'timestamp matcher-status matched-line request response curl-command error issue_trackers'.split(' '),
]);

function field(result: JsonObject, key: keyof typeof FORMER_KEYS): unknown {
  return result[key] ?? result[FORMER_KEYS[key]];
}

/** Kept to the letter, unlike `asText`: white space and NULs are part of what was sent. */
function asVerbatim(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** An error of any shape counts, since a line without one can close a finding. */
function readError({ error }: JsonObject): string | undefined {
  if (!error) return undefined;
  return typeof error === 'string' ? asText(error) : JSON.stringify(storableValue(error));
}

function readEvidence(result: JsonObject, matchedAt: string | undefined): EvidenceRecord {
  const reportedHost = asText(result.host);
  const { extractedResults = [], ...exchange } = maskExchange({
    request: asVerbatim(result.request),
    response: asVerbatim(result.response),
    curlCommand: asVerbatim(result['curl-command']),
    extractedResults: asList(field(result, 'extracted-results'), (item) =>
      typeof item === 'string' ? storableText(item) : asText(item),
    ),
    error: readError(result),
    details: asFreeForm(omitKeys(result, KEYS_WITH_A_PLACE)),
  });
  return {
    matchedAt: matchedAt && maskUrlPassword(matchedAt),
    reportedHost: reportedHost && maskUrlPassword(reportedHost),
    reportedPath: asText(result.path),
    ip: asAddress(result.ip),
    extractedResults,
    matchedLines: asList(result['matched-line'], asCount) ?? [],
    ...exchange,
  };
}

/** Clients show it as a link, and a link of another scheme can run code when clicked. */
function asWebLink(value: unknown): string | undefined {
  const url = asText(value);
  return url && /^https?:\/\//i.test(url) ? url : undefined;
}

function readTickets(value: unknown): Tickets | undefined {
  const tickets = Object.entries(asObject(value)).flatMap(([tracker, ticket]) => {
    const id = asText(asObject(ticket).id);
    const url = asWebLink(asObject(ticket).url);
    const given = storableText(tracker).toLowerCase();
    const name = TRACKER_ALIASES.get(given) ?? given;
    return id || url ? [[name, { ...(id && { id }), ...(url && { url }) }] as const] : [];
  });
  return tickets.length > 0 ? Object.fromEntries(tickets) : undefined;
}

function isMatch(result: JsonObject): boolean {
  const status = asBoolean(result['matcher-status'] ?? true);
  if (status === undefined) throw invalidInput('matcher-status is neither true nor false');
  return status;
}

export function readNucleiResult(result: JsonObject, define = readDefinition): FindingRecord {
  const slug = asText(field(result, 'template-id'));
  const matchedAt = asText(field(result, 'matched-at'));
  if (!slug) {
    const reason = 'no template-id';
    throw matchedAt || 'template-id' in result ? invalidInput(reason) : new ForeignRecordError(reason);
  }
  const { target, scanned } = readTarget(result, matchedAt);
  const check = {
    tool: 'nuclei',
    definition: define(slug, result),
    target,
    host: scanned.host,
    matcherName: asText(field(result, 'matcher-name')),
    seenAt: asTimestamp(result.timestamp),
  };
  if (!isMatch(result)) {
    const error = readError(result);
    return {
      ...check,
      isMatch: false,
      error: error && maskEvidence(maskExchange({ error, request: asVerbatim(result.request) })).masked.error,
      ip: asAddress(result.ip),
      request: asVerbatim(result.request),
      curlCommand: asVerbatim(result['curl-command']),
      response: asVerbatim(result.response),
    };
  }

  const evidence = readEvidence(result, matchedAt);
  const port = impliedPort(
    asText(result.type),
    scanned,
    result.type === 'dns' ? undefined : asPort(result.port),
  );
  return Object.assign(
    check,
    placeMatch(scanned, { matchedAt, ip: evidence.ip, request: evidence.request }, port),
    {
      isMatch: true,
      severity: memberNamed(SEVERITIES, asText(asObject(result.info).severity) ?? '') ?? 'UNKNOWN',
      extractorName: asText(field(result, 'extractor-name')),
      fuzzingParameter: asText(result.fuzzing_parameter),
      fuzzingPosition: asText(result.fuzzing_position)?.toLowerCase(),
      evidence,
      tickets: readTickets(result.issue_trackers),
    } as const,
  );
}
