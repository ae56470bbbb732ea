import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { hashSecret } from '../domain/access/key-secrets.js';
import { GlacisError } from '../primitives/errors.js';
import { formatCount } from '../primitives/limits.js';

export class RateLimitError extends GlacisError {
  constructor(
    perMinute: number,
    readonly retryAfterSeconds: number,
  ) {
    super(
      'RATE_LIMITED',
      `This key is over the limit of ${formatCount(perMinute)} requests a minute. Try again in ${retryAfterSeconds} s.`,
    );
  }
}

/** Counts one request against a key, and throws if it is one too many. */
export type RateLimit = (secret: string | undefined) => Promise<void>;

/** Each server counts for itself, so that a flood costs the database nothing. */
export function createRateLimit(perMinute: number): RateLimit {
  const limiter = new RateLimiterMemory({ points: perMinute, duration: 60 });
  return async (secret) => {
    if (perMinute === 0 || secret === undefined) return;
    await limiter.consume(hashSecret(secret)).catch((refusal: unknown) => {
      throw refusal instanceof RateLimiterRes
        ? new RateLimitError(perMinute, Math.ceil(refusal.msBeforeNext / 1000) || 1)
        : refusal;
    });
  };
}
