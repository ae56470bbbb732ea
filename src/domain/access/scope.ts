import type { ScopeEntry } from '../../db/generated/prisma/client.js';
import { GlacisError } from '../../primitives/errors.js';
import { parseScopeValue } from '../../primitives/scope.js';
import type { Actor } from './actor.js';
import { recordAudit } from './record-audit.js';
import { transactional } from './transaction.js';

export function listScope({ store }: Actor): Promise<ScopeEntry[]> {
  return store.prisma.scopeEntry.findMany({ orderBy: [{ kind: 'asc' }, { value: 'asc' }] });
}

export const addToScope = transactional(async (tx, entries: readonly string[]): Promise<void> => {
  const data = entries.map((entry) => ({ ...parseScopeValue(entry), teamId: tx.teamId }));
  await tx.prisma.scopeEntry.createMany({ data, skipDuplicates: true });
  await recordAudit(tx, 'SCOPE_ADDED', { entries: data.map(({ value }) => value) });
});

/** A misspelt entry is refused: whoever asked would otherwise believe the real one gone. */
export const removeFromScope = transactional(async (tx, entries: readonly string[]): Promise<void> => {
  const values = entries.map((entry) => parseScopeValue(entry).value);
  const present = new Set((await tx.prisma.scopeEntry.findMany()).map(({ value }) => value));
  const absent = values.find((value) => !present.has(value));
  if (absent) throw new GlacisError('NOT_FOUND', `${absent} is not an entry of the team's scope.`, 'entries');
  await tx.prisma.scopeEntry.deleteMany({ where: { value: { in: values } } });
  await recordAudit(tx, 'SCOPE_REMOVED', { entries: values });
});

/** The team's scope domains. Ranges say nothing about whose a login is. */
export async function scopeDomains(actor: Actor): Promise<Set<string>> {
  return new Set((await listScope(actor)).filter(({ kind }) => kind === 'DOMAIN').map(({ value }) => value));
}

export function liesUnder(domains: ReadonlySet<string>, host: string | undefined): boolean {
  const labels = host?.split('.') ?? [];
  return labels.some((_label, index) => domains.has(labels.slice(index).join('.')));
}
