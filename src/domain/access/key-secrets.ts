import { hash, randomUUID } from 'node:crypto';

/** 36 characters, the one length that the scanners' `-auth` option takes. */
export function newSecret(): string {
  return randomUUID();
}

/** A secret is random, not chosen, so a slow hash would add nothing but latency. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret);
}
