import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { codeOf, type ErrorCode } from '../primitives/errors.js';
import { formatBytes, LIMITS } from '../primitives/limits.js';

const REFUSALS: Record<string, [number, ErrorCode, string]> = {
  HPE_HEADER_OVERFLOW: [
    431,
    'TOO_LARGE',
    `The URL and headers are limited to ${formatBytes(LIMITS.headerBytes)}. Send a long filter in the body of a GraphQL request.`,
  ],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'TIMEOUT', "The request's headers did not arrive in time."],
};

const LINGER_MS = 2000;

/** Node's own answer to a request that it cannot read has no body, and so names no cause. */
export function refuseUnreadable(error: Error, socket: Duplex): void {
  // The parser fails again at each further piece of the request.
  if (socket.writableEnded) return;
  // Nothing may break into an answer that has begun.
  const { _httpMessage: answer } = socket as { _httpMessage?: ServerResponse };
  if (!socket.writable || answer?.headersSent) return void socket.destroy();
  const [status, code, message] = REFUSALS[codeOf(error) ?? ''] ?? [
    400,
    'INVALID_INPUT',
    'The request is not valid HTTP.',
  ];
  const body = JSON.stringify({ message, code });
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
  );
  // Closing at once would reset a client that is still sending, before it has read this.
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}
