// The first release stored, and ran, whatever source a scanner's result carried.
import { sql, type Sql, TEAM } from '../../db/sql.js';
import { isSourceOfAnother } from '../../importers/templates/source-id.js';
import type { Actor } from '../access/actor.js';
import { transactional, type Tx } from '../access/transaction.js';
import { editFindings } from './edit-findings.js';
import { withoutFix } from './status-rules.js';

const SOURCES_AT_ONCE = 200;

const REASON =
  'The retest that closed it ran another template, whose source the scanner had sent by mistake.';

function reopen(tx: Tx, condition: Sql): Promise<unknown> {
  return editFindings(
    tx,
    sql`f.team_id = ${TEAM} AND f.resolution = 'RETESTED' AND ${condition}`,
    { reason: REASON },
    (findings) =>
      findings.map((before) => ({
        before,
        after: { ...before, ...withoutFix(before), checkVerdict: 'INCONCLUSIVE', checkReason: REASON },
      })),
  );
}

/** The retest that fixed the finding `f`. Null if a scan of Glacis's did. */
const CLOSING_RETEST: Sql = sql`(
  SELECT c.retest_id FROM finding_change c
  WHERE c.team_id = f.team_id AND c.finding_id = f.id AND c.event = 'FIXED' ORDER BY c.id DESC LIMIT 1)`;

/** A finding may have got another definition since, but its retest kept the source that it ran. */
async function reopenRetested(tx: Tx, lastId: string): Promise<string | undefined> {
  const closed = await tx.query<{ id: string; slug: string; source: Buffer | null }>(sql`
    SELECT f.id, f.template_slug AS slug, (SELECT r.source FROM retest r WHERE r.team_id = f.team_id AND r.id = ${CLOSING_RETEST})
    FROM finding f WHERE f.team_id = ${TEAM} AND f.resolution = 'RETESTED' AND f.id > ${lastId} ORDER BY f.id LIMIT ${SOURCES_AT_ONCE}`);
  const ids = closed
    .filter(({ slug, source }) => source && isSourceOfAnother(source, slug))
    .map(({ id }) => id);
  await reopen(tx, sql`f.id = ANY(${ids}::text[])`);
  return closed[SOURCES_AT_ONCE - 1]?.id;
}

async function dropSources(tx: Tx, lastId: string): Promise<string | undefined> {
  const definitions = await tx.prisma.definition.findMany({
    where: { encodedSource: { not: null }, ...(lastId && { id: { gt: lastId } }) },
    select: { id: true, slug: true, encodedSource: true },
    orderBy: { id: 'asc' },
    take: SOURCES_AT_ONCE,
  });
  const ids = definitions
    .filter(({ slug, encodedSource }) => isSourceOfAnother(Buffer.from(encodedSource ?? '', 'base64'), slug))
    .map(({ id }) => id);
  await reopen(tx, sql`f.definition_id = ANY(${ids}::uuid[]) AND ${CLOSING_RETEST} IS NULL`);
  await tx.prisma.definition.updateMany({ where: { id: { in: ids } }, data: { encodedSource: null } });
  return definitions[SOURCES_AT_ONCE - 1]?.id;
}

/** Forgets each source that is another template's, and reopens what it closed. It is safe to repeat. */
export async function undoForeignSources(actor: Actor): Promise<void> {
  for (const step of [reopenRetested, dropSources]) {
    for (let lastId: string | undefined = ''; lastId !== undefined;)
      lastId = await transactional(step)(actor, lastId);
  }
}
