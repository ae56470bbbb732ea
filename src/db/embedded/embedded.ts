import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type pg from 'pg';
import { packagePath } from '../../primitives/package-files.js';
import { type ReadClock, RESULT_TOO_LARGE } from '../limited-reads.js';
import { cancelRead } from './cancellation.js';
import { lockFolder } from './folder-lock.js';
import type { WorkerReply, WorkerRequest, WorkerSettings } from './messages.js';
import { watchReads } from './read-watch.js';
import { SessionClient } from './session-client.js';
import { WorkerSocket } from './worker-socket.js';

export const COPY_FOLDER = 'backup-copy';

export interface EmbeddedDatabase {
  /** Makes `pg` talk to the worker as it would to a server. */
  config: pg.PoolConfig;
  /** For connections whose statements are limited in time and size. */
  reads: { config: pg.PoolConfig; clock: ReadClock };
  stop(): Promise<void>;
}

/** Runs PGlite in a worker thread, where a long statement cannot hold up the event loop. */
export async function startEmbedded(
  dataDir: string,
  onLost: (error: Error) => void,
  { isCopy = false } = {},
): Promise<EmbeddedDatabase> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(dataDir, onLost);

  // A crash during a backup leaves its copy behind.
  await rm(join(dataDir, COPY_FOLDER), { recursive: true, force: true });

  const readStartedAt = new BigInt64Array(new SharedArrayBuffer(8));
  const workerData: WorkerSettings = { dataDir, readStartedAt, isCopy };
  const worker = new Worker(packagePath('dist/db/embedded/worker.js'), { workerData, execArgv: [] });
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  try {
    await once(worker, 'message');
  } catch (error) {
    await unlock();
    throw error;
  }

  const sockets = new Map<number, WorkerSocket>();
  let lastConnection = 0;
  let readMs = 0;
  const send = (request: WorkerRequest, transfer: ArrayBuffer[] = []): void =>
    worker.postMessage(request, transfer);

  const watch = watchReads(readStartedAt, (startedAt) => cancelRead(worker.threadId, startedAt));

  worker.on('message', (reply: WorkerReply) => {
    if (reply.type === 'ready') return;
    watch.onAnswered(reply.connection);
    readMs += reply.readMs;
    if (reply.type === 'result') sockets.get(reply.connection)?.push(reply.bytes);
    else sockets.get(reply.connection)?.destroy(new Error(RESULT_TOO_LARGE));
  });
  worker.on('error', (error) => {
    for (const socket of sockets.values()) socket.destroy(error);
    onLost(error);
  });

  function openSocket(isLimited: boolean): WorkerSocket {
    const connection = ++lastConnection;
    const socket = new WorkerSocket(connection, (bytes) => {
      watch.onSent(connection, bytes);
      send({ type: 'execute', connection, bytes, isLimited }, [bytes.buffer]);
    });
    sockets.set(connection, socket);
    socket.once('close', () => {
      sockets.delete(connection);
      send({ type: 'disconnect', connection });
    });
    return socket;
  }

  return {
    config: {
      Client: SessionClient,
      stream: () => openSocket(false),
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      idleTimeoutMillis: 0,
    },
    reads: { config: { stream: () => openSocket(true) }, clock: () => readMs },
    async stop() {
      send({ type: 'stop' });
      await exited;
      await unlock();
    },
  };
}
