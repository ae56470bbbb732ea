import type { Severity } from '../../primitives/vocabulary.js';

export interface Priority {
  tier: 1 | 2 | 3 | 4;
  reasons: string[];
}

const LIKELY_EXPLOITED_EPSS = 0.1;

/** Worked out when read, from what the scanner said about the template. */
export function priorityOf(
  severity: Severity,
  { tags, epssScore }: { tags: string[]; epssScore: number | null },
): Priority {
  if (tags.includes('kev'))
    return { tier: 1, reasons: ['The template is tagged as known to be exploited (KEV).'] };
  const bySeverity = `The severity is ${severity.toLowerCase()}.`;
  const urgent = [
    ...(severity === 'CRITICAL' ? [bySeverity] : []),
    ...((epssScore ?? 0) >= LIKELY_EXPLOITED_EPSS ? [`The EPSS score is ${epssScore}.`] : []),
  ];
  return urgent.length > 0
    ? { tier: 2, reasons: urgent }
    : { tier: severity === 'HIGH' ? 3 : 4, reasons: [bySeverity] };
}
