import { pipeline, Transform, type Readable } from 'node:stream';
import { printable } from './output.js';
import type { Source } from './sources.js';

const REDRAW_EVERY_MS = 100;

function describe(sent: number, { label, size }: Source): string {
  const megabytes = `${(sent / 1024 / 1024).toFixed(1)} MB`;
  return `${size ? `${Math.floor((sent / size) * 100)}% (${megabytes})` : megabytes} of ${label}`;
}

/** Shows on a terminal how much of the source has been sent, for as long as `upload` takes. */
export async function withProgress<Result>(
  source: Source,
  upload: (body: Readable) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY) return upload(source.open());

  let sent = 0;
  const counter = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      sent += chunk.length;
      done(null, chunk);
    },
  });
  const draw = (line: string): void => {
    stderr.cursorTo(0);
    stderr.write(printable(line).slice(0, (stderr.columns || 80) - 1));
    stderr.clearLine(1);
  };
  draw(describe(sent, source));
  const timer = setInterval(() => draw(describe(sent, source)), REDRAW_EVERY_MS);
  try {
    // A read error reaches the upload as the counter's own.
    return await upload(pipeline(source.open(), counter, () => {}));
  } finally {
    clearInterval(timer);
    draw('');
  }
}
