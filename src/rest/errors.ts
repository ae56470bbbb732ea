import { z } from 'zod';
import type { ErrorCode } from '../primitives/errors.js';

/** The one place where an error becomes an HTTP status. */
export const HTTP_STATUSES = {
  INVALID_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  OUT_OF_SCOPE: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  TOO_LARGE: 413,
  INVALID_TEMPLATE: 422,
  UNSUPPORTED: 422,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  TIMEOUT: 504,
} as const satisfies Record<ErrorCode, number>;

export const ErrorBody = z
  .object({ message: z.string(), code: z.string(), param: z.string().optional() })
  .meta({ id: 'Error' });
