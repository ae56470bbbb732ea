import { unlessAborted } from '../deadline.js';

interface HostState {
  open: number;
  waiting: Set<() => void>;
  /** When the host's allowance is full again. It allows a burst of one second's worth. */
  rechargedAt: number;
}

/** Limits the open connections to each host, and how fast new ones are made. */
export class HostLimiter {
  private readonly hosts = new Map<string, HostState>();

  constructor(
    private readonly connections: number,
    private readonly perSecond: number,
  ) {}

  /** Waits for a turn. Call the result, once, when the connection has closed. */
  async acquire(host: string, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const state = this.hosts.get(host) ?? { open: 0, waiting: new Set(), rechargedAt: 0 };
    this.hosts.set(host, state);
    if (state.open < this.connections) state.open += 1;
    else await this.inheritTurn(state, signal);

    const now = performance.now();
    state.rechargedAt = Math.max(state.rechargedAt, now) + 1000 / this.perSecond;
    const wait = state.rechargedAt - now - Math.max(1000, 1000 / this.perSecond);
    try {
      if (wait > 0) await unlessAborted(new Promise((resolve) => setTimeout(resolve, wait)), signal);
    } catch (error) {
      this.release(host, state);
      throw error;
    }
    return () => this.release(host, state);
  }

  private inheritTurn({ waiting }: HostState, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        waiting.delete(proceed);
        reject(signal.reason);
      };
      const proceed = (): void => {
        waiting.delete(proceed);
        signal.removeEventListener('abort', giveUp);
        resolve();
      };
      waiting.add(proceed);
      signal.addEventListener('abort', giveUp, { once: true });
    });
  }

  private release(host: string, state: HostState): void {
    const [next] = state.waiting;
    if (next) return next();
    state.open -= 1;
    if (state.open > 0) return;
    const { rechargedAt } = state;
    const forget = (): void => {
      const isUnused = state.open === 0 && state.rechargedAt === rechargedAt;
      if (isUnused && this.hosts.get(host) === state) this.hosts.delete(host);
    };
    setTimeout(forget, Math.max(0, rechargedAt - performance.now())).unref();
  }
}
