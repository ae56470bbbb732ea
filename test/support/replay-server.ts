// Serves a scanner's recorded responses again, on loopback.
import { tcpServer } from '../engine/support/servers.js';

const NOT_FOUND = 'HTTP/1.1 404 Not Found\r\nContent-Length: 9\r\nConnection: close\r\n\r\nnot found';

const HOME = 'HTTP/1.1 200 OK\r\nContent-Length: 19\r\nConnection: close\r\n\r\n<title>Home</title>';

const questionOf = (request) => request.split(' ', 2).join(' ');

/** A recorded body is already decoded, so it is framed anew. */
function onTheWire(response) {
  const headEnd = response.indexOf('\r\n\r\n');
  const body = response.slice(headEnd + 4);
  const head = response
    .slice(0, headEnd)
    .replaceAll(/\r\n(?:content-length|transfer-encoding|content-encoding):.*/gi, '');
  return `${head}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/**
 * Starts one server for each scanned URL in nuclei's `results`. Gives the results as if they had been made there,
 * and `takeAway`, after which every path is a 404, but for a plain home page if one is wanted.
 */
export async function replayServers(results) {
  let remaining;
  const moved = [];
  for (const url of new Set(results.map((result) => result.url))) {
    const own = results.filter((result) => result.url === url);
    const answers = new Map();
    const { address, port } = await tcpServer((socket) =>
      socket.once('data', (data) =>
        socket.end((remaining ?? answers).get(questionOf(String(data))) ?? NOT_FOUND),
      ),
    );
    for (const result of own) {
      const here = JSON.parse(JSON.stringify(result).replaceAll(new URL(url).host, address));
      answers.set(questionOf(here.request), onTheWire(here.response));
      moved.push({ ...here, host: '127.0.0.1', ip: '127.0.0.1', port: String(port) });
    }
  }
  const takeAway = ({ hasHome = false } = {}) => void (remaining = new Map(hasHome ? [['GET /', HOME]] : []));
  return { results: moved, takeAway };
}
