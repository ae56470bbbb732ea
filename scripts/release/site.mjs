import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * The only server that a recording contacts. `/NAME/debug` is exposed until NAME is in `fixed`, `/hang` never
 * answers, and `/hook` and `/gone` take webhooks.
 */
export async function startSite() {
  const fixed = new Set();
  const server = createServer(({ url = '' }, response) => {
    const [, name, page] = url.split('/');
    if (name === 'hang') return;
    if (name === 'gone') response.writeHead(410).end();
    else if (page !== 'debug') response.end('<title>Practice site</title>');
    else if (fixed.has(name)) response.writeHead(404).end('Not found');
    else response.end('Practice debug console');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, fixed, close: () => server.close().closeAllConnections() };
}
