import { batched } from '../../db/batching.js';
import { fieldsOf, selectList } from '../../db/bulk-rows.js';
import { isOutage } from '../../db/failures.js';
import type { Retest } from '../../db/generated/prisma/client.js';
import { empty, type Sql, sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import type { CheckResult } from '../../engine/check-types.js';
import { INTERNAL_ERROR_MESSAGE } from '../../primitives/errors.js';
import { log } from '../../primitives/log.js';
import { checkFinding, unsent } from '../checks/check-finding.js';
import { type FindingFacts, loadFindingFacts } from '../checks/finding-facts.js';
import { type Egresses, loadEgresses } from '../network/egress.js';
import { finishRetest } from './finish-retests.js';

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
  const retests = await store.query<Retest>(sql`
    UPDATE retest r SET status = 'RUNNING' WHERE r.team_id = ${TEAM} AND r.id = ANY(ARRAY(
      SELECT id FROM retest WHERE team_id = ${TEAM} AND id = ANY(${idsOf(claims)}::text[])
        AND (status = 'QUEUED' OR status = 'RUNNING' AND id = ANY(${idsOf(claims.filter(({ isRetry }) => isRetry))}::text[]))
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

/** Safe to repeat, and to run twice at once: only the first result is kept. */
export async function runRetest(
  store: TeamStore,
  id: string,
  { attempt, signal }: { attempt: number; signal: AbortSignal },
): Promise<void> {
  const started = await start(store, { id, isRetry: attempt > 1 });
  if (!started) return;
  const { retest, facts, egresses } = started;
  const { templateSlug, source, target, allowsIntrusive: allowIntrusive } = retest;
  const at = new Date();
  const finish = (result: CheckResult): Promise<void> => finishRetest(store, retest, { result, at, facts });
  if (attempt > MAX_ATTEMPTS)
    return finish(unsent('INCONCLUSIVE', `It was interrupted ${MAX_ATTEMPTS} times. Ask again.`));
  try {
    const result = await checkFinding(
      { templateSlug, source, target, route: retest, facts, allowIntrusive },
      egresses,
      signal,
    );
    signal.throwIfAborted();
    await finish(result);
  } catch (err) {
    // The job goes on after the restart, or once the database is back.
    if (signal.aborted || isOutage(err)) throw err;
    log.error({ err, retestId: id }, 'a retest failed');
    await finish(unsent('INCONCLUSIVE', INTERNAL_ERROR_MESSAGE));
  }
}
