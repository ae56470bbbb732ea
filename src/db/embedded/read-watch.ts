import { LIMITS } from '../../primitives/limits.js';

const LOOK_EVERY_MS = 50;
/** A read that has only just got its turn, or that a busy machine starves, is not what others are waiting for. */
const MIN_PROCESSOR_MS = 1000;

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export interface ReadWatch {
  onSent(connection: number, statement: Uint8Array): void;
  onAnswered(connection: number): void;
}

/** The queue polls every few seconds, and nobody waits for that. */
function isPoll({ buffer, byteOffset, length }: Uint8Array): boolean {
  return Buffer.from(buffer, byteOffset, Math.min(length, 1000)).includes('graphile_worker');
}

/** Cancels a limited read that runs over its time, or that keeps others waiting for too long. */
export function watchReads(readStartedAt: BigInt64Array, cancel: (startedAt: bigint) => void): ReadWatch {
  const sentAt = new Map<number, number>();
  let timer: NodeJS.Timeout | undefined;
  let running = { startedAt: 0n, processorMs: 0 };

  function look(): void {
    timer = sentAt.size > 0 ? timer?.refresh() : undefined;
    const startedAt = Atomics.load(readStartedAt, 0);
    if (startedAt === 0n) return;
    if (startedAt !== running.startedAt) running = { startedAt, processorMs: processorMs() };
    const now = Date.now();
    const runMs = now - Number(startedAt);
    // Statements run in the order sent, so the first is the read itself.
    const [, waitingSince = now] = sentAt.values();
    const isHoldingUp =
      processorMs() - running.processorMs >= MIN_PROCESSOR_MS && now - waitingSince >= LIMITS.holdUpMs;
    if (isHoldingUp || runMs >= LIMITS.statementMs) cancel(startedAt);
  }

  return {
    onSent(connection, statement) {
      if (!isPoll(statement)) sentAt.set(connection, Date.now());
      timer ??= setTimeout(look, LOOK_EVERY_MS).unref();
    },
    onAnswered: (connection) => void sentAt.delete(connection),
  };
}
