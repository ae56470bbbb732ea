import { pino, type Logger } from 'pino';
import { codeOf } from './errors.js';
import { escapeControls } from './terminal.js';

/** Only these parts of an error are logged: drivers attach whole rows and connection settings to theirs. */
function describeError(error: unknown): Record<string, string | undefined> {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, code: codeOf(error), message: error.message, stack: error.stack };
}

// A log that cannot be written, as on a full disk, must not end the process.
process.stderr.on('error', () => {});

export const log: Logger = pino(
  { level: 'warn', base: null, serializers: { err: describeError }, hooks: { streamWrite: escapeControls } },
  process.stderr,
);
