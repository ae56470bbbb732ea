import type { FindingStatus, Severity, Verdict } from '../../primitives/vocabulary.js';
import { describedEnum } from '../enums.js';

export const SeverityEnum = describedEnum<Severity>(
  'Severity',
  'How bad a finding is, as its template says.',
  {
    UNKNOWN: 'Not stated. It sorts lowest.',
    INFO: 'No weakness in itself.',
    LOW: 'Low.',
    MEDIUM: 'Medium.',
    HIGH: 'High.',
    CRITICAL: 'Critical.',
  },
);

export const FindingStatusEnum = describedEnum<FindingStatus>('FindingStatus', 'Where a finding stands.', {
  OPEN: 'Live, and not yet looked at.',
  TRIAGED: 'Live, and confirmed.',
  FIX_IN_PROGRESS: 'Live, and being worked on.',
  FIXED: 'A person said so, or a check showed it. A newer match reopens it.',
  FALSE_POSITIVE: 'Not real. No scan changes this.',
  DUPLICATE: 'Tracked as another finding. No scan changes this.',
  ACCEPTED_RISK: 'Real, and left so on purpose. No scan changes this.',
});

export const VerdictEnum = describedEnum<Verdict>('Verdict', 'What a check of a finding showed.', {
  STILL_PRESENT: 'It matched.',
  NOT_REPRODUCED: 'The target answered, and it did not match. Only this marks a finding fixed.',
  INCONCLUSIVE: 'The check failed or was blocked, and proves nothing.',
  UNSUPPORTED: 'The check could not be run.',
});
