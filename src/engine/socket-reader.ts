import type { Socket } from 'node:net';

const PAUSE_ABOVE_BYTES = 256 * 1024;

/** Reads a socket one call at a time. Create it before the next turn of the event loop, or early data is lost. */
export class SocketReader {
  /** Set once nothing more will come: the peer closed in good order, or the connection broke. */
  ending?: 'closed' | 'broken';
  private pending: Buffer = Buffer.alloc(0);
  private wake?: () => void;

  constructor(private readonly socket: Socket) {
    if (socket.destroyed) this.ending = 'broken';
    socket.on('data', (chunk: Buffer) => {
      this.pending = this.pending.length > 0 ? Buffer.concat([this.pending, chunk]) : chunk;
      if (this.pending.length > PAUSE_ABOVE_BYTES) socket.pause();
      this.wake?.();
    });
    const finish = (ending: 'closed' | 'broken') => (): void => {
      this.ending ??= ending;
      this.wake?.();
    };
    socket.on('end', finish('closed')).on('error', finish('broken')).on('close', finish('broken'));
  }

  /** What has arrived, or the next to arrive. Empty if the connection ended or the time came first. */
  async read(mostBytes: number, until: number): Promise<Buffer> {
    if (this.pending.length === 0 && !this.ending) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, Math.max(0, until - performance.now()));
        this.socket.resume();
      });
      clearTimeout(timer);
    }
    const data = this.pending.subarray(0, mostBytes);
    this.pending = this.pending.subarray(data.length);
    return data;
  }

  /** Shorter than asked if the connection ended or the time came first. */
  async readFully(bytes: number, until: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for (let missing = bytes; missing > 0 && performance.now() < until;) {
      const chunk = await this.read(missing, until);
      if (chunk.length === 0) break;
      chunks.push(chunk);
      missing -= chunk.length;
    }
    return Buffer.concat(chunks);
  }
}

export function msFromNow(ms: number): number {
  return performance.now() + ms;
}
