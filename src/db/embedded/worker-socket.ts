import { Duplex } from 'node:stream';
import { transferable } from './messages.js';

const AUTHENTICATION_OK = Buffer.from('R\0\0\0\x08\0\0\0\0', 'latin1');
const READY_FOR_QUERY = Buffer.from('Z\0\0\0\x05I', 'latin1');

/**
 * What `pg` takes for a socket. It passes on a statement only when all of its messages have been written,
 * since the statements of several connections share one session and must not interleave.
 */
export class WorkerSocket extends Duplex {
  private hasStarted = false;
  private messages: Buffer[] = [];

  constructor(
    readonly number: number,
    private readonly execute: (bytes: Uint8Array<ArrayBuffer>) => void,
  ) {
    super();
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}

  override _read(): void {}

  /** `pg` writes one whole message at a time, and a message starts with its type. */
  override _write(message: Buffer, _encoding: BufferEncoding, done: () => void): void {
    const type = message.toString('latin1', 0, 1);
    if (!this.hasStarted) {
      // PGlite's session is already open, so the start-up message is answered here.
      this.hasStarted = true;
      this.push(Buffer.concat([AUTHENTICATION_OK, READY_FOR_QUERY]));
    } else if (type === 'X') {
      this.destroy();
    } else {
      this.messages.push(message);
      // Sync ends a statement with parameters; Query is one without.
      if (type === 'S' || type === 'Q') this.execute(transferable(this.messages.splice(0)));
    }
    done();
  }
}
