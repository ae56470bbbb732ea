import { batched } from '../../db/batching.js';
import { fieldsOf, selectList } from '../../db/bulk-rows.js';
import { isOutage } from '../../db/failures.js';
import type { Retest } from '../../db/generated/prisma/client.js';
import { empty, type Sql, sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import { INTERNAL_ERROR_MESSAGE } from '../../primitives/errors.js';
import { log } from '../../primitives/log.js';
import { checkFinding, unsent } from '../checks/check-finding.js';
import { type FindingFacts, loadFindingFacts } from '../checks/finding-facts.js';
import { type Egresses, loadEgresses } from '../network/egress.js';
import { findWaitingRetest, finishOrWait, pollOnce } from './callback-waits.js';
import { finishRetest, type RetestRun } from './finish-retests.js';

/** A retest that keeps taking its process down must not be tried for ever. */
const MAX_ATTEMPTS = 5;

interface Claim {
  id: string;
  /** A retest that is running is another job's, unless this job was running it and was interrupted. */
  isRetry: boolean;
}

interface StartedRetest {
  retest: Retest;
  facts?: FindingFacts;
  egresses: Egresses;
}

/** Marks retests as running, and reads all that their checks need. */
async function startAll(
  store: TeamStore,
  claims: Claim[],
  ifLocked: Sql,
): Promise<Map<string, StartedRetest>> {
  const idsOf = (some: Claim[]): string[] => some.map(({ id }) => id);
  // CASE keeps the planner from the index of waiting retests, which it takes to be empty, and would read whole each time.
  const retests = await store.query<Retest>(sql`
    UPDATE retest r SET status = 'RUNNING' WHERE r.team_id = ${TEAM} AND r.id = ANY(ARRAY(
      SELECT id FROM retest WHERE team_id = ${TEAM} AND id = ANY(${idsOf(claims)}::text[])
        AND CASE status WHEN 'QUEUED' THEN TRUE
          WHEN 'RUNNING' THEN callback_wait IS NULL AND id = ANY(${idsOf(claims.filter(({ isRetry }) => isRetry))}::text[]) END
      FOR NO KEY UPDATE ${ifLocked}))
    RETURNING ${selectList('r', fieldsOf('Retest'))}`);
  const ownFinding = ({ findingId, isDecisive }: Retest): string => (isDecisive && findingId) || '';
  const [egresses, factsOf] = await Promise.all([
    loadEgresses(store),
    loadFindingFacts(store, retests.map(ownFinding)),
  ]);
  return new Map(
    retests.map((retest) => [
      retest.id,
      { retest, facts: factsOf(ownFinding(retest), retest.isAutomatic), egresses },
    ]),
  );
}

/** Waiting for one row while holding others could deadlock with a deletion. */
const startTogether = batched((store: TeamStore, claims: Claim[]) =>
  startAll(store, claims, sql`SKIP LOCKED`),
);

async function start(store: TeamStore, claim: Claim): Promise<StartedRetest | undefined> {
  const all = await startTogether(store, claim);
  const started = all.get(claim.id);
  // Two jobs of one retest may have asked together.
  all.delete(claim.id);
  return started ?? (await startAll(store, [claim], empty)).get(claim.id);
}

interface Job {
  attempt: number;
  signal: AbortSignal;
}

async function advance(
  store: TeamStore,
  retest: Retest,
  { attempt, signal }: Job,
  step: () => Promise<RetestRun>,
): Promise<void> {
  const at = new Date();
  const giveUp = (reason: string): Promise<void> =>
    finishRetest(store, retest, { result: unsent('INCONCLUSIVE', reason), at, facts: undefined });
  if (attempt > MAX_ATTEMPTS) return giveUp(`It was interrupted ${MAX_ATTEMPTS} times. Ask again.`);
  try {
    await finishOrWait(store, retest, await step());
  } catch (err) {
    // The job goes on after the restart, or once the database is back.
    if (signal.aborted || isOutage(err)) throw err;
    log.error({ err, retestId: retest.id }, 'a retest failed');
    await giveUp(INTERNAL_ERROR_MESSAGE);
  }
}

/** Safe to repeat, and to run twice at once: only the first result is kept. */
export async function runRetest(store: TeamStore, id: string, job: Job): Promise<void> {
  const started = await start(store, { id, isRetry: job.attempt > 1 });
  if (!started) return;
  const { retest, facts, egresses } = started;
  const { templateSlug, source, target, allowsIntrusive: allowIntrusive } = retest;
  await advance(store, retest, job, async () => {
    const at = new Date();
    const check = { templateSlug, source, target, route: retest, facts, allowIntrusive };
    const result = await checkFinding(store, check, egresses, job.signal);
    job.signal.throwIfAborted();
    return { result, at, facts };
  });
}

/** One poll of a retest that waits for callbacks. Safe to repeat. */
export async function resumeRetest(store: TeamStore, id: string, job: Job): Promise<void> {
  const retest = await findWaitingRetest(store, id);
  if (retest) await advance(store, retest, job, () => pollOnce(store, retest));
}
