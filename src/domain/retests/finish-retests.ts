import { batched } from '../../db/batching.js';
import { recordset } from '../../db/bulk-rows.js';
import { publish } from '../../db/events.js';
import type { Retest } from '../../db/generated/prisma/client.js';
import { sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql, TeamStore } from '../../db/team-store.js';
import type { CheckResult } from '../../engine/check-types.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { storableText } from '../../primitives/text.js';
import { toEvidence } from '../checks/engine-results.js';
import { applyVerdicts } from '../findings/apply-verdict.js';
import { announceRetests } from '../webhooks/announce.js';

const COLUMNS = {
  id: 'text',
  place: 'int',
  verdict: 'verdict',
  reason: 'text',
  requestCount: 'int',
  durationMs: 'int',
  matcherName: 'text',
  extractorName: 'text',
  matchedAt: 'text',
  ip: 'text',
  extractedResults: 'text[]',
};

interface Outcome extends Pick<CheckResult, 'verdict' | 'requestCount'> {
  retest: Retest;
  reason: string | null;
  startedAt: Date;
  durationMs: number;
  hit?: CheckResult['hits'][number];
  evidence?: EvidenceRecord;
}

/** Returns the ids of those that had not finished already. */
async function saveOutcomes(tx: TeamSql, outcomes: Outcome[]): Promise<Set<string>> {
  const rows = outcomes.map(
    ({ retest: { id }, verdict, reason, requestCount, durationMs, hit, evidence }, index) => ({
      id,
      place: index + 1,
      verdict,
      reason,
      requestCount,
      durationMs,
      matcherName: hit?.matcherName && storableText(hit.matcherName),
      extractorName: hit?.extractorName && storableText(hit.extractorName),
      matchedAt: evidence?.matchedAt,
      ip: evidence?.ip,
      extractedResults: evidence?.extractedResults ?? [],
    }),
  );
  const bytesOf = (part: 'request' | 'response' | 'curlCommand'): Sql => {
    const texts = outcomes.map(({ evidence }) => evidence?.[part]);
    return sql`(${texts.map((text) => (text === undefined ? null : Buffer.from(text)))}::bytea[])[r.place]`;
  };
  // No two of a team's retests finish at the same instant, so that a subscriber can follow them by it.
  const finished = await tx.query<{ id: string }>(sql`
    UPDATE retest t SET status = 'FINISHED', verdict = r.verdict, reason = r.reason, request_count = r."requestCount",
      duration_ms = r."durationMs", proxy_url = NULL, matcher_name = r."matcherName", extractor_name = r."extractorName",
      matched_at = r."matchedAt", ip = r.ip, extracted_results = r."extractedResults",
      request = ${bytesOf('request')}, response = ${bytesOf('response')}, curl_command = ${bytesOf('curlCommand')},
      finished_at = r.place * interval '1 ms' + (
        SELECT greatest(statement_timestamp() - ${rows.length} * interval '1 ms', max(finished_at)) FROM retest WHERE team_id = ${TEAM})
    FROM ${recordset(COLUMNS, rows)}
    WHERE t.team_id = ${TEAM} AND t.id = r.id AND t.id = ANY(${rows.map(({ id }) => id)}::text[]) AND t.status <> 'FINISHED'
    RETURNING t.id`);
  return new Set(finished.map(({ id }) => id));
}

async function record(tx: TeamSql, all: Outcome[]): Promise<void> {
  const outcomes = [...indexBy(all.toReversed(), ({ retest }) => retest.id).values()].toReversed();
  const ids = await saveOutcomes(tx, outcomes);
  if (ids.size === 0) return;
  const finished = outcomes.filter(({ retest }) => ids.has(retest.id));
  for (const [userId, own] of groupBy(finished, ({ retest }) => retest.userId)) {
    const checks = own.flatMap(
      ({ retest: { id, findingId, isDecisive }, verdict, reason, startedAt, hit, evidence }) =>
        // As of its start: whatever was imported or decided while it ran is newer.
        findingId && isDecisive
          ? [
              {
                findingId,
                retestId: id,
                scanId: id,
                verdict,
                reason,
                at: startedAt,
                evidence: hit && evidence,
              },
            ]
          : [],
    );
    await applyVerdicts(tx, checks, 'RETEST', { userId });
  }
  await announceRetests(tx, [...ids]);
  await publish(tx, 'retest', ...ids);
}

/** A team's writes take turns, so those that would wait for theirs share one. */
const recordTogether = batched((store: TeamStore, outcomes: Outcome[]) =>
  store.write((tx) => record(tx, outcomes)),
);

/** Only a retest's first result is kept. */
export async function finishRetest(
  store: TeamStore,
  retest: Retest,
  result: CheckResult,
  startedAt: Date,
): Promise<void> {
  const { verdict, requestCount } = result;
  const hit = verdict === 'STILL_PRESENT' ? result.hits[0] : undefined;
  const exchange = hit ?? result.lastExchange;
  const outcome: Outcome = {
    retest,
    verdict,
    requestCount,
    reason: result.reason === undefined ? null : storableText(result.reason),
    startedAt,
    durationMs: Date.now() - startedAt.getTime(),
    hit,
    evidence: exchange && toEvidence(exchange),
  };
  // Alone the second time, so that one result which cannot be stored takes no other with it.
  await recordTogether(store, outcome).catch(() => store.write((tx) => record(tx, [outcome])));
}
