import { selectList } from '../../db/bulk-rows.js';
import {
  Prisma,
  type ShareAudience,
  type Template,
  type TemplateShare,
} from '../../db/generated/prisma/client.js';
import { SHARED } from '../../db/shared-tables.js';
import { sql, TEAM } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { invalidInput, notFound } from '../../primitives/errors.js';
import { isId, newUnguessableId } from '../../primitives/ids.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { distinct, excerpt } from '../../primitives/text.js';
import { DAY_MS } from '../../primitives/time.js';
import type { Actor } from '../access/actor.js';
import { normalizeEmail } from '../access/members.js';
import { listTeams } from '../access/teams.js';
import { transactional, write } from '../access/transaction.js';
import { compileFilter } from '../lists/conditions.js';
import { byTime, type List } from '../lists/list.js';
import { requirePrivateTemplate } from './store-templates.js';

export type ShareTerms = { audience: ShareAudience } & Optional<{
  emails: string[];
  teams: string[];
  ttl: string;
}>;

export type ShareFilter = Optional<{ audiences: ShareAudience[] }>;

export const SHARE_LIST: List<ShareFilter, 'CREATED'> = {
  table: 'template_share',
  alias: 's',
  conditions: (filter) =>
    compileFilter(
      { audiences: (audiences: ShareAudience[]) => sql`s.audience = ANY(${audiences}::share_audience[])` },
      filter,
    ),
  sortKeys: { CREATED: byTime(sql`s.created_at`) },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

// "m" could be minutes or months. The shorter is the safer guess.
const UNITS_MS: Record<string, number> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
  mo: 30 * DAY_MS,
  y: 365 * DAY_MS,
};

function expiryOf(ttl: string): Date {
  const [, count, unit = ''] = /^(\d{1,5}) ?(mo|[smhdwy])$/.exec(ttl.toLowerCase()) ?? [];
  const duration = Number(count) * (UNITS_MS[unit] ?? 0);
  if (!(duration > 0 && duration <= 100 * 365 * DAY_MS)) {
    throw invalidInput(
      `The ttl ${excerpt(ttl)} is not a duration like 30m (minutes), 12h, 7d, 2w or 3mo.`,
      'ttl',
    );
  }
  return new Date(Date.now() + duration);
}

/** A name is looked up only among the sharer's own teams, so that this reveals no other. */
async function teamIdsOf(actor: Actor, idsOrNames: string[]): Promise<string[]> {
  const own = idsOrNames.length > 0 ? (await listTeams(actor)).map(({ team }) => team) : [];
  return idsOrNames.map((text) => {
    const [team, namesake] = own.filter(({ name }) => name.toLowerCase() === text.trim().toLowerCase());
    if (isId(text)) return text;
    if (team && !namesake) return team.id;
    throw invalidInput(
      `${excerpt(text)} is not a team's id, or the name of just one of your own teams.`,
      'teams',
    );
  });
}

async function settle(
  actor: Actor,
  terms: ShareTerms,
): Promise<Pick<TemplateShare, 'audience' | 'emails' | 'teamIds' | 'ttl' | 'expiresAt'>> {
  const { audience } = terms;
  for (const [param, owner, given] of [
    ['emails', 'USERS', terms.emails],
    ['teams', 'TEAMS', terms.teams],
  ] as const) {
    const count = given?.length ?? 0;
    if (count > LIMITS.pageSize)
      throw invalidInput(`${param} is over the limit of ${formatCount(LIMITS.pageSize)}.`, param);
    if (audience === owner && count === 0)
      throw invalidInput(`Name at least one recipient in ${param}.`, param);
    // Whoever names recipients believes that nobody else can read it.
    if (audience !== owner && count > 0)
      throw invalidInput(`Recipients in ${param} do not fit this kind of share.`, param);
  }
  const ttl = terms.ttl?.trim() || null;
  return {
    audience,
    emails: distinct((terms.emails ?? []).map(normalizeEmail)),
    teamIds: distinct(await teamIdsOf(actor, terms.teams ?? [])),
    ttl,
    expiresAt: ttl ? expiryOf(ttl) : null,
  };
}

/** A template has one share. Sharing it again changes that, unless it has expired: a dead link stays dead. */
export async function shareTemplate(
  actor: Actor,
  slugOrId: string,
  terms: ShareTerms,
): Promise<TemplateShare> {
  const settled = await settle(actor, terms);
  return write(actor, async (tx) => {
    const { prisma, teamId, now } = tx;
    const { id: templateId } = await requirePrivateTemplate(tx, slugOrId);
    await prisma.templateShare.deleteMany({ where: { templateId, expiresAt: { lte: now } } });
    return prisma.templateShare.upsert({
      where: { teamId_templateId: { teamId, templateId } },
      create: { ...settled, teamId, templateId, id: newUnguessableId(), createdAt: now },
      update: settled,
    });
  });
}

function named(id: string): Prisma.TemplateShareWhereInput {
  return { OR: [{ id }, { template: { key: id.trim().toLowerCase() } }] };
}

/** A share that is given no new ttl keeps its end. */
export async function updateShare(actor: Actor, id: string, terms: ShareTerms): Promise<TemplateShare> {
  const { ttl, expiresAt, ...recipients } = await settle(actor, terms);
  return write(actor, async ({ prisma, now }) => {
    const share = await prisma.templateShare.findFirst({ where: named(id) });
    if (!share || (share.expiresAt && share.expiresAt <= now)) throw notFound('share');
    return prisma.templateShare.update({
      where: { id: share.id },
      data: { ...recipients, ...(ttl && { ttl, expiresAt }) },
    });
  });
}

export const revokeShare = transactional(async ({ prisma }, id: string): Promise<number> => {
  const { count } = await prisma.templateShare.deleteMany({ where: named(id) });
  if (count === 0) throw notFound('share');
  return count;
});

export type SharedTemplate = TemplateShare & { template: Template };

/**
 * The one read that crosses teams, which the team's Prisma client cannot do. A pinned key counts only for its own team: any admin can add an
 * address to their team and make such a key for it.
 */
export async function readSharedTemplate(
  { store, userId, credential }: Actor,
  id: string,
): Promise<SharedTemplate | undefined> {
  const [share] = await store.query<TemplateShare>(sql`
    SELECT ${selectList('s', Prisma.TemplateShareScalarFieldEnum)} FROM template_share s
    WHERE s.id = ${id} AND (s.expires_at IS NULL OR s.expires_at > ${new Date()}) AND (
      s.team_id = ${TEAM} OR s.audience = 'UNLISTED' OR ${TEAM} = ANY(s.team_ids) OR (${!credential.isPinned} AND (
        EXISTS (SELECT 1 FROM app_user u WHERE u.id = ${userId} AND u.email = ANY(s.emails))
        OR EXISTS (SELECT 1 FROM membership m WHERE m.user_id = ${userId} AND m.team_id = ANY(s.team_ids)))))`);
  if (!share) return undefined;
  const [template] = await store.query<Template>(sql`
    SELECT ${selectList('t', Prisma.TemplateScalarFieldEnum)}
    FROM template t WHERE ${SHARED} AND t.id = ${share.templateId}`);
  return template && { ...share, template };
}
