import { createSocket } from 'node:dgram';
import dns from 'node:dns';
import { once } from 'node:events';
import { connect, isIPv6, type Socket } from 'node:net';

/** All that Glacis asks of the network. It checks nothing: only the egress gate may call it. */
export interface Network {
  /** A name's addresses. Throws if it has none. */
  resolve(name: string): Promise<string[]>;
  dial(address: string, port: number, signal: AbortSignal): Promise<Socket>;
  /** Sends one UDP datagram and returns the first that comes back. */
  exchangeDatagram(address: string, port: number, message: Buffer, signal: AbortSignal): Promise<Buffer>;
  /** The system's resolvers, as `address` or `address:port`. */
  dnsServers(): string[];
}

export const systemNetwork: Network = {
  async resolve(name) {
    return (await dns.promises.lookup(name, { all: true })).map(({ address }) => address);
  },

  async dial(address, port, signal) {
    const socket = connect({ host: address, port, noDelay: true });
    try {
      await once(socket, 'connect', { signal });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  },

  async exchangeDatagram(address, port, message, signal) {
    const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4');
    try {
      // Connected, so that only this server's answer is accepted.
      socket.connect(port, address);
      await once(socket, 'connect', { signal });
      socket.send(message);
      const [answer] = (await once(socket, 'message', { signal })) as [Buffer];
      return answer;
    } finally {
      socket.close();
    }
  },

  dnsServers: () => dns.getServers(),
};
