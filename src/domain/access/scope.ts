import type { ScopeEntry } from '../../db/generated/prisma/client.js';
import { GlacisError } from '../../primitives/errors.js';
import { parseScopeValue } from '../../primitives/scope.js';
import type { Actor } from './actor.js';
import { recordAudit } from './record-audit.js';

export function listScope({ store }: Actor): Promise<ScopeEntry[]> {
  return store.prisma.scopeEntry.findMany({ orderBy: [{ kind: 'asc' }, { value: 'asc' }] });
}

export async function addToScope(actor: Actor, entries: readonly string[]): Promise<void> {
  const { store, teamId } = actor;
  const data = entries.map((entry) => ({ ...parseScopeValue(entry), teamId }));
  await store.prisma.scopeEntry.createMany({ data, skipDuplicates: true });
  await recordAudit(actor, 'SCOPE_ADDED', { entries: data.map(({ value }) => value) });
}

/** A misspelt entry is refused: whoever asked would otherwise believe the real one gone. */
export async function removeFromScope(actor: Actor, entries: readonly string[]): Promise<void> {
  const values = entries.map((entry) => parseScopeValue(entry).value);
  const present = new Set((await listScope(actor)).map(({ value }) => value));
  const absent = values.find((value) => !present.has(value));
  if (absent) throw new GlacisError('NOT_FOUND', `${absent} is not an entry of the team's scope.`, 'entries');
  await actor.store.prisma.scopeEntry.deleteMany({ where: { value: { in: values } } });
  await recordAudit(actor, 'SCOPE_REMOVED', { entries: values });
}
