import type { CheckResult } from '../../engine/check-types.js';
import { runCheck } from '../../engine/run-check.js';
import { GlacisError } from '../../primitives/errors.js';
import { excerpt } from '../../primitives/text.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import type { Egresses, Route } from '../network/egress.js';
import type { FindingFacts } from './finding-facts.js';

export interface PlannedCheck {
  templateSlug: string;
  /** Absent if the template is nowhere to be found. */
  source?: Uint8Array | null;
  target: string;
  route?: Route;
  /** Left out where the check is not a finding's own. */
  facts?: FindingFacts;
  allowIntrusive: boolean;
}

export function unsent(verdict: Verdict, reason: string): CheckResult {
  return { verdict, reason, controls: [], hits: [], otherHits: [], requestCount: 0, wasReached: false };
}

export function noTemplateReason(slug: string): string {
  const advice =
    'Load it with `glacis import templates`, with --public for the public library, or accept what an upload-only key sent with `sourceAccept`.';
  return `The scanner did not include the template ${excerpt(slug)}, and none with that id is loaded. ${advice}`;
}

/** Runs a finding's check, for a retest or a scan alike. Whatever keeps it from running is a verdict with a reason. */
export async function checkFinding(
  { templateSlug, source, route, facts, ...check }: PlannedCheck,
  egresses: Egresses,
  signal: AbortSignal,
): Promise<CheckResult> {
  if (!source) return unsent('UNSUPPORTED', noTemplateReason(templateSlug));
  try {
    return await runCheck(
      { ...check, ...facts, source: Buffer.from(source).toString(), signal },
      egresses(route),
    );
  } catch (error) {
    if (!(error instanceof GlacisError)) throw error;
    return unsent('INCONCLUSIVE', error.message);
  }
}
