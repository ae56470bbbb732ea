import { hash } from 'node:crypto';
import { insertRows } from '../../db/bulk-rows.js';
import type { Retest } from '../../db/generated/prisma/client.js';
import { enqueue, type JobKind } from '../../db/jobs.js';
import { sql, TEAM } from '../../db/sql.js';
import { digestOf, newId } from '../../primitives/ids.js';
import type { Tx } from '../access/transaction.js';
import type { TemplateSource } from '../checks/template-sources.js';
import { UNATTENDED_PRIORITY } from '../findings/verification-jobs.js';
import type { Route } from '../network/egress.js';
import { shownProxy } from '../network/stored-proxy.js';

export type RetestLane = Extract<JobKind, 'retest' | 'bulk-retest'>;

export interface PlannedRetest extends Route {
  findingId?: string;
  isDecisive: boolean;
  target: string;
  template: TemplateSource;
  allowsIntrusive: boolean;
  isAutomatic?: boolean;
}

function requestKeyOf({
  findingId,
  isDecisive,
  target,
  template,
  allowsIntrusive,
  tunnelId,
  proxyUrl,
  isAutomatic,
}: PlannedRetest): string {
  const source = template.source && hash('sha256', template.source);
  return digestOf(
    findingId,
    isDecisive,
    target,
    source,
    allowsIntrusive,
    tunnelId,
    proxyUrl && shownProxy(proxyUrl).display,
    isAutomatic,
  );
}

/** Returns the retests' ids. One that was asked for before and has not finished is not made again. */
export async function queueRetests(tx: Tx, plans: PlannedRetest[], lane: RetestLane): Promise<string[]> {
  const keyed = plans.map((plan) => ({ ...plan, requestKey: requestKeyOf(plan), id: newId() }));
  const pending = await tx.query<Pick<Retest, 'id' | 'requestKey'>>(sql`
    SELECT id, request_key AS "requestKey" FROM retest
    WHERE team_id = ${TEAM} AND status <> 'FINISHED' AND request_key = ANY(${keyed.map(({ requestKey }) => requestKey)}::uuid[])`);
  const pendingIds = new Map(pending.map(({ id, requestKey }) => [requestKey, id]));
  const fresh = keyed.filter(({ requestKey }) => !pendingIds.has(requestKey));

  const storing = insertRows(
    tx,
    'Retest',
    fresh.map(({ template: { slug, path, url, source }, ...plan }) => ({
      ...plan,
      templateSlug: slug,
      templatePath: path,
      templateUrl: url,
      source,
      status: 'QUEUED' as const,
      userId: tx.actor.userId,
      createdAt: tx.now,
    })),
  );
  const ids = keyed.map(({ requestKey, id }) => pendingIds.get(requestKey) ?? id);
  // A person's retest gets a job even if it waits in bulk already: whichever job comes first runs it.
  const enqueuing = enqueue(tx, lane, lane === 'retest' ? ids : fresh.map(({ id }) => id), {
    priority: plans[0]?.isAutomatic ? UNATTENDED_PRIORITY : 0,
  });
  await Promise.all([storing, enqueuing]);
  return ids;
}
