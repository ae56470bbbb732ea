import type { Credentials } from '../domain/access/authenticate.js';

/** Reads HTTP headers or a WebSocket's `connectionParams`, whose names count in any letter case. */
export function credentialsIn(fields: Record<string, unknown>): Credentials {
  const valueOf = (name: string): string | undefined => {
    const value = Object.entries(fields).find(([key]) => key.toLowerCase() === name)?.[1];
    return typeof value === 'string' ? value.trim() || undefined : undefined;
  };
  return {
    secret:
      valueOf('x-api-key') ??
      valueOf('x-pdcp-key') ??
      /^bearer\s+(\S+)$/i.exec(valueOf('authorization') ?? '')?.[1],
    teamId: valueOf('x-team-id'),
  };
}
