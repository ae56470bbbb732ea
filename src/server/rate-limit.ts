import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { batched } from '../db/batching.js';
import type { Database } from '../db/database.js';
import { hashSecret } from '../domain/access/key-secrets.js';
import { GlacisError } from '../primitives/errors.js';
import { formatCount } from '../primitives/limits.js';
import { distinct } from '../primitives/text.js';

export class RateLimitError extends GlacisError {
  constructor(
    subject: string,
    perMinute: number,
    readonly retryAfterSeconds: number,
  ) {
    super(
      'RATE_LIMITED',
      `${subject} over the limit of ${formatCount(perMinute)} requests a minute. Try again in ${retryAfterSeconds} s.`,
    );
  }
}

/** Counts one request against a key, and throws if it is one too many. */
export type RateLimit = (secret: string | undefined) => Promise<void>;

/** No key has this hash. */
const UNKNOWN_KEYS = 'unknown';

/** However many keys a flood makes up, they are looked up one statement at a time. */
const storedHashes = batched(async ({ prisma }: Database, hashes: string[]) => {
  const keys = await prisma.apiKey.findMany({
    where: { secretHash: { in: distinct(hashes) } },
    select: { secretHash: true },
  });
  return new Set(keys.map(({ secretHash }) => secretHash));
});

/** Each server counts for itself. Keys that were never made share one allowance, which no real key draws on. */
export function createRateLimit(database: Database, perMinute: number): RateLimit {
  const limiter = new RateLimiterMemory({ points: perMinute, duration: 60 });
  const known = new Set<string>();
  return async (secret) => {
    if (perMinute === 0 || secret === undefined) return;
    const hash = hashSecret(secret);
    if (!known.has(hash) && (await storedHashes(database, hash)).has(hash)) known.add(hash);
    const [bucket, subject] = known.has(hash)
      ? [hash, 'This key is']
      : [UNKNOWN_KEYS, 'The API key is not valid, and such keys are'];
    await limiter.consume(bucket).catch((refusal: unknown) => {
      throw refusal instanceof RateLimiterRes
        ? new RateLimitError(subject, perMinute, Math.ceil(refusal.msBeforeNext / 1000) || 1)
        : refusal;
    });
  };
}
