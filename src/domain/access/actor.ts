import type { KeyAccess, Role } from '../../db/generated/prisma/client.js';
import type { TeamStore } from '../../db/team-store.js';
import { GlacisError } from '../../primitives/errors.js';

/** Who is asking, for which team, and the only way to that team's rows. */
export interface Actor {
  userId: string;
  teamId: string;
  role: Role;
  /** False for an operator's pinned key, which must not reach beyond its team. */
  isOperator: boolean;
  key: {
    id: string;
    access: KeyAccess;
    isPinned: boolean;
    expiresAt: Date | null;
    homeTeamId?: string | null;
  };
  store: TeamStore;
}

const STANDINGS = ['VIEWER', 'MEMBER', 'ADMIN', 'OPERATOR'] as const;

interface Requirement {
  standing: (typeof STANDINGS)[number];
  keys: readonly KeyAccess[];
}

const REQUIREMENTS = {
  identify: { standing: 'VIEWER', keys: ['FULL', 'READ', 'UPLOAD'] },
  read: { standing: 'VIEWER', keys: ['FULL', 'READ'] },
  manageKeys: { standing: 'VIEWER', keys: ['FULL'] },
  readEvidence: { standing: 'MEMBER', keys: ['FULL', 'READ'] },
  readLeaks: { standing: 'MEMBER', keys: ['FULL', 'READ'] },
  readAudit: { standing: 'ADMIN', keys: ['FULL', 'READ'] },
  import: { standing: 'MEMBER', keys: ['FULL', 'UPLOAD'] },
  triage: { standing: 'MEMBER', keys: ['FULL'] },
  administer: { standing: 'ADMIN', keys: ['FULL'] },
  monitor: { standing: 'OPERATOR', keys: ['FULL', 'READ'] },
  operate: { standing: 'OPERATOR', keys: ['FULL'] },
} satisfies Record<string, Requirement>;

export type Permission = keyof typeof REQUIREMENTS;

function refusalOf(actor: Actor, permission: Permission): string | undefined {
  const { standing, keys }: Requirement = REQUIREMENTS[permission];
  if (!keys.includes(actor.key.access)) {
    return `This key is limited to ${actor.key.access === 'READ' ? 'reading' : 'uploading'}.`;
  }
  if (actor.isOperator || STANDINGS.indexOf(actor.role) >= STANDINGS.indexOf(standing)) return undefined;
  return standing === 'OPERATOR'
    ? "This needs an operator's key that is not pinned to a team."
    : `This needs the ${standing.toLowerCase()} role, and yours in this team is ${actor.role.toLowerCase()}.`;
}

export function can(actor: Actor, permission: Permission): boolean {
  return refusalOf(actor, permission) === undefined;
}

export function requirePermission(actor: Actor, permission: Permission): void {
  const refusal = refusalOf(actor, permission);
  if (refusal) throw new GlacisError('FORBIDDEN', refusal);
}
