import { parseLocation } from '../../primitives/hosts.js';
import { unlessAborted, withDeadline } from '../deadline.js';
import { CHECK_LIMITS } from '../limits.js';
import { Doubt } from '../problems.js';
import { msFromNow, SocketReader } from '../socket-reader.js';
import type { Network } from './network.js';
import type { ScopeGuard } from './scope-guard.js';

const DNS_PORT = 53;
const TRUNCATED_FLAG = 0x0200;
const NO_ANSWER = 'The DNS resolver did not answer. Check the resolver that Glacis uses, then retest.';

async function ask(
  network: Network,
  address: string,
  port: number,
  query: Buffer,
  signal: AbortSignal,
): Promise<Buffer> {
  const answer = await network.exchangeDatagram(address, port, query, signal);
  if ((answer.readUInt16BE(2) & TRUNCATED_FLAG) === 0) return answer;
  const socket = await network.dial(address, port, signal);
  try {
    const reader = new SocketReader(socket);
    const until = msFromNow(CHECK_LIMITS.dnsMs);
    socket.write(Buffer.concat([Buffer.of(query.length >> 8, query.length & 0xff), query]));
    return await reader.readFully((await reader.readFully(2, until)).readUInt16BE(), until);
  } finally {
    socket.destroy();
  }
}

/** Tries each server twice, since datagrams get lost, and turns to TCP for a long answer. */
export async function askResolvers(
  { servers, query, signal: parent }: { servers: string[]; query: Buffer; signal: AbortSignal },
  network: Network,
  guard: ScopeGuard,
): Promise<Buffer> {
  for (const { host, port = DNS_PORT } of [...servers, ...servers].flatMap(
    (server) => parseLocation(server) ?? [],
  )) {
    try {
      return await withDeadline({ ms: CHECK_LIMITS.dnsMs, reason: NO_ANSWER, parent }, async (signal) => {
        const [address = host] = await unlessAborted(guard.resolve(host), signal);
        return ask(network, address, port, query, signal);
      });
    } catch {
      parent.throwIfAborted();
    }
  }
  throw new Doubt(NO_ANSWER);
}
