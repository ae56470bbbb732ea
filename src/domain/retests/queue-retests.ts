import { hash } from 'node:crypto';
import { insertRows } from '../../db/bulk-rows.js';
import { enqueue } from '../../db/jobs.js';
import { raw, sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { parseProxyUrl } from '../../engine/egress/proxy-url.js';
import { digestOf, newId } from '../../primitives/ids.js';
import type { TemplateSource } from '../checks/template-sources.js';
import type { Route } from '../network/egress.js';

export interface PlannedRetest extends Route {
  findingId?: string;
  isDecisive: boolean;
  target: string;
  template: TemplateSource;
  allowsIntrusive: boolean;
}

const COLUMNS = {
  id: 'text',
  findingId: 'text',
  isDecisive: 'boolean',
  requestKey: 'uuid',
  target: 'text',
  templateSlug: 'text',
  templatePath: 'text',
  templateUrl: 'text',
  allowsIntrusive: 'boolean',
  tunnelId: 'text',
  proxyUrl: 'text',
};

function requestKeyOf({
  findingId,
  isDecisive,
  target,
  template,
  allowsIntrusive,
  tunnelId,
  proxyUrl,
}: PlannedRetest): string {
  const source = template.source && hash('sha256', template.source);
  return digestOf(
    findingId,
    isDecisive,
    target,
    source,
    allowsIntrusive,
    tunnelId,
    proxyUrl && parseProxyUrl(proxyUrl).display,
  );
}

/** Returns the retests' ids. One that was asked for before and has not finished is not made again. */
export async function queueRetests(
  tx: TeamSql,
  plans: PlannedRetest[],
  userId: string | null,
  lane: 'retest' | 'bulk-retest',
): Promise<string[]> {
  const keyed = plans.map((plan) => ({ ...plan, requestKey: requestKeyOf(plan), id: newId() }));
  const pending = await tx.query<{ id: string; requestKey: string }>(sql`
    SELECT id, request_key AS "requestKey" FROM retest
    WHERE team_id = ${TEAM} AND status <> 'FINISHED' AND request_key = ANY(${keyed.map(({ requestKey }) => requestKey)}::uuid[])`);
  const pendingIds = new Map(pending.map(({ id, requestKey }) => [requestKey, id]));
  const fresh = keyed.filter(({ requestKey }) => !pendingIds.has(requestKey));

  // Each template is sent once, however many findings it has.
  const sources = [...new Set(fresh.map(({ template }) => template.source))];
  const rows = fresh.map(({ template, ...plan }) => ({
    ...plan,
    templateSlug: template.slug,
    templatePath: template.path,
    templateUrl: template.url,
    sourceAt: sources.indexOf(template.source) + 1,
  }));
  await insertRows<object>(tx, 'retest', COLUMNS, rows, {
    computed: {
      status: raw(`'QUEUED'`),
      userId: sql`${userId}`,
      createdAt: sql`${new Date()}::timestamptz`,
      source: sql`(${sources}::bytea[])[r."sourceAt"]`,
    },
    helperColumns: { sourceAt: 'int' },
  });

  const ids = keyed.map(({ requestKey, id }) => pendingIds.get(requestKey) ?? id);
  // A person's retest gets a job even if it waits in bulk already: whichever job comes first runs it.
  await enqueue(tx, lane, lane === 'retest' ? ids : fresh.map(({ id }) => id));
  return ids;
}
