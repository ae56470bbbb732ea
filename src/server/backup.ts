import { randomUUID } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { dump } from '../db/backup/dump.js';
import type { Database } from '../db/database.js';
import { requirePermission, type Actor } from '../domain/access/actor.js';
import { recordAudit } from '../domain/access/record-audit.js';
import { write } from '../domain/access/transaction.js';

/** The snapshot goes to a file first, so that the database is free again however slowly the client reads. */
export async function sendBackup(
  database: Database,
  actor: Actor,
  outgoing: ServerResponse,
): Promise<Response> {
  const gone = new AbortController();
  outgoing.once('close', () => gone.abort());
  requirePermission(actor, 'operate');
  await write(actor, (tx) => recordAudit(tx, 'BACKUP_MADE', {}));

  const path = join(tmpdir(), `glacis-backup-${randomUUID()}`);
  const spool = await open(path, 'wx+', 0o600);
  try {
    // Without a name, it is gone as soon as it is closed, even by a crash.
    await rm(path);
    await database.withSnapshotPool((pool) => dump(pool, spool, gone.signal));
    outgoing.writeHead(200, {
      'Content-Type': 'application/gzip',
      'Content-Length': (await spool.stat()).size,
      'Cache-Control': 'no-store',
    });
    // Past the headers, a failure can only end the connection, and the client finds its file cut off.
    await pipeline(spool.createReadStream({ start: 0 }), outgoing).catch(() => {});
  } catch (error) {
    if (!gone.signal.aborted) throw error;
  } finally {
    await spool.close();
  }
  return RESPONSE_ALREADY_SENT;
}
