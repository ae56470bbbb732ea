import type { Membership, Role, User } from '../../db/generated/prisma/client.js';
import type { TeamDb } from '../../db/team-store.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { excerpt, requireText } from '../../primitives/text.js';
import type { Actor } from './actor.js';
import { recordAudit } from './record-audit.js';
import { transactional, type Tx } from './transaction.js';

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

export async function requireMember({ prisma }: TeamDb, email: string): Promise<Member> {
  const member = await prisma.membership.findFirst({
    where: { user: { email: normalizeEmail(email) } },
    include: { user: true },
  });
  if (!member) throw notFound('member of this team');
  return member;
}

async function requireAnAdmin({ prisma }: Tx): Promise<void> {
  if ((await prisma.membership.count({ where: { role: 'ADMIN' } })) === 0) {
    throw new GlacisError('CONFLICT', 'A team must keep at least one admin.');
  }
}

/** Adds a member or changes their role. A user is shared between teams, so only a new one takes the name. */
export const setMember = transactional(
  async (tx, input: { email: string } & Optional<{ role: Role; name: string }>): Promise<Member> => {
    const { prisma, teamId } = tx;
    const email = normalizeEmail(input.email);
    const name = input.name ? requireText(input.name, 'name') : null;
    const user = await prisma.user.upsert({
      where: { email },
      create: { id: newId(), email, name },
      update: { email },
    });
    const membership = await prisma.membership.upsert({
      where: { teamId_userId: { teamId, userId: user.id } },
      create: { teamId, userId: user.id, role: input.role ?? 'MEMBER' },
      update: { role: input.role ?? undefined },
    });
    await requireAnAdmin(tx);
    await recordAudit(tx, 'MEMBER_SET', { email, role: membership.role });
    return { ...membership, user };
  },
);

/** Their keys for this team are revoked, so that adding them again does not bring those back to life. */
export const removeMember = transactional(async (tx, email: string): Promise<Member> => {
  const member = await requireMember(tx, email);
  const { userId, teamId } = member;
  await tx.prisma.membership.deleteMany({ where: { userId } });
  await tx.prisma.apiKey.updateMany({
    where: { userId, pinnedTeamId: teamId, revokedAt: null },
    data: { revokedAt: tx.now },
  });
  await requireAnAdmin(tx);
  await recordAudit(tx, 'MEMBER_REMOVED', { email: member.user.email, role: member.role });
  return member;
});

export const setOperator = transactional(async (tx, email: string, isOperator: boolean): Promise<Member> => {
  const member = await requireMember(tx, email);
  if (member.userId === tx.actor.userId && !isOperator) {
    throw new GlacisError(
      'CONFLICT',
      'Only another operator can take that from you, so that one always remains.',
    );
  }
  const user = await tx.prisma.user.update({ where: { id: member.userId }, data: { isOperator } });
  await recordAudit(tx, 'OPERATOR_SET', { email: user.email, isOperator });
  return { ...member, user };
});
