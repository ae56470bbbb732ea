import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import { extract } from 'tar-stream';
import { openPromise } from 'yauzl';
import { codeOf, GlacisError, invalidInput } from '../../primitives/errors.js';
import { formatBytes, LIMITS } from '../../primitives/limits.js';
import { storableText } from '../../primitives/text.js';
import { decompress, peek } from './decode.js';

export interface ArchivedFile {
  /** Within its archive. It is only ever a name: nothing is written there. */
  path: string;
  /** Read it, or don't, before asking for the next file. */
  bytes: AsyncIterable<Uint8Array>;
}

/** The CVE list ships as a zip in a zip, and the command line may pack that in a tar. */
const DEEPEST_NESTING = 3;
const TAR_MAGIC_AT = 257;

async function* refusingDamage<Item>(items: AsyncIterable<Item>): AsyncIterable<Item, void> {
  try {
    yield* items;
  } catch (error) {
    // A system error is about this machine, like a full disk. The archive libraries' own have no code.
    if (error instanceof GlacisError || codeOf(error)?.startsWith('E')) throw error;
    throw invalidInput('The archive is cut off or damaged.');
  }
}

async function* filesOfTar(bytes: AsyncIterable<Uint8Array>): AsyncIterable<ArchivedFile> {
  const tar = extract();
  // A failure on either side surfaces in the loop.
  pipeline(bytes, tar).catch(() => {});
  for await (const entry of tar) {
    const chunks = entry[Symbol.asyncIterator]() as AsyncIterator<Uint8Array>;
    // Without `return`, a reader that stops early cannot destroy the entry, and the archive with it.
    const content = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
    if (entry.header.type === 'file') yield { path: entry.header.name, bytes: content };
    while (!(await chunks.next()).done);
  }
}

/** yauzl checks no checksum, and a template with one changed byte would run and miss. */
async function* verified(bytes: AsyncIterable<Uint8Array>, expected: number): AsyncIterable<Uint8Array> {
  let checksum = 0;
  for await (const chunk of bytes) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== expected) throw new Error('wrong checksum');
}

/** A zip's index is at its end, so it has to be on disk first. */
async function* filesOfZip(bytes: AsyncIterable<Uint8Array>): AsyncIterable<ArchivedFile> {
  const folder = await mkdtemp(join(tmpdir(), 'glacis-'));
  try {
    await pipeline(bytes, createWriteStream(join(folder, 'upload.zip')));
    const zip = await openPromise(join(folder, 'upload.zip'));
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName.endsWith('/')) continue;
      const stream = await zip.openReadStreamPromise(entry);
      yield { path: entry.fileName, bytes: verified(stream, entry.crc32) };
      stream.destroy();
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A tar has no line break before its magic word, so a slow stream's first line is not held back. */
function showsItsKind(head: Buffer): boolean {
  return head.length > TAR_MAGIC_AT + 5 || head.includes('\n');
}

/** The files of a tar or a zip, gzipped or not and nested or not. Anything else is one file, named `name`. */
export function filesIn(
  bytes: AsyncIterable<Uint8Array>,
  name: string,
  maxBytes: number = LIMITS.importBytes,
): AsyncIterable<ArchivedFile> {
  const bytesAtDepth: number[] = [];
  async function* counted(source: AsyncIterable<Uint8Array>, depth: number): AsyncIterable<Uint8Array> {
    for await (const chunk of source) {
      const total = (bytesAtDepth[depth] = (bytesAtDepth[depth] ?? 0) + chunk.length);
      if (total > maxBytes)
        throw new GlacisError(
          'TOO_LARGE',
          `This import is limited to ${formatBytes(maxBytes)} after decompression.`,
        );
      yield chunk;
    }
  }

  async function* unpack(file: ArchivedFile, depth: number): AsyncIterable<ArchivedFile, void> {
    const path = storableText(file.path);
    // Inside an archive only names tell, so that a file of no interest is not even decompressed.
    if (depth > 0 && !/\.(?:zip|tar|tgz|gz)$/i.test(path)) {
      yield { path, bytes: counted(decompress(refusingDamage(file.bytes)), depth) };
      return;
    }
    const content = counted(decompress(depth > 0 ? refusingDamage(file.bytes) : file.bytes), depth);
    const { head, all } = await peek(content, (chunks) => showsItsKind(Buffer.concat(chunks)));
    const opening = Buffer.concat(head).toString('latin1', 0, TAR_MAGIC_AT + 5);
    const read = ['PK\x03\x04', 'PK\x05\x06'].includes(opening.slice(0, 4))
      ? filesOfZip
      : opening.startsWith('ustar', TAR_MAGIC_AT)
        ? filesOfTar
        : undefined;
    if (!read) {
      yield { path: path.replace(/\.gz$/i, ''), bytes: all };
      return;
    }
    if (depth >= DEEPEST_NESTING)
      throw invalidInput(`Archives are nested over the limit of ${DEEPEST_NESTING} deep.`);
    for await (const inner of refusingDamage(read(all))) yield* unpack(inner, depth + 1);
  }

  return unpack({ path: name, bytes }, 0);
}
