import type { Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';
import { Decompress } from 'fzstd';
import { type Bytes, fromBuffer, fromText, toBuffer } from '../bytes.js';
import { limitWindows } from './zstd-windows.js';

export interface Body {
  bytes: Bytes;
  /** Why it is not all there. */
  flaw?: 'over-limit' | 'cut-short' | 'undecodable';
}

export interface EncodedBody {
  body: Body;
  /** In the order in which they were applied. */
  encodings: string[];
  charset?: string;
  limit: number;
}

// A few bytes of zstd can stand for megabytes, so it is fed in slices and stopped at the limit.
const ZSTD_SLICE_BYTES = 256;

class Output {
  private readonly chunks: Uint8Array[] = [];
  private length = 0;

  constructor(private readonly limit: number) {}

  add(chunk: Uint8Array): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
    if (this.length > this.limit) throw new RangeError('over the limit');
  }

  /** Whatever was decoded before a failure is still matched. */
  after(failed: boolean, input: Bytes): Body {
    const bytes = fromBuffer(Buffer.concat(this.chunks, Math.min(this.length, this.limit)));
    if (this.length > this.limit) return { bytes, flaw: 'over-limit' };
    return failed ? { bytes: bytes || input.slice(0, this.limit), flaw: 'undecodable' } : { bytes };
  }
}

function decompressorFor(encoding: string, input: Buffer): Transform {
  if (encoding === 'gzip' || encoding === 'x-gzip') return createGunzip();
  if (encoding === 'br') return createBrotliDecompress();
  if (encoding !== 'deflate') throw new Error(`unknown encoding ${encoding}`);
  // Servers send "deflate" both with and without zlib's header.
  const hasHeader = (input.readUInt8() & 0x0f) === 8 && input.readUInt16BE() % 31 === 0;
  return hasHeader ? createInflate() : createInflateRaw();
}

async function decompress(encoding: string, bytes: Bytes, limit: number): Promise<Body> {
  const input = toBuffer(bytes);
  const output = new Output(limit);
  try {
    if (encoding === 'zstd') {
      limitWindows(input);
      const stream = new Decompress((chunk) => output.add(chunk.slice()));
      for (let start = 0; start < input.length; start += ZSTD_SLICE_BYTES) {
        const end = start + ZSTD_SLICE_BYTES;
        stream.push(new Uint8Array(input.subarray(start, end)), end >= input.length);
      }
    } else {
      for await (const chunk of decompressorFor(encoding, input).end(input)) output.add(chunk as Buffer);
    }
    return output.after(false, bytes);
  } catch {
    return output.after(true, bytes);
  }
}

export async function decodeBody({ body, encodings, charset, limit }: EncodedBody): Promise<Body> {
  let { bytes, flaw } = body;
  for (const encoding of encodings.toReversed()) {
    const decoded = await decompress(encoding, bytes, limit);
    bytes = decoded.bytes;
    flaw ??= decoded.flaw;
  }
  return { bytes: charset ? fromText(new TextDecoder(charset).decode(toBuffer(bytes))) : bytes, flaw };
}
