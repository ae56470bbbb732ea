import { pino, type Logger } from 'pino';
import { codeOf } from './errors.js';

/** Only these parts of an error are logged: drivers attach whole rows and connection settings to theirs. */
function describeError(error: unknown): Record<string, string | undefined> {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, code: codeOf(error), message: error.message, stack: error.stack };
}

export const log: Logger = pino(
  { level: 'warn', base: null, serializers: { err: describeError } },
  process.stderr,
);
