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
import { afterCheck, firstStanding, STANDING_COLUMNS, type Standing } from './status-rules.js';

export interface KeyedMatch {
  record: MatchRecord;
  at: Date;
  isDated: boolean;
  fingerprint: string;
  checkKey: string;
  definitionId: string;
  evidenceDigest: string;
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

export interface FindingRow extends StoredFinding {
  /** When each piece of its evidence was last seen, in milliseconds, by digest. */
  evidenceTimes: Record<string, number>;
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

export function keyMatch(record: MatchRecord, now: Date): KeyedMatch {
  return {
    record,
    ...timeOf(record.seenAt, now),
    fingerprint: fingerprintOf(record),
    checkKey: checkKeyOf(record),
    definitionId: digestOf(record.definition),
    evidenceDigest: digestOf(record.evidence),
  };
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

export function newFinding(match: KeyedMatch, now: Date): FindingRow {
  const { record, fingerprint, at } = match;
  return {
    ...describe(match),
    ...firstStanding(at),
    id: newId(),
    fingerprint,
    templateSlug: record.definition.slug,
    fuzzingParameter: record.fuzzingParameter ?? null,
    host: record.host,
    port: record.port ?? NO_PORT,
    tickets: null,
    firstSeenAt: at,
    updatedAt: now,
    evidenceTimes: {},
  };
}

/** Ties go by digest, so that the same pieces are kept in whatever order they arrive. */
function newestEvidence(
  times: Record<string, number>,
  { evidenceDigest, at }: KeyedMatch,
): Record<string, number> {
  const all = Object.entries({
    ...times,
    [evidenceDigest]: Math.max(times[evidenceDigest] ?? 0, at.getTime()),
  });
  all.sort(([digest, time], [otherDigest, otherTime]) => otherTime - time || (digest < otherDigest ? -1 : 1));
  return Object.fromEntries(all.slice(0, LIMITS.evidencePerFinding));
}

export function mergeMatch(finding: FindingRow, match: KeyedMatch, { runId }: BatchContext): FindingRow {
  const { at, record } = match;
  return {
    ...afterCheck(finding, { scanId: runId, verdict: 'STILL_PRESENT', reason: null, at }),
    ...(at >= finding.lastSeenAt && describe(match)),
    // Only a newer match replaces a ticket: importing a file again must not undo a person's link.
    tickets: !record.tickets
      ? finding.tickets
      : at > finding.lastSeenAt
        ? { ...finding.tickets, ...record.tickets }
        : { ...record.tickets, ...finding.tickets },
    firstSeenAt: earlier(finding.firstSeenAt, at),
    evidenceTimes: newestEvidence(finding.evidenceTimes, match),
  };
}
