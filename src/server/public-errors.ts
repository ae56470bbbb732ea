import { GraphQLError } from 'graphql';
import { isAfterShutdown, toOutageError } from '../db/failures.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE } from '../primitives/errors.js';
import { log } from '../primitives/log.js';

/** One failed statement fails a field in every row that it served. */
const logged = new WeakSet<object>();

/** Gives what the caller may be told of an error. Anything unforeseen is logged, and not described. */
export function toPublicError(error: unknown, requestId?: string): GlacisError {
  if (error instanceof GlacisError) return error;
  if (error instanceof GraphQLError) {
    if (error.originalError) return toPublicError(error.originalError, requestId);
    // Raised by GraphQL itself, over the request's own text or variables.
    return new GlacisError('INVALID_INPUT', error.message);
  }
  if (isAfterShutdown(error)) return new GlacisError('UNAVAILABLE', 'Glacis is stopping.');
  if (!(error instanceof Error && logged.has(error)))
    log.error({ err: error, requestId }, 'a request failed');
  if (error instanceof Error) logged.add(error);
  return toOutageError(error) ?? new GlacisError('INTERNAL', INTERNAL_ERROR_MESSAGE);
}

export function toGraphQLError(error: unknown): GraphQLError {
  const located = error instanceof GraphQLError ? error : undefined;
  let cause: unknown = error;
  while (cause instanceof GraphQLError && cause.originalError) cause = cause.originalError;
  if (located && cause instanceof GraphQLError) return located;
  const { message, code, param } = toPublicError(cause);
  return new GraphQLError(message, {
    nodes: located?.nodes,
    path: located?.path,
    extensions: { code, ...(param && { param }) },
  });
}
