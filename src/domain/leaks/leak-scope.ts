import type { Actor } from '../access/actor.js';
import { listScope } from '../access/scope.js';

/** The team's scope domains. Ranges say nothing about whose a login is. */
export async function scopeDomains(actor: Actor): Promise<Set<string>> {
  return new Set((await listScope(actor)).filter(({ kind }) => kind === 'DOMAIN').map(({ value }) => value));
}

export function liesUnder(domains: ReadonlySet<string>, host: string | undefined): boolean {
  const labels = host?.split('.') ?? [];
  return labels.some((_label, index) => domains.has(labels.slice(index).join('.')));
}
