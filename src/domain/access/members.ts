import type { Membership, Role, User } from '../../db/generated/prisma/client.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { excerpt, requireText } from '../../primitives/text.js';
import type { Actor } from './actor.js';
import { recordAudit } from './record-audit.js';

export type Member = Membership & { user: User };

export function normalizeEmail(text: string): string {
  const email = text.trim().toLowerCase();
  if (email.length > 254 || !/^[^\s@]+@[^\s@]+$/.test(email)) {
    throw invalidInput(`${excerpt(text)} is not an email address.`, 'email');
  }
  return email;
}

export function listMembers({ store }: Actor): Promise<Member[]> {
  return store.prisma.membership.findMany({ include: { user: true }, orderBy: { user: { email: 'asc' } } });
}

export async function requireMember({ store }: Actor, email: string): Promise<Member> {
  const member = await store.prisma.membership.findFirst({
    where: { user: { email: normalizeEmail(email) } },
    include: { user: true },
  });
  if (!member) throw notFound('member of this team');
  return member;
}

async function requireAnAdmin(tx: TeamSql): Promise<void> {
  const admins = await tx.query(
    sql`SELECT 1 FROM membership WHERE team_id = ${TEAM} AND role = 'ADMIN' LIMIT 1`,
  );
  if (admins.length === 0) throw new GlacisError('CONFLICT', 'A team must keep at least one admin.');
}

/** Adds a member or changes their role. A user is shared between teams, so only a new one takes the name. */
export async function setMember(
  actor: Actor,
  input: { email: string; role?: Role | null; name?: string | null },
): Promise<Member> {
  const email = normalizeEmail(input.email);
  const name = input.name ? requireText(input.name, 'name') : null;
  await actor.store.write(async (tx) => {
    const [membership] = await tx.query<{ role: Role }>(sql`
      WITH person AS (
        INSERT INTO app_user (id, email, name) VALUES (${newId()}, ${email}, ${name})
        ON CONFLICT (email) DO UPDATE SET email = excluded.email RETURNING id)
      INSERT INTO membership (team_id, user_id, role) SELECT ${TEAM}, id, ${input.role ?? 'MEMBER'} FROM person
      ON CONFLICT (team_id, user_id) DO UPDATE SET role = coalesce(${input.role ?? null}, membership.role)
      RETURNING role`);
    await requireAnAdmin(tx);
    await recordAudit(actor, 'MEMBER_SET', { email, ...membership }, tx);
  });
  return requireMember(actor, email);
}

/** Their keys for this team are revoked, so that adding them again does not bring those back to life. */
export async function removeMember(actor: Actor, email: string): Promise<Member> {
  const member = await requireMember(actor, email);
  await actor.store.write(async (tx) => {
    await tx.query(sql`DELETE FROM membership WHERE team_id = ${TEAM} AND user_id = ${member.userId}`);
    await tx.query(sql`
      UPDATE api_key SET revoked_at = now()
      WHERE pinned_team_id = ${TEAM} AND user_id = ${member.userId} AND revoked_at IS NULL`);
    await requireAnAdmin(tx);
    await recordAudit(actor, 'MEMBER_REMOVED', { email: member.user.email, role: member.role }, tx);
  });
  return member;
}

export async function setOperator(actor: Actor, email: string, isOperator: boolean): Promise<Member> {
  const member = await requireMember(actor, email);
  if (member.userId === actor.userId && !isOperator) {
    throw new GlacisError(
      'CONFLICT',
      'Only another operator can take that from you, so that one always remains.',
    );
  }
  const user = await actor.store.prisma.user.update({ where: { id: member.userId }, data: { isOperator } });
  await recordAudit(actor, 'OPERATOR_SET', { email: user.email, isOperator });
  return { ...member, user };
}
