/** What the main thread asks of the worker that runs the embedded database. */
export type WorkerRequest =
  | { type: 'execute'; connection: number; bytes: Uint8Array }
  | { type: 'disconnect'; connection: number }
  | { type: 'stop' };

export type WorkerReply = { type: 'ready' } | { type: 'result'; connection: number; bytes: Uint8Array };

export interface WorkerSettings {
  dataDir: string;
}

/** Copies chunks into memory of their own, which can be handed to another thread without a second copy. */
export function transferable(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
