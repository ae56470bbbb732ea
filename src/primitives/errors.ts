export type ErrorCode =
  | 'INVALID_INPUT'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'TOO_LARGE'
  | 'OUT_OF_SCOPE'
  | 'INVALID_TEMPLATE'
  | 'UNSUPPORTED'
  | 'TIMEOUT'
  | 'RATE_LIMITED'
  | 'UNAVAILABLE'
  | 'INTERNAL';

/** A refusal whose message is written for the caller. Any other error is internal, and is never shown. */
export class GlacisError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The parameter or input field at fault. */
    readonly param?: string,
  ) {
    super(message);
  }
}

export const INTERNAL_ERROR_MESSAGE = 'Internal error. The server log has the details.';

export function invalidInput(message: string, param?: string): GlacisError {
  return new GlacisError('INVALID_INPUT', message, param);
}

/** Worded alike for an id of another team and for one that never existed. */
export function notFound(noun: string): GlacisError {
  return new GlacisError('NOT_FOUND', `No such ${noun}.`);
}

export function messageOf(error: unknown): string {
  // A name that resolves to several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or database error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
