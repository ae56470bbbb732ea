// How a match changes a finding.
import type { Columns } from '../../db/bulk-rows.js';
import type { MatchRecord, Tickets } from '../../importers/findings/finding-record.js';
import { NO_PORT } from '../../primitives/hosts.js';
import { digestOf, newId } from '../../primitives/ids.js';
import { LIMITS } from '../../primitives/limits.js';
import { earlier } from '../../primitives/time.js';
import type { Severity } from '../../primitives/vocabulary.js';
import { timeOf, type BatchContext } from '../imports/batch-context.js';
import { checkKeyOf, fingerprintOf } from './identity.js';
import { packEvidence, type PackedEvidence } from './packed-evidence.js';
import { afterCheck, STANDING_COLUMNS, type Standing } from './status-rules.js';

/** A match with all that can be worked out before the team's rows are locked. */
export interface PreparedMatch {
  isMatch: true;
  record: Omit<MatchRecord, 'evidence'>;
  evidence: PackedEvidence;
  fingerprint: string;
  checkKey: string;
  definitionId: string;
}

export interface KeyedMatch extends PreparedMatch {
  at: Date;
  isDated: boolean;
}

/** What the newest match decides. */
interface Description {
  checkKey: string;
  definitionId: string;
  name: string;
  severity: Severity;
  matcherName: string | null;
  extractorName: string | null;
  path: string | null;
  target: string;
}

interface StoredFinding extends Description, Standing {
  id: string;
  fingerprint: string;
  templateSlug: string;
  fuzzingParameter: string | null;
  host: string;
  port: number;
  tickets: Tickets | null;
  firstSeenAt: Date;
  updatedAt: Date;
}

/** When each piece of evidence was last seen, in milliseconds, by digest. */
type EvidenceTimes = ReadonlyMap<string, number>;

export interface FindingRow extends StoredFinding {
  evidenceTimes: EvidenceTimes;
}

export const FINDING_COLUMNS: Columns<StoredFinding> = {
  ...STANDING_COLUMNS,
  id: 'text',
  fingerprint: 'uuid',
  checkKey: 'uuid',
  definitionId: 'uuid',
  templateSlug: 'text',
  name: 'text',
  severity: 'severity',
  matcherName: 'text',
  extractorName: 'text',
  fuzzingParameter: 'text',
  host: 'text',
  port: 'int',
  path: 'text',
  target: 'text',
  tickets: 'jsonb',
  firstSeenAt: 'timestamptz',
  updatedAt: 'timestamptz',
};

const definitionIds = new WeakMap<object, string>();

export function prepareMatch(match: MatchRecord): PreparedMatch {
  const { evidence, ...record } = match;
  const definitionId = definitionIds.get(match.definition) ?? digestOf(match.definition);
  definitionIds.set(match.definition, definitionId);
  return {
    isMatch: true,
    record,
    evidence: packEvidence(evidence),
    fingerprint: fingerprintOf(match),
    checkKey: checkKeyOf(match),
    definitionId,
  };
}

export function dateMatch(match: PreparedMatch, now: Date): KeyedMatch {
  return Object.assign(match, timeOf(match.record.seenAt, now));
}

function describe({ record, checkKey, definitionId }: KeyedMatch): Description {
  return {
    checkKey,
    definitionId,
    name: record.definition.name,
    severity: record.severity,
    matcherName: record.matcherName ?? null,
    extractorName: record.extractorName ?? null,
    path: record.path ?? null,
    target: record.target,
  };
}

/** One literal: an object this wide that is put together from parts is several times slower to copy. */
export function newFinding(
  { record, fingerprint, checkKey, definitionId, at }: KeyedMatch,
  now: Date,
): FindingRow {
  return {
    id: newId(),
    fingerprint,
    checkKey,
    definitionId,
    templateSlug: record.definition.slug,
    name: record.definition.name,
    severity: record.severity,
    fuzzingParameter: record.fuzzingParameter ?? null,
    host: record.host,
    port: record.port ?? NO_PORT,
    target: record.target,
    status: 'OPEN',
    isRegression: false,
    fixedAt: null,
    fixedByScanId: null,
    statusBeforeFix: null,
    missedAt: null,
    checkVerdict: 'STILL_PRESENT',
    checkReason: null,
    checkedAt: at,
    firstSeenAt: at,
    lastSeenAt: at,
    updatedAt: now,
    // Merging its first match gives these.
    matcherName: null,
    extractorName: null,
    path: null,
    tickets: null,
    evidenceTimes: new Map(),
  };
}

/** Ties go by digest, so that the same pieces are kept in whatever order they arrive. */
function newestEvidence(times: EvidenceTimes, { evidence, at }: KeyedMatch): EvidenceTimes {
  if ((times.get(evidence.digest) ?? 0) >= at.getTime()) return times;
  const all = [...new Map(times).set(evidence.digest, at.getTime())];
  all.sort(([digest, time], [otherDigest, otherTime]) => otherTime - time || (digest < otherDigest ? -1 : 1));
  return new Map(all.slice(0, LIMITS.evidencePerFinding));
}

export function mergeMatch(finding: FindingRow, match: KeyedMatch, { runId }: BatchContext): FindingRow {
  const { at, record } = match;
  const checked = afterCheck(finding, { scanId: runId, verdict: 'STILL_PRESENT', reason: null, at });
  return Object.assign(checked, at >= finding.lastSeenAt && describe(match), {
    // Only a newer match replaces a ticket: importing a file again must not undo a person's link.
    tickets: !record.tickets
      ? finding.tickets
      : at > finding.lastSeenAt
        ? { ...finding.tickets, ...record.tickets }
        : { ...record.tickets, ...finding.tickets },
    firstSeenAt: earlier(finding.firstSeenAt, at),
    evidenceTimes: newestEvidence(finding.evidenceTimes, match),
  });
}
