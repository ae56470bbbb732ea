// PostgreSQL survives a table that cannot grow, but not a log that cannot. So the last of the disk is the log's.
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';

/** Two segments of the log. */
const RESERVE_BYTES = 32 * 1024 * 1024;

/** Given back when the disk is full: another program may have taken the reserve, and a read may extend a table's map. */
const BALLAST_BYTES = 1024 * 1024;

export function isDiskFull(folder: string, reserve = RESERVE_BYTES): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < reserve;
}

/** Returns what keeps the session read-only while the disk is full. Call it only between transactions. */
export function createDiskGuard(database: PGlite, folder: string): () => Promise<void> {
  const ballast = join(folder, 'ballast');
  let isReadOnly: boolean | undefined;
  return async () => {
    // The room that the ballast gave back does not count.
    const isFull = isDiskFull(folder, RESERVE_BYTES + (isReadOnly ? BALLAST_BYTES : 0));
    if (isFull === isReadOnly) return;
    isReadOnly = isFull;
    if (isFull) rmSync(ballast, { force: true });
    else writeFileSync(ballast, Buffer.alloc(BALLAST_BYTES));
    await database.exec(`SET default_transaction_read_only = ${isReadOnly}`);
  };
}
