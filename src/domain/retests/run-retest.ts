import { publish } from '../../db/events.js';
import type { Retest } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import type { CheckResult } from '../../engine/check-types.js';
import { runCheck } from '../../engine/run-check.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE } from '../../primitives/errors.js';
import { log } from '../../primitives/log.js';
import { excerpt, storableText } from '../../primitives/text.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import { applyVerdict } from '../findings/apply-verdict.js';
import { announceRetest } from '../webhooks/announce.js';
import { egressFor } from './egress.js';
import { retestedFinding, toEvidence } from './engine-results.js';

/** A retest that keeps taking its process down must not be tried for ever. */
const MOST_ATTEMPTS = 5;

function unsent(verdict: Verdict, reason: string): CheckResult {
  return { verdict, reason, hits: [], requestCount: 0 };
}

async function check(store: TeamStore, retest: Retest, signal: AbortSignal): Promise<CheckResult> {
  const { source, target, findingId, isDecisive, templateSlug, allowsIntrusive } = retest;
  if (!source) {
    const advice = 'Load it with `glacis import templates`, with --public for the public library.';
    return unsent(
      'UNSUPPORTED',
      `The scanner did not include the template ${excerpt(templateSlug)}, and none with that id is loaded. ${advice}`,
    );
  }
  const [egress, finding] = await Promise.all([
    egressFor(store, retest),
    findingId && isDecisive ? retestedFinding(store, findingId) : undefined,
  ]);
  return runCheck(
    { source: Buffer.from(source).toString(), target, finding, allowIntrusive: allowsIntrusive, signal },
    egress,
  );
}

async function finish(store: TeamStore, retest: Retest, result: CheckResult, startedAt: Date): Promise<void> {
  const { id, findingId, userId } = retest;
  const { verdict, requestCount } = result;
  const reason = result.reason === undefined ? null : storableText(result.reason);
  const hit = verdict === 'STILL_PRESENT' ? result.hits[0] : undefined;
  const exchange = hit ?? result.lastExchange;
  const evidence = exchange && toEvidence(exchange);
  const [request, response, curlCommand] = [evidence?.request, evidence?.response, evidence?.curlCommand].map(
    (text) => (text === undefined ? null : Buffer.from(text)),
  );
  const durationMs = Date.now() - startedAt.getTime();

  await store.write(async (tx) => {
    // No two of a team's retests finish at the same instant, so that a subscriber can follow them by it.
    const finished = await tx.query(sql`
      UPDATE retest SET status = 'FINISHED', verdict = ${verdict}, reason = ${reason}, request_count = ${requestCount},
        duration_ms = ${durationMs}, proxy_url = NULL, matcher_name = ${hit?.matcherName ?? null},
        extractor_name = ${hit?.extractorName ?? null}, matched_at = ${evidence?.matchedAt ?? null}, ip = ${evidence?.ip ?? null},
        extracted_results = ${evidence?.extractedResults ?? []}, request = ${request}, response = ${response}, curl_command = ${curlCommand},
        finished_at = greatest(clock_timestamp(), (SELECT max(finished_at) FROM retest WHERE team_id = ${TEAM}) + interval '1 ms')
      WHERE team_id = ${TEAM} AND id = ${id} AND status <> 'FINISHED' RETURNING id`);
    if (finished.length === 0) return;
    if (findingId && retest.isDecisive) {
      // As of its start: whatever was imported or decided while it ran is newer.
      const outcome = { scanId: id, verdict, reason, at: startedAt, evidence: hit && evidence };
      await applyVerdict(tx, findingId, { ...outcome, origin: 'RETEST', cause: { userId, retestId: id } });
    }
    await announceRetest(tx, id);
    await publish(tx, 'retest', id);
  });
}

/** Safe to repeat, and to run twice at once: only the first result is kept. */
export async function runRetest(
  store: TeamStore,
  id: string,
  { attempt, signal }: { attempt: number; signal: AbortSignal },
): Promise<void> {
  // One that is running is another job's, unless this job was running it and was interrupted.
  const [retest] = await store.prisma.retest.updateManyAndReturn({
    where: { id, status: { in: attempt > 1 ? ['QUEUED', 'RUNNING'] : ['QUEUED'] } },
    data: { status: 'RUNNING' },
  });
  if (!retest) return;
  const startedAt = new Date();
  if (attempt > MOST_ATTEMPTS) {
    return finish(
      store,
      retest,
      unsent('INCONCLUSIVE', `It was interrupted ${MOST_ATTEMPTS} times. Ask again.`),
      startedAt,
    );
  }
  try {
    const result = await check(store, retest, signal);
    signal.throwIfAborted();
    await finish(store, retest, result, startedAt);
  } catch (err) {
    if (signal.aborted) throw err;
    if (!(err instanceof GlacisError)) log.error({ err, retestId: id }, 'a retest failed');
    await finish(
      store,
      retest,
      unsent('INCONCLUSIVE', err instanceof GlacisError ? err.message : INTERNAL_ERROR_MESSAGE),
      startedAt,
    );
  }
}
