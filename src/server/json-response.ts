// A large answer is written piece by piece. As one text it would be held three times over, and hold up the thread.
import { ReadableStream } from 'node:stream/web';
import { setImmediate } from 'node:timers/promises';
import { sizeOf } from '../primitives/budget.js';
import { isJsonObject } from '../primitives/text.js';

const PIECE_BYTES = 128 * 1024;
const MIN_STREAMED_BYTES = 2 * 1024 * 1024;
const BYTES_PER_VALUE = 16;

function isLarger(answer: unknown, bytes: number): boolean {
  return sizeOf(answer, BYTES_PER_VALUE, bytes) > bytes;
}

function* textsOf(value: unknown): Iterable<string> {
  const isList = Array.isArray(value);
  if (!(isList || isJsonObject(value)) || !isLarger(value, PIECE_BYTES)) {
    yield JSON.stringify(value) ?? 'null';
    return;
  }
  let separator = '';
  yield isList ? '[' : '{';
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined && !isList) continue;
    yield isList ? separator : `${separator}${JSON.stringify(key)}:`;
    yield* textsOf(item);
    separator = ',';
  }
  yield isList ? ']' : '}';
}

async function* piecesOf(answer: unknown): AsyncIterable<Buffer> {
  let piece = '';
  for (const text of textsOf(answer)) {
    piece += text;
    if (piece.length < PIECE_BYTES) continue;
    yield Buffer.from(piece);
    piece = '';
    await setImmediate();
  }
  yield Buffer.from(piece);
}

/** The same text as `JSON.stringify` gives. A caller that knows the rough size in bytes spares a walk through it. */
export function jsonResponse(
  answer: unknown,
  contentType: string,
  size = sizeOf(answer, BYTES_PER_VALUE, MIN_STREAMED_BYTES),
): Response {
  const body =
    size > MIN_STREAMED_BYTES
      ? (ReadableStream.from(piecesOf(answer)) as unknown as BodyInit)
      : JSON.stringify(answer);
  return new Response(body, { headers: { 'Content-Type': contentType } });
}
