// Events are written in the transaction that causes them, so a webhook hears of all that happened and nothing else.
import type { WebhookEvent } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import { allOf, sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { newId } from '../../primitives/ids.js';
import { LIMITS } from '../../primitives/limits.js';
import type { JsonObject } from '../../primitives/text.js';
import type { Severity } from '../../primitives/vocabulary.js';
import { findingConditions } from '../filters/linked-filters.js';

interface News {
  count: number;
  items: JsonObject[];
}

/** `isWanted` is the webhook's filter over `finding f`, and is undefined if it has none. */
type Gather = (isWanted: Sql | undefined) => Promise<News>;

async function announce(
  tx: TeamSql,
  event: WebhookEvent,
  receiptId: string | undefined,
  gather: Gather,
): Promise<void> {
  const webhooks = await tx.query<{ id: string; severities: Severity[]; priorities: number[] }>(sql`
    SELECT id, severities::text[], priorities FROM webhook WHERE team_id = ${TEAM} AND ${event} = ANY(events)`);
  for (const { id: webhookId, ...filter } of webhooks) {
    const conditions = findingConditions(filter);
    const { count, items } = await gather(conditions.length > 0 ? allOf(conditions) : undefined);
    if (count === 0) continue;
    const joined = await tx.query(sql`
      UPDATE webhook_delivery SET count = count + ${count}, items = jsonb_path_query_array(
        items || ${JSON.stringify(items)}::jsonb, ${`$[0 to ${LIMITS.webhookItems - 1}]`}::jsonpath)
      WHERE team_id = ${TEAM} AND webhook_id = ${webhookId} AND status = 'GATHERING' AND event = ${event}
      AND receipt_id IS NOT DISTINCT FROM ${receiptId} RETURNING 1`);
    if (joined.length > 0) continue;
    const id = newId();
    await tx.query(sql`
      INSERT INTO webhook_delivery (team_id, id, webhook_id, event, receipt_id, count, items, status, created_at)
      VALUES (${TEAM}, ${id}, ${webhookId}, ${event}, ${receiptId}, ${count}, ${JSON.stringify(items)}::jsonb, 'GATHERING', ${new Date()})`);
    await enqueue(tx, 'webhook', [id]);
  }
}

/** `rows` must be ordered, and have the columns that an item is to have. */
async function newsOf(tx: TeamSql, rows: Sql): Promise<News> {
  const [news] = await tx.query<News>(sql`
    WITH news AS (${rows})
    SELECT (SELECT count(*)::int FROM news),
           (SELECT json_strip_nulls(json_agg(item)) FROM (SELECT * FROM news LIMIT ${LIMITS.webhookItems}) item) AS items`);
  return news ?? { count: 0, items: [] };
}

export async function announceFindings(
  tx: TeamSql,
  event: 'FINDING_CREATED' | 'FINDING_FIXED' | 'FINDING_REGRESSED' | 'FINDING_REOPENED',
  ids: readonly string[],
  receiptId?: string,
): Promise<void> {
  if (ids.length === 0) return;
  await announce(tx, event, receiptId, (isWanted = sql`TRUE`) =>
    newsOf(
      tx,
      sql`
      SELECT f.id, left(f.name, 200) AS name, left(f.template_slug, 200) AS template_id, lower(f.severity::text) AS severity,
             lower(f.status::text) AS status, f.host, nullif(f.port, 0) AS port
      FROM finding f WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[]) AND ${isWanted} ORDER BY f.severity DESC, f.id`,
    ),
  );
}

/** A webhook with a filter hears only of the retests of findings that pass it. */
export function announceRetests(tx: TeamSql, ids: readonly string[]): Promise<void> {
  return announce(tx, 'RETEST_FINISHED', undefined, (isWanted) =>
    newsOf(
      tx,
      sql`
      SELECT r.id, lower(r.verdict::text) AS verdict, r.reason, r.finding_id, left(r.template_slug, 200) AS template_id,
             left(r.target, 500) AS target
      FROM retest r LEFT JOIN finding f ON f.team_id = r.team_id AND f.id = r.finding_id
      WHERE r.team_id = ${TEAM} AND r.id = ANY(${ids}::text[])
        AND ${isWanted ? sql`f.id IS NOT NULL AND ${isWanted}` : sql`TRUE`} ORDER BY r.finished_at`,
    ),
  );
}

export function announceScan(tx: TeamSql, id: string, outcome: string): Promise<void> {
  return announce(tx, 'SCAN_FINISHED', undefined, () =>
    newsOf(
      tx,
      sql`SELECT id, name, lower(${outcome}) AS status FROM scan WHERE team_id = ${TEAM} AND id = ${id}`,
    ),
  );
}

/** Only how many: reading a leak takes a role, and is audited. */
export async function announceLeaks(tx: TeamSql, count: number, receiptId: string): Promise<void> {
  if (count > 0) await announce(tx, 'LEAK_CREATED', receiptId, async () => ({ count, items: [] }));
}
