// Every server here listens on loopback and closes when its test ends.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import dnsPacket from 'dns-packet';
import { onTestFinished } from 'vitest';

export async function listen(server, scheme = 'http') {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { port, address: `127.0.0.1:${port}`, url: `${scheme}://127.0.0.1:${port}`, sockets };
}

/** `answer` is a table by URL, or a function. Each gives a body or `{ status, headers, body }`; nothing is a 404. */
export async function site(answer, tls?) {
  const requests = [];
  const handle = async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = {
      method,
      url,
      headers,
      body: Buffer.concat(await incoming.toArray()).toString(),
    };
    requests.push(request);
    const reply = (typeof answer === 'function' ? await answer(request) : answer[url]) ?? {
      status: 404,
      body: 'not found',
    };
    const {
      status = 200,
      headers: sent = {},
      body = '',
    } = typeof reply === 'string' || Buffer.isBuffer(reply) ? { body: reply } : reply;
    response.writeHead(status, sent).end(body);
  };
  const server = tls ? createHttpsServer(tls) : createHttpServer();
  server.on(
    'request',
    (incoming, response) => void handle(incoming, response).catch(() => response.destroy()),
  );
  return {
    ...(await listen(server, tls ? 'https' : 'http')),
    requests,
    urls: () => requests.map(({ url }) => url),
  };
}

/** Keeps back its answers until `release`, but for those that `isHeld` lets through. */
export async function heldSite(answer = () => undefined, isHeld = () => true) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const server = await site(async (request) => {
    if (isHeld(request)) await released;
    return answer(request);
  });
  return { ...server, release };
}

export const tcpServer = (onConnection) => listen(createServer(onConnection));

/** Answers the first data of each connection with these very bytes, or hands the socket to a function. */
export async function wire(reply) {
  const received = [];
  const server = await tcpServer((socket) =>
    socket.once('data', (data) => {
      received.push(data.toString('latin1'));
      if (typeof reply === 'function') reply(socket);
      else socket.end(reply);
    }),
  );
  return { ...server, received };
}

export const deadServer = () => tcpServer((socket) => socket.destroy());

/** A SOCKS5 proxy whose far end is loopback, whatever is asked for. */
export async function socksProxy(login?) {
  const asked = [];
  const serve = async (client) => {
    const next = async () => (await once(client, 'data'))[0];
    const methods = (await next()).subarray(2);
    if (login && !methods.includes(2)) return client.end(Buffer.of(5, 0xff));
    client.write(Buffer.of(5, login ? 2 : 0));
    if (login) {
      const sent = await next();
      const given = `${sent.subarray(2, 2 + sent[1])}:${sent.subarray(3 + sent[1])}`;
      if (given !== login) return client.end(Buffer.of(1, 1));
      client.write(Buffer.of(1, 0));
    }
    const request = await next();
    const port = request.readUInt16BE(request.length - 2);
    asked.push(`${request[3] === 3 ? request.subarray(5, -2) : request.subarray(4, -2).join('.')}:${port}`);
    const upstream = connect(port, '127.0.0.1').on('error', () => client.destroy());
    await once(upstream, 'connect');
    client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    client
      .on('close', () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  };
  return { ...(await tcpServer((client) => void serve(client).catch(() => client.destroy()))), asked };
}

export function dnsReply(query, { rcode = 0, flags = 0, answers = [] }) {
  const { id, questions } = dnsPacket.decode(query);
  const records = answers.map((answer) => ({ name: questions[0].name, ttl: 60, ...answer }));
  return dnsPacket.encode({ type: 'response', id, flags: flags | rcode, questions, answers: records });
}

/** `reply` is what `dnsReply` takes, or bytes to send as they are. */
export async function dnsServer(reply) {
  const questions = [];
  const socket = createSocket('udp4').on('message', (query, peer) => {
    questions.push(dnsPacket.decode(query).questions[0]);
    socket.send(Buffer.isBuffer(reply) ? reply : dnsReply(query, reply), peer.port, peer.address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void socket.close());
  return { address: `127.0.0.1:${socket.address().port}`, questions };
}
