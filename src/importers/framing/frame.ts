import { LIMITS } from '../../primitives/limits.js';

/** The text of one record, not yet parsed. */
export interface Frame {
  /** Undefined when the record is over the size limit. */
  text: string | undefined;
  line: number;
  /** Its place in a JSON array, from 1. */
  item?: number;
}

export interface Splitter {
  push(chunk: string): Frame[];
  end(): { frames: Frame[]; warning?: string };
}

/** Gathers a record that spans chunks, and stops holding it once it is over the limit. */
export class FrameBuffer {
  private text = '';
  private byteCount = 0;

  add(piece: string): void {
    this.byteCount += Buffer.byteLength(piece);
    this.text = this.byteCount > LIMITS.recordBytes ? '' : this.text + piece;
  }

  take(): string | undefined {
    const text = this.byteCount > LIMITS.recordBytes ? undefined : this.text.trim();
    this.text = '';
    this.byteCount = 0;
    return text;
  }
}
