import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, GlacisError, invalidInput } from '../../primitives/errors.js';
import { formatBytes, LIMITS } from '../../primitives/limits.js';

/** Reads chunks until `isEnough`, and returns them with a stream that still has all of the input. */
export async function peek<Chunk>(
  source: AsyncIterable<Chunk>,
  isEnough: (head: Chunk[]) => boolean,
): Promise<{ head: Chunk[]; all: AsyncIterable<Chunk, void> }> {
  const iterator = source[Symbol.asyncIterator]();
  const head: Chunk[] = [];
  while (!isEnough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
  }
  async function* all(): AsyncIterable<Chunk, void> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, all: all() };
}

export async function* decompress(bytes: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array, void> {
  const { head, all } = await peek(bytes, (chunks) => Buffer.concat(chunks).length >= 2);
  const [first, second] = Buffer.concat(head, 2);
  if (first !== 0x1f || second !== 0x8b) return yield* all;
  try {
    // An error on either side surfaces in the loop over the output.
    yield* pipeline(Readable.from(all), createGunzip({ chunkSize: 256 * 1024 }), () => {});
  } catch (error) {
    throw codeOf(error)?.startsWith('Z_') ? invalidInput('The gzip data is cut off or damaged.') : error;
  }
}

async function* decode(bytes: AsyncIterable<Uint8Array>, maxBytes: number): AsyncIterable<string> {
  const decoder = new TextDecoder();
  let byteCount = 0;
  for await (const chunk of decompress(bytes)) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) {
      throw new GlacisError(
        'TOO_LARGE',
        `An import is limited to ${formatBytes(maxBytes)} after decompression.`,
      );
    }
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder.decode();
}

export interface Text {
  /** The first characters that are not white space: enough to tell formats apart. */
  opening: string;
  chunks: AsyncIterable<string>;
}

const OPENING_LENGTH = 64;
const MOST_CHUNKS_BEFORE_OPENING = 256;

/** UTF-8, plain or gzipped. */
export async function openText(
  bytes: AsyncIterable<Uint8Array>,
  maxBytes: number = LIMITS.importBytes,
): Promise<Text> {
  let opening = '';
  const { all } = await peek(decode(bytes, maxBytes), (chunks) => {
    opening = (opening + (chunks.at(-1) ?? '')).trimStart();
    // A whole first line also settles it, so that a slow stream's first record is not held back.
    return (
      opening.length >= OPENING_LENGTH ||
      /^[^[{].*\n/.test(opening) ||
      chunks.length > MOST_CHUNKS_BEFORE_OPENING
    );
  });
  return { opening: opening.slice(0, OPENING_LENGTH), chunks: all };
}
