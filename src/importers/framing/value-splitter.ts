import { FrameBuffer, type Frame, type Splitter } from './frame.js';

/**
 * One frame for each item of a JSON array, or each of a run of indented objects. It only finds where a
 * value ends: a streaming JSON parser would stop at the first damaged item and lose all that follow.
 */
export class ValueSplitter implements Splitter {
  private readonly buffer = new FrameBuffer();
  private line = 1;
  private itemCount = 0;
  private isInArray = false;
  /** The line on which the value being read began. */
  private valueLine: number | undefined;
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  push(chunk: string): Frame[] {
    const frames: Frame[] = [];
    let start = 0;
    for (let index = 0; index < chunk.length; index += 1) {
      const character = chunk.charAt(index);
      if (this.valueLine !== undefined && this.endsBareValue(character)) {
        frames.push(this.finishValue(chunk.slice(start, index)));
      }
      if (this.valueLine === undefined && this.startsValue(character)) {
        this.valueLine = this.line;
        start = index;
      }
      if (this.valueLine !== undefined && this.closesValue(character)) {
        frames.push(this.finishValue(chunk.slice(start, index + 1)));
      }
      if (character === '\n') this.line += 1;
    }
    if (this.valueLine !== undefined) this.buffer.add(chunk.slice(start));
    return frames;
  }

  end(): { frames: Frame[]; warning?: string } {
    return {
      frames: this.valueLine === undefined ? [] : [this.finishValue('')],
      warning: this.isInArray ? 'The JSON array never closes, so the file may be cut off.' : undefined,
    };
  }

  private startsValue(character: string): boolean {
    if (character === (this.isInArray ? ']' : '[')) {
      this.isInArray = !this.isInArray;
      return false;
    }
    return character !== ',' && character.trim() !== '';
  }

  private endsBareValue(character: string): boolean {
    return this.depth === 0 && (character === '\n' || (!this.isInString && ',]'.includes(character)));
  }

  private closesValue(character: string): boolean {
    if (this.isInString) {
      // No JSON string spans lines, so a lost quote does no harm beyond its own line.
      this.isInString = character !== '\n' && (this.isEscaped || character !== '"');
      this.isEscaped = this.isInString && !this.isEscaped && character === '\\';
    } else if (character === '"') {
      this.isInString = true;
    } else if (character === '{' || character === '[') {
      this.depth += 1;
    } else if (character === '}' || character === ']') {
      this.depth -= 1;
      return this.depth <= 0;
    }
    return false;
  }

  private finishValue(lastPiece: string): Frame {
    this.buffer.add(lastPiece);
    const line = this.valueLine ?? this.line;
    this.valueLine = undefined;
    this.depth = 0;
    this.isInString = false;
    this.isEscaped = false;
    return { text: this.buffer.take(), line, item: this.isInArray ? ++this.itemCount : undefined };
  }
}
