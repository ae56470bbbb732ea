import { parentPort, workerData } from 'node:worker_threads';
import { codeOf } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { acceptCancellations, setCancelled } from './cancellation.js';
import { createDiskGuard, isDiskFull } from './disk-guard.js';
import { openCopy, openDurablePGlite } from './durable-pglite.js';
import { couldBeLong, fairTurns } from './fair-turns.js';
import { createMaintenance, MAINTENANCE_INTERVAL_MS } from './maintenance.js';
import {
  statementPrefixOf,
  transferable,
  type WorkerReply,
  type WorkerRequest,
  type WorkerSettings,
} from './messages.js';
import { sortReply } from './notifications.js';

if (!parentPort) throw new Error('The embedded database runs in a worker thread.');
const port = parentPort;

const { dataDir, readStartedAt, isCopy } = workerData as WorkerSettings;
const database = await (isCopy ? openCopy : openDurablePGlite)(dataDir);
acceptCancellations(database, readStartedAt);
const guardDisk = createDiskGuard(database, dataDir);
const maintain = createMaintenance(
  database,
  (step) =>
    new Promise((resolve, reject) => enqueue({ type: 'maintain', run: () => step().then(resolve, reject) })),
);
const turns = fairTurns();

type Task = WorkerRequest | { type: 'maintain'; run: () => Promise<void> };
const queue: Task[] = [];
/** There is one session, so a connection with an open transaction has it to itself. */
let sessionOwner: number | undefined;
const listeners = new Set<number>();
let isDraining = false;
let turnStartedAt = 0;
let reservationTimer: NodeJS.Timeout | undefined;

function reply(message: WorkerReply, transfer: ArrayBuffer[] = []): void {
  port.postMessage(message, transfer);
}

function send(connection: number, bytes: Uint8Array<ArrayBuffer>, readMs = 0): void {
  reply({ type: 'result', connection, readMs, bytes }, [bytes.buffer]);
}

/** Gives nothing if the statement is limited and its result is too large. */
async function collectReply(
  request: Uint8Array,
  isLimited: boolean,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const chunks: Uint8Array[] = [];
  let room = isLimited ? LIMITS.statementBytes : Infinity;
  if (isLimited) Atomics.store(readStartedAt, 0, BigInt(Date.now()));
  await database.execProtocolRawStream(request, {
    onRawData(chunk) {
      room -= chunk.length;
      if (room >= 0) chunks.push(chunk.slice());
      else setCancelled(database, true);
    },
  });
  Atomics.store(readStartedAt, 0, 0n);
  setCancelled(database, false);
  return room >= 0 ? transferable(chunks) : undefined;
}

async function execute(connection: number, request: Uint8Array, isLimited: boolean): Promise<void> {
  if (sessionOwner === undefined) await guardDisk();
  const startedAt = performance.now();
  const bytes = await collectReply(request, isLimited);
  const readMs = isLimited ? performance.now() - startedAt : 0;
  if (!bytes) return reply({ type: 'oversize', connection, readMs });
  // A reply ends with the session's state: "I" is idle, outside any transaction.
  sessionOwner = bytes.at(-1) === 'I'.charCodeAt(0) ? undefined : connection;
  const { own, notifications, hasStartedListening, panic } = sortReply(bytes);
  // PostgreSQL would start again at this point. PGlite would go on, and fail every statement.
  if (panic) throw new Error(`The embedded database has stopped: ${panic}. What was acknowledged is safe.`);
  if (hasStartedListening) listeners.add(connection);
  send(connection, notifications.length > 0 ? transferable(own) : bytes, readMs);
  // Each listener picks out its own channels.
  if (notifications.length > 0) for (const listener of listeners) send(listener, transferable(notifications));
}

/** A server would forget them when the connection ends. */
async function dropStatementsOf(connection: number): Promise<void> {
  const { rows } = await database.query<{ drop: string }>(
    `SELECT format('DEALLOCATE %I', name) AS drop FROM pg_prepared_statements WHERE starts_with(name, $1)`,
    [statementPrefixOf(connection)],
  );
  for (const { drop } of rows) await database.exec(drop);
}

async function perform(task: Task): Promise<void> {
  switch (task.type) {
    case 'execute':
      return execute(task.connection, task.bytes, task.isLimited);
    case 'disconnect':
      listeners.delete(task.connection);
      if (sessionOwner === task.connection) await database.exec('ROLLBACK');
      sessionOwner = undefined;
      return dropStatementsOf(task.connection);
    case 'maintain':
      return task.run();
    case 'stop':
      clearTimeout(maintenanceTimer);
      clearTimeout(reservationTimer);
      port.off('message', enqueue);
      queue.length = 0;
      await database.close();
      port.close();
  }
}

function mayRun(task: Task): boolean {
  if (task.type === 'stop') return true;
  if (sessionOwner !== undefined) return 'connection' in task && task.connection === sessionOwner;
  const isShort = task.type === 'execute' && !couldBeLong(task.bytes);
  return isShort || performance.now() >= turns.reservedUntil();
}

async function drain(): Promise<void> {
  if (isDraining) return;
  isDraining = true;
  clearTimeout(reservationTimer);
  for (let task = queue.find(mayRun); task; task = queue.find(mayRun)) {
    queue.splice(queue.indexOf(task), 1);
    if (sessionOwner === undefined) turnStartedAt = performance.now();
    await perform(task);
    if (sessionOwner === undefined) turns.onTurnEnded(turnStartedAt, performance.now());
  }
  isDraining = false;
  if (queue.length > 0 && sessionOwner === undefined)
    reservationTimer = setTimeout(() => void drain(), turns.reservedUntil() - performance.now());
}

function enqueue(task: Task): void {
  if (database.closed) return;
  queue.push(task);
  // A failure here is left unhandled on purpose: it ends the worker, and the server stops with it.
  void drain();
}

async function keepMaintaining(): Promise<void> {
  try {
    if (!isDiskFull(dataDir)) await maintain();
  } catch (error) {
    // The disk filled up meanwhile. A later round makes up for it.
    if (!['53100', '25006'].includes(codeOf(error) ?? '')) throw error;
  }
  maintenanceTimer.refresh();
}

const maintenanceTimer = setTimeout(() => void keepMaintaining(), MAINTENANCE_INTERVAL_MS);
port.on('message', enqueue);
reply({ type: 'ready' });
