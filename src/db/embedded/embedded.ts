import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import type pg from 'pg';
import { packagePath } from '../../primitives/package-files.js';
import { lockFolder } from './folder-lock.js';
import type { WorkerReply, WorkerRequest, WorkerSettings } from './messages.js';
import { WorkerSocket } from './worker-socket.js';

export interface EmbeddedDatabase {
  /** Makes `pg` talk to the worker as it would to a server. */
  config: pg.PoolConfig;
  stop(): Promise<void>;
}

/** Runs PGlite in a worker thread, where a long statement cannot hold up the event loop. */
export async function startEmbedded(
  dataDir: string,
  onLost: (error: Error) => void,
): Promise<EmbeddedDatabase> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(dataDir, onLost);

  const workerData: WorkerSettings = { dataDir };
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
  const send = (request: WorkerRequest, transfer: ArrayBuffer[] = []): void =>
    worker.postMessage(request, transfer);

  worker.on('message', (reply: WorkerReply) => {
    if (reply.type === 'result') sockets.get(reply.connection)?.push(reply.bytes);
  });
  worker.on('error', (error) => {
    for (const socket of sockets.values()) socket.destroy(error);
    onLost(error);
  });

  function openSocket(): WorkerSocket {
    const connection = ++lastConnection;
    const socket = new WorkerSocket((bytes) => send({ type: 'execute', connection, bytes }, [bytes.buffer]));
    sockets.set(connection, socket);
    socket.once('close', () => {
      sockets.delete(connection);
      send({ type: 'disconnect', connection });
    });
    return socket;
  }

  return {
    config: { stream: openSocket, user: 'postgres', database: 'postgres', ssl: false, idleTimeoutMillis: 0 },
    async stop() {
      send({ type: 'stop' });
      await exited;
      await unlock();
    },
  };
}
