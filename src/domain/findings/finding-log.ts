// What the difference between two states of a finding puts in its log.
import type { ChangeKind, Finding, FindingChange, FindingEvent } from '../../db/generated/prisma/client.js';
import type { Tickets } from '../../importers/findings/finding-record.js';
import { isLive, type Resolution } from '../../primitives/vocabulary.js';

export type StoredFinding = Omit<Finding, 'tickets' | 'priorityRises'> & {
  tickets: Tickets | null;
  priorityRises: Record<string, string> | null;
};

/** One step in a finding's life. */
export interface Revision {
  /** Left out for a new finding. */
  before?: StoredFinding;
  after: StoredFinding;
  reason: string | null;
  /** Where the status has a reason of its own. */
  statusReason?: string;
  /** It is logged even if the status stays, for the sake of its reason. */
  restatesStatus?: boolean;
  retestId?: string;
  /** When it took effect, if that was earlier than now and no report tells. */
  at?: Date;
  /** The scanner's matches and misses behind it, which may be older than the finding's latest. */
  reports?: { at: Date; isMatch: boolean }[];
  /** Its owner and deadline are worked out again, whatever else has changed. */
  isReview?: boolean;
}

export type LogEntry = Pick<FindingChange, 'kind' | 'oldValue' | 'newValue' | 'reason'> & {
  event?: FindingEvent;
  resolution?: Resolution | null;
  acceptanceId?: string | null;
};

/** This is the one definition of each event. A regression is a match that is newer than the fix. */
export function eventOf(
  before: StoredFinding,
  { status, fixedAt, lastSeenAt }: StoredFinding,
): FindingEvent | undefined {
  if (status === before.status) return undefined;
  if (!isLive(status)) return status === 'FIXED' ? 'FIXED' : 'DISMISSED';
  if (before.status === 'FIXED' && fixedAt && lastSeenAt > fixedAt && lastSeenAt > before.lastSeenAt)
    return 'REGRESSED';
  return isLive(before.status) ? undefined : 'REOPENED';
}

function describeTicket({ tickets }: StoredFinding, tracker: string): string | null {
  const ticket = tickets && Object.hasOwn(tickets, tracker) ? tickets[tracker] : undefined;
  return ticket ? [tracker, ticket.id, ticket.url].filter(Boolean).join(' ') : null;
}

export function logEntriesOf({ before, after, reason, statusReason, restatesStatus }: Revision): LogEntry[] {
  if (!before)
    return [
      { kind: 'CREATED', event: 'CREATED', oldValue: null, newValue: after.status.toLowerCase(), reason },
    ];
  const entry = (kind: ChangeKind, describe: (finding: StoredFinding) => string | null): LogEntry => ({
    kind,
    oldValue: describe(before),
    newValue: describe(after),
    reason,
  });
  const isRestated =
    restatesStatus || before.resolution !== after.resolution || before.acceptanceId !== after.acceptanceId;
  return [
    {
      ...entry('STATUS', ({ status }) => status.toLowerCase()),
      event: eventOf(before, after),
      resolution: after.resolution,
      acceptanceId: after.acceptanceId,
      reason: statusReason ?? reason,
    },
    entry('SEVERITY', ({ severity }) => severity.toLowerCase()),
    entry('LABELS', ({ labels }) => labels.join(',') || null),
    { ...entry('OWNER', ({ ownerId }) => ownerId), reason: null },
    ...Object.keys({ ...before.tickets, ...after.tickets }).map((tracker) =>
      entry('TICKET', (finding) => describeTicket(finding, tracker)),
    ),
  ].filter(({ kind, oldValue, newValue }) => oldValue !== newValue || (kind === 'STATUS' && isRestated));
}
