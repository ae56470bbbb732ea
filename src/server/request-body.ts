import type { IncomingMessage } from 'node:http';
import { GlacisError, invalidInput } from '../primitives/errors.js';
import { hasTooManyValues, TOO_MANY_VALUES } from '../primitives/json-size.js';
import { formatBytes, LIMITS } from '../primitives/limits.js';

export const CUT_OFF = 'The connection closed before the upload was complete.';

export function tooLarge(what: string, maxBytes: number): GlacisError {
  return new GlacisError('TOO_LARGE', `${what} is limited to ${formatBytes(maxBytes)}.`);
}

/** Gives an import as it arrives. Giving up on it leaves the connection open, so that the refusal can still be sent. */
export async function* streamImport(incoming: IncomingMessage): AsyncIterable<Uint8Array> {
  const maxBytes = LIMITS.importBytes;
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge('An import', maxBytes);
  let byteCount = 0;
  try {
    for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) break;
      yield chunk;
    }
  } catch {
    throw invalidInput(CUT_OFF);
  }
  if (byteCount > maxBytes) throw tooLarge('An import', maxBytes);
}

export function requireParsable(body: string): string {
  if (hasTooManyValues(body)) throw new GlacisError('TOO_LARGE', `This request body is ${TOO_MANY_VALUES}.`);
  return body;
}

export function parseJsonBody(body: string): unknown {
  requireParsable(body);
  try {
    return body.trim() === '' ? {} : JSON.parse(body);
  } catch {
    throw invalidInput('The body is not valid JSON.');
  }
}
