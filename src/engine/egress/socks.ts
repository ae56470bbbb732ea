import type { Socket } from 'node:net';
import { SocksClient } from 'socks';
import { messageOf } from '../../primitives/errors.js';
import { formatEndpoint } from '../../primitives/hosts.js';
import { CHECK_LIMITS } from '../limits.js';
import { Doubt } from '../problems.js';
import { msFromNow, SocketReader } from '../socket-reader.js';
import { Unreachable } from './failures.js';
import type { ProxyAddress } from './proxy-url.js';

const SOCKS_VERSION = 5;
const LOGIN_VERSION = 1;
const NO_LOGIN = 0;
const PASSWORD_LOGIN = 2;
const SUCCESS = 0;

/** Turns a connection to the proxy into one to the target. */
export async function connectThrough(
  socket: Socket,
  proxy: ProxyAddress,
  destination: { host: string; port: number },
): Promise<void> {
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      destination,
      proxy: {
        type: SOCKS_VERSION,
        host: proxy.host,
        port: proxy.port,
        userId: proxy.username,
        password: proxy.password,
      },
    });
  } catch (error) {
    // The library's error carries its options, password included, so only the message goes on.
    throw new Unreachable(
      `The proxy ${proxy.display} did not connect to ${formatEndpoint(destination)} (${messageOf(error)}). Check the proxy and its login, then retest.`,
      // This reply alone speaks for the target. Every other failure may be the proxy's own.
      messageOf(error).endsWith(' - ConnectionRefused') ? 'PORT_REFUSED' : undefined,
    );
  }
}

function withLength(text = ''): Buffer {
  return Buffer.concat([Buffer.of(Buffer.byteLength(text)), Buffer.from(text)]);
}

/** Greets and logs in, and asks for no connection. The library cannot stop at that point. */
export async function greet(socket: Socket, { username, password, display }: ProxyAddress): Promise<void> {
  const reader = new SocketReader(socket);
  const until = msFromNow(CHECK_LIMITS.connectMs);
  const methods = username || password ? [NO_LOGIN, PASSWORD_LOGIN] : [NO_LOGIN];
  socket.write(Buffer.of(SOCKS_VERSION, methods.length, ...methods));
  const [version, method] = await reader.readFully(2, until);
  if (version !== SOCKS_VERSION || method === undefined)
    throw new Doubt(`${display} did not answer as a SOCKS5 proxy.`);
  if (!methods.includes(method))
    throw new Doubt(`The proxy ${display} needs a user name and password, or another kind of login.`);
  if (method === NO_LOGIN) return;
  socket.write(Buffer.concat([Buffer.of(LOGIN_VERSION), withLength(username), withLength(password)]));
  const [, status] = await reader.readFully(2, until);
  if (status !== SUCCESS) throw new Doubt(`The proxy ${display} rejected the user name or password.`);
}
