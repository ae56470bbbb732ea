// How a match changes a finding.
import type { Finding } from '../../db/generated/prisma/client.js';
import type { MatchRecord } from '../../importers/findings/finding-record.js';
import { NO_PORT } from '../../primitives/hosts.js';
import { digestOf, newId } from '../../primitives/ids.js';
import { LIMITS } from '../../primitives/limits.js';
import { earlier } from '../../primitives/time.js';
import type { Tx } from '../access/transaction.js';
import { timeOf } from '../imports/fold.js';
import type { StoredFinding } from './finding-log.js';
import { checkKeyOf, definitionIdOf, type FindingKeys, keysOf } from './identity.js';
import { type PackedEvidence, packEvidence } from './packed-evidence.js';
import { afterCheck } from './status-rules.js';

/** A match with all that can be worked out before the team's rows are locked. */
export interface PreparedMatch extends FindingKeys {
  isMatch: true;
  record: Omit<MatchRecord, 'evidence'>;
  evidence: PackedEvidence;
  checkKey: string;
  definitionId: string;
  /** It borrows a stored definition, and says nothing about who vouches for that. */
  hasStoredDefinition?: boolean;
}

export interface DatedMatch extends PreparedMatch {
  at: Date;
  isDated: boolean;
}

/** What the newest match decides. */
type Description = Pick<
  Finding,
  | 'checkKey'
  | 'definitionId'
  | 'templateSlug'
  | 'name'
  | 'severity'
  | 'matcherName'
  | 'extractorName'
  | 'path'
  | 'target'
>;

/** When each piece of evidence was last seen, in milliseconds, by digest. */
type EvidenceTimes = ReadonlyMap<string, number>;

export interface FindingRow extends StoredFinding {
  evidenceTimes: EvidenceTimes;
}

const MAX_UNDATED_MATCHES = 200;

const definitionIds = new WeakMap<object, string>();

export function prepareMatch(match: MatchRecord): PreparedMatch {
  const { evidence, ...record } = match;
  const definitionId = definitionIds.get(match.definition) ?? definitionIdOf(match);
  definitionIds.set(match.definition, definitionId);
  const { fingerprint, matchKey } = keysOf(match);
  return {
    isMatch: true,
    record,
    evidence: packEvidence(evidence),
    fingerprint,
    matchKey,
    checkKey: checkKeyOf(match),
    definitionId,
  };
}

export function withTime(match: PreparedMatch, now: Date): DatedMatch {
  return Object.assign(match, timeOf(match.record.seenAt, now));
}

function describe({ record, evidence: { maskText }, checkKey, definitionId }: DatedMatch): Description {
  return {
    checkKey,
    definitionId,
    templateSlug: record.definition.slug,
    name: record.definition.name,
    severity: record.severity,
    matcherName: record.matcherName ?? null,
    extractorName: record.extractorName ?? null,
    path: record.path === undefined ? null : maskText(record.path),
    target: maskText(record.target),
  };
}

/** One literal: an object this wide that is put together from parts is several times slower to copy. */
export function newFinding(
  { record, evidence, fingerprint, matchKey, checkKey, definitionId, at }: DatedMatch,
  { teamId, now }: Tx,
): FindingRow {
  return {
    teamId,
    id: newId(),
    fingerprint,
    matchKey,
    checkKey,
    definitionId,
    templateSlug: record.definition.slug,
    name: record.definition.name,
    severity: record.severity,
    tool: record.tool,
    location: record.location ?? null,
    transport: record.transport ?? null,
    fuzzingParameter: record.fuzzingParameter ?? null,
    fuzzingPosition: record.fuzzingPosition ?? null,
    host: record.host,
    port: record.port ?? NO_PORT,
    target: evidence.maskText(record.target),
    status: 'OPEN',
    resolution: null,
    isRegression: false,
    fixedAt: null,
    fixLoggedAt: null,
    fixedByScanId: null,
    statusBeforeFix: null,
    missedAt: null,
    missingSince: null,
    absentSince: null,
    absentCount: null,
    verifyAt: null,
    checkVerdict: 'STILL_PRESENT',
    checkReason: null,
    checkedAt: at,
    firstSeenAt: at,
    lastSeenAt: at,
    createdAt: now,
    updatedAt: now,
    labels: [],
    ownerId: null,
    dueAt: null,
    dueFrom: null,
    duePriority: null,
    priorityRises: null,
    dueNotice: null,
    acceptanceId: null,
    tunnelId: null,
    undatedMatches: [],
    // Merging its first match gives these.
    matcherName: null,
    extractorName: null,
    path: null,
    tickets: null,
    evidenceTimes: new Map(),
  };
}

/** Ties go by digest, so that the same pieces are kept in whatever order they arrive. */
function newestEvidence(times: EvidenceTimes, { evidence, at }: DatedMatch): EvidenceTimes {
  if ((times.get(evidence.digest) ?? 0) >= at.getTime()) return times;
  const all = [...new Map(times).set(evidence.digest, at.getTime())];
  all.sort(([digest, time], [otherDigest, otherTime]) => otherTime - time || (digest < otherDigest ? -1 : 1));
  return new Map(all.slice(0, LIMITS.evidencePerFinding));
}

/** What tells a match from another when its time is missing, or was in the future when it came. */
function digestOfUndated({ evidence, record: { seenAt, reportId } }: DatedMatch): string {
  const mark = seenAt?.getTime() ?? reportId;
  return mark ? digestOf(evidence.digest, mark) : evidence.digest;
}

/** A match that counted as seen at its import says nothing new when it comes again, even once its time has passed. */
export function isRepeat({ undatedMatches, lastSeenAt }: FindingRow, match: DatedMatch): boolean {
  if (match.record.copyOf) return match.at <= lastSeenAt;
  if (undatedMatches.length === 0) return false;
  return (
    undatedMatches.includes(digestOfUndated(match)) ||
    (!match.isDated && undatedMatches.includes(match.evidence.digest))
  );
}

export function mergeMatch(finding: FindingRow, match: DatedMatch, scanId: string): FindingRow {
  const { at, record } = match;
  const checked = afterCheck(finding, { scanId, verdict: 'STILL_PRESENT', reason: null, at });
  return Object.assign(checked, at >= finding.lastSeenAt && describe(match), {
    // Only a newer match replaces a ticket: importing a file again must not undo a person's link.
    tickets: !record.tickets
      ? finding.tickets
      : at > finding.lastSeenAt
        ? { ...finding.tickets, ...record.tickets }
        : { ...record.tickets, ...finding.tickets },
    firstSeenAt: earlier(finding.firstSeenAt, earlier(at, record.copyOf?.firstSeenAt ?? at)),
    undatedMatches: match.isDated
      ? finding.undatedMatches
      : [...finding.undatedMatches, digestOfUndated(match)].slice(-MAX_UNDATED_MATCHES),
    evidenceTimes: newestEvidence(finding.evidenceTimes, match),
  });
}
