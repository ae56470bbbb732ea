import { batched } from '../../db/batching.js';
import { type RowOf, updateRows } from '../../db/bulk-rows.js';
import { publish } from '../../db/events.js';
import type { Retest } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import { asText } from '../../importers/fields.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import { groupBy } from '../../primitives/collections.js';
import { storableText } from '../../primitives/text.js';
import { systemActor } from '../access/actor.js';
import { type Tx, write } from '../access/transaction.js';
import { type OwnCheck, recordOwnChecks, shownEvidence } from '../findings/record-own-checks.js';
import { requestVerification } from '../findings/verification-jobs.js';
import { announceRetests } from '../webhooks/announce.js';

/** How a retest was run, and what came of it. */
export type RetestRun = Pick<OwnCheck, 'result' | 'at' | 'facts'>;

interface Outcome {
  retest: Retest;
  run: RetestRun & Pick<OwnCheck, 'evidence'>;
  /** What the retest's own row keeps of it. */
  columns: RowOf<'Retest'>;
}

function toOutcome(retest: Retest, run: RetestRun): Outcome {
  const { result, at } = run;
  const hit = result.verdict === 'STILL_PRESENT' ? result.hits[0] : undefined;
  const evidence = shownEvidence(result);
  const { columns: shown, maskText = maskUrls } = evidence ?? {};
  const columns: RowOf<'Retest'> = {
    status: 'FINISHED',
    target: maskText(retest.target),
    verdict: result.verdict,
    reason: result.reason === undefined ? null : maskText(storableText(result.reason)),
    controls: result.controls.map((control) => ({
      ...control,
      detail: maskText(storableText(control.detail)),
    })),
    requestCount: result.requestCount,
    durationMs: Date.now() - at.getTime(),
    proxyUrl: null,
    callbackWait: null,
    matcherName: asText(hit?.matcherName),
    extractorName: asText(hit?.extractorName),
    matchedAt: shown?.matchedAt,
    ip: shown?.ip,
    extractedResults: shown?.extractedResults ?? [],
    request: shown?.request,
    response: shown?.response,
    curlCommand: shown?.curlCommand,
  };
  return { retest, run: { ...run, evidence }, columns };
}

async function moveFindings(tx: Tx, outcomes: Outcome[]): Promise<void> {
  for (const [userId, own] of groupBy(outcomes, ({ retest }) => retest.userId)) {
    const checks = own.flatMap(({ retest, run }) =>
      retest.findingId && retest.isDecisive
        ? [{ ...run, findingId: retest.findingId, route: retest, retestId: retest.id }]
        : [],
    );
    await recordOwnChecks({ ...tx, actor: { ...tx.actor, userId } }, checks, 'RETEST');
  }
}

async function record(tx: Tx, all: Outcome[]): Promise<void> {
  const [state] = await tx.query<{ unfinished: string[]; latest: Date | null }>(sql`
    SELECT (SELECT max(finished_at) FROM retest WHERE team_id = ${TEAM}) AS latest, ARRAY(
      SELECT id FROM retest WHERE team_id = ${TEAM} AND id = ANY(${all.map(({ retest }) => retest.id)}::text[]) AND finished_at IS NULL) AS unfinished`);
  const unfinished = new Set(state?.unfinished);
  const outcomes = all.filter(({ retest }) => unfinished.delete(retest.id));
  if (outcomes.length === 0) return;

  // No two of a team's retests finish at the same instant, so that a subscriber can follow them by it.
  const start = Math.max(tx.now.getTime() - outcomes.length, state?.latest?.getTime() ?? 0) + 1;
  const rows = outcomes.map(({ retest: { id }, columns }, index) => ({
    ...columns,
    id,
    finishedAt: new Date(start + index),
  }));
  const ids = rows.map(({ id }) => id);
  await Promise.all([
    updateRows(tx, 'Retest', rows),
    publish(tx, 'retest', ...ids),
    moveFindings(tx, outcomes),
  ]);
  if (outcomes.some(({ retest }) => retest.isAutomatic)) await requestVerification(tx);
  await announceRetests(tx, ids);
}

const recordAll = (store: TeamStore, outcomes: Outcome[]): Promise<void> =>
  write(systemActor(store), (tx) => record(tx, outcomes));

/** A team's writes take turns, so those that would wait for theirs share one. */
const recordTogether = batched(recordAll);

/** Only a retest's first result is kept. */
export async function finishRetest(store: TeamStore, retest: Retest, run: RetestRun): Promise<void> {
  const outcome = toOutcome(retest, run);
  // It goes alone the second time, so that one result which cannot be stored takes no other with it.
  await recordTogether(store, outcome).catch(() => recordAll(store, [outcome]));
}
