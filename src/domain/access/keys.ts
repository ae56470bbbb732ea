import type { ApiKey, KeyAccess, Prisma } from '../../db/generated/prisma/client.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { requireText } from '../../primitives/text.js';
import { can, requirePermission, type Actor } from './actor.js';
import { hashSecret, newSecret } from './key-secrets.js';
import { requireMember } from './members.js';
import { recordAudit } from './record-audit.js';

export type KeyRequest = { name: string } & Optional<{
  access: KeyAccess;
  isPinned: boolean;
  expiresAt: Date;
  userEmail: string;
}>;

/** The actor's own keys, the team's keys for an admin, and all of its members' keys for an operator. */
export function manageableKeys(actor: Actor): Prisma.ApiKeyWhereInput {
  const { userId, teamId } = actor;
  const ofTeam = { pinnedTeamId: teamId };
  const choices: Prisma.ApiKeyWhereInput[] = [actor.key.isPinned ? { userId, ...ofTeam } : { userId }];
  if (can(actor, 'administer')) choices.push(ofTeam);
  if (can(actor, 'operate'))
    choices.push({ pinnedTeamId: null, user: { memberships: { some: { teamId } } } });
  return { OR: choices };
}

function auditKey(actor: Actor, action: 'KEY_CREATED' | 'KEY_REVOKED', key: ApiKey): Promise<void> {
  const { id: keyId, name, userId, access, expiresAt, pinnedTeamId } = key;
  return recordAudit(actor, action, {
    keyId,
    name,
    userId,
    access,
    expiresAt,
    isPinned: pinnedTeamId !== null,
  });
}

/** No key can make one that reaches further, or lasts longer, than itself. */
export async function createKey(actor: Actor, request: KeyRequest): Promise<{ key: ApiKey; secret: string }> {
  const name = requireText(request.name, 'name');
  const owner =
    typeof request.userEmail === 'string' ? (await requireMember(actor, request.userEmail)).user : undefined;
  const userId = owner?.id ?? actor.userId;
  // What is done with a key goes down in history under its owner's name.
  if (userId !== actor.userId) requirePermission(actor, owner?.isOperator ? 'operate' : 'administer');

  // Another member may be in teams where the actor has no say.
  const mustBePinned = actor.key.isPinned || (userId !== actor.userId && !actor.isOperator);
  const isPinned = request.isPinned ?? mustBePinned;
  if (mustBePinned && !isPinned) {
    throw new GlacisError('FORBIDDEN', 'You can only make this key pinned to the team.', 'isPinned');
  }
  if (isPinned && (await actor.store.prisma.membership.count({ where: { userId } })) === 0) {
    throw invalidInput('A pinned key works only for a member: join the team first.', 'isPinned');
  }

  const expiresAt = request.expiresAt ?? actor.key.expiresAt;
  if (expiresAt && expiresAt <= new Date()) throw invalidInput('expiresAt is in the past.', 'expiresAt');
  if (expiresAt && actor.key.expiresAt && expiresAt > actor.key.expiresAt) {
    throw invalidInput(
      `A key cannot outlast yours, which expires at ${actor.key.expiresAt.toISOString()}.`,
      'expiresAt',
    );
  }

  const secret = newSecret();
  const key = await actor.store.prisma.apiKey.create({
    data: {
      id: newId(),
      userId,
      name,
      secretHash: hashSecret(secret),
      access: request.access ?? 'FULL',
      pinnedTeamId: isPinned ? actor.teamId : null,
      homeTeamId: actor.teamId,
      expiresAt,
    },
  });
  await auditKey(actor, 'KEY_CREATED', key);
  return { key, secret };
}

export async function revokeKey(actor: Actor, id: string): Promise<ApiKey> {
  const { apiKey } = actor.store.prisma;
  const key = await apiKey.findFirst({ where: { id, ...manageableKeys(actor) } });
  if (!key) throw notFound('key');
  if (key.revokedAt) return key;
  const revoked = await apiKey.update({ where: { id }, data: { revokedAt: new Date() } });
  await auditKey(actor, 'KEY_REVOKED', revoked);
  return revoked;
}
