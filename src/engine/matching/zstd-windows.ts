// A zstd frame says how much memory to set aside for it, up to gigabytes. Decoding stops at the limit on a response,
// so no frame can refer further back than that, and a larger window is rewritten to this one (RFC 8878, 3.1.1).
const WINDOW_LOG = 24;
const MAX_WINDOW = 2 ** WINDOW_LOG;

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const REPEATED_BYTE_BLOCK = 1;

/** Returns where the frame ends. */
function limitFrame(input: Buffer, start: number): number {
  const flags = input.readUInt8(start + 4);
  const isSingleSegment = (flags & 0x20) !== 0;
  const sizeAt = start + (isSingleSegment ? 5 : 6) + ((1 << (flags & 3)) >> 1);
  const sizeLength = flags >> 6 ? 1 << (flags >> 6) : Number(isSingleSegment);
  if (!isSingleSegment) {
    input.writeUInt8(Math.min(input.readUInt8(start + 5), (WINDOW_LOG - 10) << 3), start + 5);
  } else if (sizeLength >= 4) {
    // Such a frame's window is its content's size.
    const size = sizeLength === 4 ? input.readUInt32LE(sizeAt) : Number(input.readBigUInt64LE(sizeAt));
    input.fill(0, sizeAt, sizeAt + sizeLength).writeUInt32LE(Math.min(size, MAX_WINDOW), sizeAt);
  }
  let end = sizeAt + sizeLength;
  for (let isLast = false; !isLast;) {
    const header = input.readUIntLE(end, 3);
    isLast = (header & 1) === 1;
    end += 3 + (((header >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : header >> 3);
  }
  return end + (flags & 4);
}

/** Changes the input in place. */
export function limitWindows(input: Buffer): void {
  try {
    for (let start = 0; start < input.length;) {
      const magic = input.readUInt32LE(start);
      if (magic === FRAME_MAGIC) start = limitFrame(input, start);
      else if (magic >>> 4 === SKIPPABLE_MAGIC) start += 8 + input.readUInt32LE(start + 4);
      else return;
    }
  } catch (error) {
    // It is cut short, which the decoder finds too.
    if (!(error instanceof RangeError)) throw error;
  }
}
