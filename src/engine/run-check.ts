import { messageOf } from '../primitives/errors.js';
import { excerpt } from '../primitives/text.js';
import type { CheckRequest, CheckResult } from './check-types.js';
import { withDeadline } from './deadline.js';
import type { Egress } from './egress.js';
import { HttpSession } from './http/session.js';
import { CHECK_LIMITS } from './limits.js';
import { offThread } from './matching/pool.js';
import { Doubt, unsupportedReason } from './problems.js';
import { canReport } from './results.js';
import { runFlow } from './run-flow.js';
import { Run } from './run.js';
import { parseTarget } from './target.js';
import type { Template } from './template/model.js';
import { blocksCalledBy } from './template/parse-flow.js';

export type { CheckExchange, CheckHit, CheckRequest, CheckResult, RetestedFinding } from './check-types.js';

const OVERTIME = `The check reached its limit of ${CHECK_LIMITS.checkMs / 60_000} minutes. Retest when the target answers faster, or run it with your scanner.`;

function unsent(verdict: 'UNSUPPORTED' | 'INCONCLUSIVE', reason: string): CheckResult {
  return { verdict, reason, hits: [], requestCount: 0 };
}

/** The verdict, where it is known before anything is sent. */
function earlyResult(template: Template, { finding, allowIntrusive }: CheckRequest): CheckResult | undefined {
  if (template.isIntrusive && !allowIntrusive) {
    return unsent(
      'UNSUPPORTED',
      'The template is tagged intrusive: it may change the target. To run it, allow intrusive templates in the request.',
    );
  }
  const deciding = blocksCalledBy(template.flow)
    .flatMap((index) => template.blocks[index] ?? [])
    .filter(({ operators }) => canReport(operators, finding));
  if (deciding.length === 0) {
    const name = excerpt(finding?.matcherName || (finding?.extractorName ?? ''));
    return unsent(
      'INCONCLUSIVE',
      `The template no longer has a matcher or extractor named ${name}. Load the version that made the finding, or check by hand.`,
    );
  }
  const gap = deciding.map((block) => block.protocol === 'ssl' && block.unofferable).find(Boolean);
  return gap ? unsent('UNSUPPORTED', unsupportedReason(gap)) : undefined;
}

function reasonFor(error: unknown, signal: AbortSignal): string {
  const cause: unknown = signal.aborted ? signal.reason : error;
  if (cause instanceof Doubt) return cause.message;
  if (signal.aborted) return 'The check was cancelled before it finished. Retest.';
  return `The check could not be completed (${messageOf(error).slice(0, 200)}). Check by hand.`;
}

/** The template still matches, and only the value that named the finding is gone. */
function unnamedHitDoubt({ finding, otherHits }: Run): string | undefined {
  if (finding?.matcherName || !otherHits.some((hit) => !hit.matcherName && !hit.extractorName))
    return undefined;
  return `The template still matches, but its extractor ${excerpt(finding?.extractorName ?? '')} found nothing. Check by hand.`;
}

/** Runs the template. Gives the reason, if there is one, why a miss would not mean "fixed". */
async function execute(run: Run): Promise<string | undefined> {
  const session = new HttpSession(run);
  try {
    await runFlow(run, run.template.flow, session);
    if (run.ownHits.length > 0) return undefined;
    const doubt = run.firstDoubt ?? unnamedHitDoubt(run) ?? (await session.closingDoubt());
    // An abort closes sockets, which can look like the end of an answer.
    run.signal.throwIfAborted();
    return doubt;
  } catch (error) {
    return reasonFor(error, run.signal);
  }
}

async function check(request: CheckRequest, egress: Egress, signal: AbortSignal): Promise<CheckResult> {
  const parsed = await offThread('parseTemplate', request.source, { egress, signal });
  if (parsed.problem) return unsent('UNSUPPORTED', parsed.problem.reason);
  const early = earlyResult(parsed.template, request);
  if (early) return early;
  const target = parseTarget(request.target);
  if (!target) return unsent('INCONCLUSIVE', 'The target is not a URL, host:port or host.');

  const run = new Run(request, parsed.template, target, egress, signal);
  const doubt = await execute(run);
  const { ownHits, otherHits, lastExchange, requestCount } = run;
  const evidence = { hits: [...ownHits, ...otherHits], lastExchange, requestCount };
  if (ownHits.length > 0) return { verdict: 'STILL_PRESENT', ...evidence };
  if (doubt !== undefined) return { verdict: 'INCONCLUSIVE', reason: doubt, ...evidence };
  const reason = 'Every request that the template called for was answered, and the finding did not match.';
  return { verdict: 'NOT_REPRODUCED', reason, ...evidence };
}

/** Runs one template against one target. Never throws: whatever goes wrong is a verdict with a reason. */
export async function runCheck(request: CheckRequest, egress: Egress): Promise<CheckResult> {
  const deadline = { ms: CHECK_LIMITS.checkMs, reason: OVERTIME, parent: request.signal };
  if (request.signal?.aborted) return unsent('INCONCLUSIVE', reasonFor(undefined, request.signal));
  return withDeadline(deadline, (signal) =>
    check(request, egress, signal).catch((error: unknown) =>
      unsent('INCONCLUSIVE', reasonFor(error, signal)),
    ),
  );
}
