import { pipeline, Transform, type Readable } from 'node:stream';
import { printable } from './output.js';
import type { Source } from './sources.js';

const REDRAW_EVERY_MS = 100;

function describe(sent: number, { label, size }: Source): string {
  const megabytes = `${(sent / 1024 / 1024).toFixed(1)} MB`;
  return `${size ? `${Math.floor((sent / size) * 100)}% (${megabytes})` : megabytes} of ${label}`;
}

/** Writes over the terminal's last line. A log or a pipe gets nothing. */
export function drawProgress(line: string): void {
  const { stderr } = process;
  if (!stderr.isTTY) return;
  stderr.cursorTo(0);
  stderr.write(printable(line).slice(0, (stderr.columns || 80) - 1));
  stderr.clearLine(1);
}

/** Shows on a terminal how much of the source has been sent, for as long as `upload` takes. */
export async function withProgress<Result>(
  source: Source,
  upload: (body: Readable) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return upload(source.open());

  let sent = 0;
  const counter = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      sent += chunk.length;
      done(null, chunk);
    },
  });
  drawProgress(describe(sent, source));
  const timer = setInterval(() => drawProgress(describe(sent, source)), REDRAW_EVERY_MS);
  try {
    // A read error reaches the upload as the counter's own.
    return await upload(pipeline(source.open(), counter, () => {}));
  } finally {
    clearInterval(timer);
    drawProgress('');
  }
}
