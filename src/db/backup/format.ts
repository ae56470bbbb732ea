// The backup file: gzipped JSON lines, closed by a checksum. docs/backups.md describes it.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { codeOf, invalidInput, type GlacisError } from '../../primitives/errors.js';

export const FORMAT = { format: 'glacis-backup', version: 1 } as const;

const Signature = z.object({ format: z.literal(FORMAT.format), version: z.int() });
const Header = Signature.extend({
  migration: z.int().positive(),
  release: z.string(),
  createdAt: z.string(),
});
type Header = z.infer<typeof Header>;

const Entry = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()) }),
  z.object({ sequence: z.string(), value: z.string(), isCalled: z.boolean() }),
  z.object({ queue: z.literal('jobs') }),
]);
type Entry = z.infer<typeof Entry>;

const End = z.object({ end: z.literal(true), sha256: z.string() });

/** Rows belong to the entry before them. They stay JSON text, which the database parses. */
export type Part = { header: Header } | Entry | { rows: string[] };

const NEWLINE = '\n'.charCodeAt(0);
const ROW_START = '['.charCodeAt(0);
const LONGEST_LINE_BYTES = 256 * 1024 * 1024;
export const BATCH_BYTES = 2 * 1024 * 1024;

export function damaged(how: string): GlacisError {
  return invalidInput(`The backup is damaged: ${how}.`);
}

export function tooNew(): GlacisError {
  return invalidInput('The backup was made by a newer Glacis. Upgrade to restore it.');
}

const cutOff = (): GlacisError => invalidInput('The backup is cut off: its end is missing.');
const notABackup = (): GlacisError => invalidInput('The file is not a Glacis backup.');

/** The file's text, before compression. */
export async function* encode(parts: AsyncIterable<Part>): AsyncGenerator<string> {
  const checksum = createHash('sha256');
  for await (const part of parts) {
    const lines = 'rows' in part ? part.rows : [JSON.stringify('header' in part ? part.header : part)];
    const text = `${lines.join('\n')}\n`;
    checksum.update(text);
    yield text;
  }
  yield `${JSON.stringify({ end: true, sha256: checksum.digest('hex') })}\n`;
}

/** Each with its line feed. Not `readline`, which reads ahead without bound and also ends lines at U+2028. */
async function* linesOf(path: string): AsyncGenerator<Buffer> {
  // A failure of either stream reaches the loop below.
  const chunks: AsyncIterable<Buffer> = pipeline(createReadStream(path), createGunzip(), () => {});
  let pieces: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...pieces, chunk.subarray(start, end + 1)]);
      [pieces, length, start] = [[], 0, end + 1];
    }
    pieces.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > LONGEST_LINE_BYTES) throw damaged('a line is too long');
  }
  if (length > 0) yield Buffer.concat(pieces);
}

function parseJson(line: Buffer): unknown {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

function parseHeader(line: Buffer): Header {
  const value = parseJson(line);
  const signature = Signature.safeParse(value).data;
  if (!signature) throw notABackup();
  if (signature.version > FORMAT.version) throw tooNew();
  const header = Header.safeParse(value).data;
  if (!header) throw damaged('its header is incomplete');
  return header;
}

async function* parse(lines: AsyncIterable<Buffer>): AsyncGenerator<Part> {
  const checksum = createHash('sha256');
  let state: 'start' | 'body' | 'ended' = 'start';
  const rows: string[] = [];
  let bytes = 0;
  for await (const line of lines) {
    if (state === 'ended') throw damaged('something follows its end');
    const isRow = state === 'body' && line[0] === ROW_START;
    if (rows.length > 0 && (!isRow || bytes > BATCH_BYTES)) {
      yield { rows: rows.splice(0) };
      bytes = 0;
    }
    if (isRow) {
      rows.push(line.toString());
      bytes += line.length;
    } else if (state === 'start') {
      yield { header: parseHeader(line) };
      state = 'body';
    } else {
      const entry = Entry.or(End).safeParse(parseJson(line)).data;
      if (!entry) throw line.at(-1) === NEWLINE ? damaged('a line cannot be read') : cutOff();
      if (!('end' in entry)) yield entry;
      else if (entry.sha256 === checksum.copy().digest('hex')) state = 'ended';
      else throw damaged('its checksum does not match');
    }
    checksum.update(line);
  }
  if (state !== 'ended') throw cutOff();
}

/** Ends without throwing only if the file is whole, so nothing read from it may be committed before then. */
export async function* decode(path: string): AsyncGenerator<Part> {
  try {
    yield* parse(linesOf(path));
  } catch (error) {
    if (codeOf(error) === 'Z_BUF_ERROR') throw cutOff();
    if (codeOf(error) !== 'Z_DATA_ERROR') throw error;
    throw invalidInput('The file is damaged, or is not a Glacis backup: it cannot be decompressed.');
  }
}

export interface Contents extends Header {
  rowCount: number;
}

/** Reads the whole file, and says what it holds. */
export async function verifyBackup(path: string): Promise<Contents> {
  let header: Header | undefined;
  let rowCount = 0;
  for await (const part of decode(path)) {
    if ('header' in part) header = part.header;
    if ('rows' in part) rowCount += part.rows.length;
  }
  if (!header) throw notABackup();
  return { ...header, rowCount };
}
