/** What the main thread asks of the worker that runs the embedded database. */
export type WorkerRequest =
  | { type: 'execute'; connection: number; bytes: Uint8Array; isLimited: boolean }
  | { type: 'disconnect'; connection: number }
  | { type: 'stop' };

/** `readMs` is how long the statement ran, if it was a limited read. */
export type WorkerReply =
  | { type: 'ready' }
  | { type: 'oversize'; connection: number; readMs: number }
  | { type: 'result'; connection: number; readMs: number; bytes: Uint8Array };

export interface WorkerSettings {
  dataDir: string;
  /** Shared. It holds the time at which the limited read that is running began, or else 0. */
  readStartedAt: BigInt64Array;
  /** A copy is read once and thrown away. */
  isCopy: boolean;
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

/** How the names of a connection's prepared statements start. */
export const statementPrefixOf = (connection: number): string => `${connection} `;
