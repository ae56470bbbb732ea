import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { GlacisError, invalidInput } from '../primitives/errors.js';
import { formatBytes, LIMITS } from '../primitives/limits.js';

/** The body as it arrives. Giving up on it leaves the connection open, so that the refusal can still be sent. */
export async function* streamBody(
  incoming: IncomingMessage,
  maxBytes: number,
  what: string,
): AsyncIterable<Uint8Array> {
  const tooLarge = (): GlacisError =>
    new GlacisError('TOO_LARGE', `${what} is limited to ${formatBytes(maxBytes)}.`);
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge();
  let byteCount = 0;
  try {
    for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) break;
      yield chunk;
    }
  } catch {
    throw invalidInput('The connection closed before the upload was complete.');
  }
  if (byteCount > maxBytes) throw tooLarge();
}

export async function readTextBody(
  incoming: IncomingMessage,
  maxBytes: number = LIMITS.jsonBodyBytes,
): Promise<string> {
  return text(streamBody(incoming, maxBytes, 'This request body'));
}

export async function readJsonBody(incoming: IncomingMessage, maxBytes?: number): Promise<unknown> {
  const body = await readTextBody(incoming, maxBytes);
  try {
    return body.trim() === '' ? {} : JSON.parse(body);
  } catch {
    throw invalidInput('The body is not valid JSON.');
  }
}
