import { FrameBuffer, type Frame, type Splitter } from './frame.js';

/** One frame for each line that is not blank. `readline` would hold a line of any length in memory. */
export function lineSplitter(): Splitter {
  const buffer = new FrameBuffer();
  let line = 0;
  let endedInCarriageReturn = false;

  function endLine(frames: Frame[]): void {
    const text = buffer.take();
    line += 1;
    if (text !== '') frames.push({ text, line });
  }

  return {
    push(chunk) {
      const frames: Frame[] = [];
      if (chunk === '') return frames;
      const fresh = endedInCarriageReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
      endedInCarriageReturn = chunk.endsWith('\r');
      for (const [index, piece] of fresh.split(fresh.includes('\r') ? /\r\n?|\n/ : '\n').entries()) {
        if (index > 0) endLine(frames);
        buffer.add(piece);
      }
      return frames;
    },
    end() {
      const frames: Frame[] = [];
      endLine(frames);
      return { frames };
    },
  };
}
