import { type Endpoint, formatEndpoint } from '../primitives/hosts.js';
import type { Connection, Egress } from './egress.js';
import { TlsFailure, Unreachable } from './egress/failures.js';
import type { TlsOptions } from './egress/tls.js';
import { CHECK_LIMITS } from './limits.js';
import { Doubt } from './problems.js';

/** Makes the connections of one run. It keeps to one address of the target, and tries a dead port only once. */
export class Dialer {
  requestCount = 0;
  /** Some port of the target accepted a connection. */
  wasReached = false;
  /** What the target resolved to. None through a proxy. */
  addresses: string[] = [];
  /** Those of them that accepted a connection. */
  readonly askedAddresses = new Set<string>();
  /** By `host:port`. */
  readonly deadEnds = new Map<string, Doubt>();
  private readonly answering = new Set<string>();

  constructor(
    readonly egress: Egress,
    readonly signal: AbortSignal,
    private readonly host: string,
    /** The target's address to try first, and then the one in use. */
    public address?: string,
  ) {}

  countRequest(): void {
    if (this.requestCount >= CHECK_LIMITS.requests) {
      throw new Doubt(
        `The check reached its limit of ${CHECK_LIMITS.requests} requests. Run it with your scanner.`,
      );
    }
    this.requestCount += 1;
  }

  async connect({ host, port }: Required<Endpoint>, tls?: TlsOptions): Promise<Connection> {
    const place = formatEndpoint({ host, port });
    const deadEnd = this.deadEnds.get(place);
    if (deadEnd) throw deadEnd;
    this.countRequest();
    const { egress, signal, address: preferredAddress } = this;
    try {
      const connection = await egress.connect({ host, port, tls, preferredAddress, signal });
      if (host === this.host) this.noteConnection(connection);
      return connection;
    } catch (error) {
      if (error instanceof Unreachable) this.deadEnds.set(place, error);
      this.wasReached ||= host === this.host && error instanceof TlsFailure;
      throw error;
    }
  }

  noteAnswer(endpoint: Endpoint): void {
    this.answering.add(formatEndpoint(endpoint));
  }

  /** A port that takes connections and has never answered in time is as dead as one that takes none. */
  noteSilence(endpoint: Endpoint, doubt: Doubt): void {
    const place = formatEndpoint(endpoint);
    if (!this.answering.has(place)) this.deadEnds.set(place, doubt);
  }

  private noteConnection({ address, addresses }: Connection): void {
    this.wasReached = true;
    this.address = address;
    this.addresses = addresses;
    if (address) this.askedAddresses.add(address);
  }
}
