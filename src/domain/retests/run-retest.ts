import { batched } from '../../db/batching.js';
import { selectList } from '../../db/bulk-rows.js';
import { Prisma, type Retest } from '../../db/generated/prisma/client.js';
import { empty, sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import type { CheckResult } from '../../engine/check-types.js';
import { runCheck } from '../../engine/run-check.js';
import { indexBy } from '../../primitives/collections.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE } from '../../primitives/errors.js';
import { log } from '../../primitives/log.js';
import { excerpt } from '../../primitives/text.js';
import type { Verdict } from '../../primitives/vocabulary.js';
import { retestedFinding } from '../checks/engine-results.js';
import { egressFor } from '../network/egress.js';
import { finishRetest } from './finish-retests.js';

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

interface Claim {
  id: string;
  isRetry: boolean;
}

/** One that is running is another job's, unless this job was running it and was interrupted. */
async function claimAll(store: TeamStore, claims: Claim[], ifLocked: Sql): Promise<Map<string, Retest>> {
  const idsOf = (some: Claim[]): string[] => some.map(({ id }) => id);
  const claimed = await store.query<Retest>(sql`
    UPDATE retest r SET status = 'RUNNING' WHERE r.team_id = ${TEAM} AND r.id = ANY(ARRAY(
      SELECT id FROM retest WHERE team_id = ${TEAM} AND id = ANY(${idsOf(claims)}::text[])
        AND (status = 'QUEUED' OR status = 'RUNNING' AND id = ANY(${idsOf(claims.filter(({ isRetry }) => isRetry))}::text[]))
      FOR NO KEY UPDATE ${ifLocked}))
    RETURNING ${selectList('r', Prisma.RetestScalarFieldEnum)}`);
  return indexBy(claimed, ({ id }) => id);
}

/** Waiting for one row while holding others could deadlock with a deletion. */
const claimTogether = batched((store: TeamStore, claims: Claim[]) =>
  claimAll(store, claims, sql`SKIP LOCKED`),
);

async function claim(store: TeamStore, id: string, isRetry: boolean): Promise<Retest | undefined> {
  const claimed = await claimTogether(store, { id, isRetry });
  const retest = claimed.get(id);
  // Two jobs of one retest may have asked together.
  claimed.delete(id);
  return retest ?? (await claimAll(store, [{ id, isRetry }], empty)).get(id);
}

/** Safe to repeat, and to run twice at once: only the first result is kept. */
export async function runRetest(
  store: TeamStore,
  id: string,
  { attempt, signal }: { attempt: number; signal: AbortSignal },
): Promise<void> {
  const retest = await claim(store, id, attempt > 1);
  if (!retest) return;
  const startedAt = new Date();
  if (attempt > MOST_ATTEMPTS) {
    return finishRetest(
      store,
      retest,
      unsent('INCONCLUSIVE', `It was interrupted ${MOST_ATTEMPTS} times. Ask again.`),
      startedAt,
    );
  }
  try {
    const result = await check(store, retest, signal);
    signal.throwIfAborted();
    await finishRetest(store, retest, result, startedAt);
  } catch (err) {
    if (signal.aborted) throw err;
    if (!(err instanceof GlacisError)) log.error({ err, retestId: id }, 'a retest failed');
    await finishRetest(
      store,
      retest,
      unsent('INCONCLUSIVE', err instanceof GlacisError ? err.message : INTERNAL_ERROR_MESSAGE),
      startedAt,
    );
  }
}
