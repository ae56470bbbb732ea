import type { Database } from '../../db/database.js';
import type { KeyAccess, Role } from '../../db/generated/prisma/client.js';
import { GlacisError } from '../../primitives/errors.js';
import { storableText } from '../../primitives/text.js';
import type { Actor } from './actor.js';
import { hashSecret } from './key-secrets.js';
import { SESSION_ENDED } from './still-allowed.js';

export interface Credentials {
  /** An API key. */
  secret?: string;
  /** The cookie of a session, which counts where there is no key. */
  session?: string;
  teamId?: string;
}

interface CredentialRow {
  id: string;
  keyId: string | null;
  access: KeyAccess;
  isPinned: boolean;
  expiresAt: Date | null;
  homeTeamId: string | null;
  isRevoked: boolean;
  userId: string;
  isOperator: boolean;
  teamId: string | null;
  role: Role;
  ownerIds: string[] | null;
}

const KEY = `
  SELECT id, id AS key_id, user_id, access, pinned_team_id, home_team_id, expires_at, revoked_at
  FROM api_key WHERE secret_hash = $1`;

const SESSION = `
  SELECT s.id, s.key_id, s.user_id, coalesce(key.access, 'FULL') AS access,
         CASE WHEN s.is_pinned THEN s.home_team_id END AS pinned_team_id, s.home_team_id, key.expires_at, key.revoked_at
  FROM session s LEFT JOIN api_key key ON key.id = s.key_id
  WHERE s.secret_hash = $1 AND NOT s.is_link AND s.expires_at > now()`;

// One statement, since every request pays for it. The default team is the credential's own, else the one joined first.
const withTeam = (credential: string): string => `
  SELECT k.id, k.key_id AS "keyId", k.access, k.pinned_team_id IS NOT NULL AS "isPinned", k.expires_at AS "expiresAt",
         k.home_team_id AS "homeTeamId",
         k.revoked_at IS NOT NULL AS "isRevoked", k.user_id AS "userId", operator.is AS "isOperator",
         team.id AS "teamId", CASE WHEN operator.is THEN 'ADMIN' ELSE team.role END AS role,
         CASE WHEN team.is_confined AND NOT operator.is THEN team.owner_ids END AS "ownerIds"
  FROM (${credential}) k JOIN app_user u ON u.id = k.user_id
  CROSS JOIN LATERAL (SELECT u.is_operator AND k.pinned_team_id IS NULL AS is) operator
  LEFT JOIN LATERAL (
    SELECT t.id, m.role, m.is_confined, m.owner_ids FROM team t LEFT JOIN membership m ON m.team_id = t.id AND m.user_id = u.id
    WHERE (m.role IS NOT NULL OR operator.is)
      AND t.id = coalesce($2, t.id) AND t.id = coalesce(k.pinned_team_id, t.id)
    ORDER BY t.id IS DISTINCT FROM k.home_team_id, m.created_at, t.created_at, t.id LIMIT 1
  ) team ON TRUE`;

const KINDS = {
  KEY: {
    statement: withTeam(KEY),
    unknown: 'The API key is not valid.',
    revoked: 'The API key has been revoked.',
    expired: 'The API key has expired.',
  },
  SESSION: {
    statement: withTeam(SESSION),
    unknown: SESSION_ENDED,
    revoked: 'The key that this sign-in was made with has been revoked.',
    expired: 'The key that this sign-in was made with has expired.',
  },
};

function unauthenticated(message: string): GlacisError {
  return new GlacisError('UNAUTHENTICATED', message);
}

export async function authenticate(
  database: Database,
  { secret: apiKey, session, teamId }: Credentials,
): Promise<Actor> {
  const secret = apiKey ?? session;
  const kind = apiKey === undefined ? 'SESSION' : 'KEY';
  const { statement, unknown, revoked, expired } = KINDS[kind];
  if (!secret) throw unauthenticated('Send an API key in the X-API-Key header.');
  const wantedTeam = !teamId || teamId.toLowerCase() === 'none' ? null : storableText(teamId);
  const { rows } = await database.pool.query<CredentialRow>({
    name: `authenticate ${kind}`,
    text: statement,
    values: [hashSecret(secret), wantedTeam],
  });
  const row = rows[0];
  if (!row) throw unauthenticated(unknown);
  if (row.isRevoked) throw unauthenticated(revoked);
  if (row.expiresAt && row.expiresAt <= new Date()) throw unauthenticated(expired);
  if (row.teamId === null) {
    const message = wantedTeam ? 'X-Team-Id names no team that this key may use.' : 'You are in no team.';
    throw new GlacisError('FORBIDDEN', message);
  }
  return {
    userId: row.userId,
    teamId: row.teamId,
    role: row.role,
    ownerIds: row.ownerIds,
    isOperator: row.isOperator,
    credential: {
      kind,
      id: row.id,
      keyId: row.keyId,
      access: row.access,
      isPinned: row.isPinned,
      expiresAt: row.expiresAt,
      homeTeamId: row.homeTeamId,
    },
    store: database.storeOf(row.teamId).confinedTo(row.ownerIds),
  };
}
