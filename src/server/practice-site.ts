import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A harmless site on loopback with one weakness, which can be switched on and off. */
export interface PracticeSite {
  url: string;
  isExposed: boolean;
  close(): Promise<void>;
}

const DEBUG_PAGE = 'Practice debug console. Nothing here is real.';

function homePage({ isExposed }: PracticeSite): string {
  const [state, action, label] = isExposed
    ? ['exposed', '/fix', 'Fix it']
    : ['fixed', '/expose', 'Expose it again'];
  return `<!doctype html><title>Practice site</title><h1>The <a href="/debug">debug page</a> is ${state}</h1>
<form method="post" action="${action}"><button>${label}</button></form>`;
}

function answer(site: PracticeSite, { method, url }: IncomingMessage, response: ServerResponse): void {
  if (method === 'POST' && (url === '/fix' || url === '/expose')) {
    site.isExposed = url === '/expose';
    response.writeHead(303, { Location: '/' }).end();
  } else if (url === '/') {
    response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8' }).end(homePage(site));
  } else {
    const isShown = url === '/debug' && site.isExposed;
    response
      .writeHead(isShown ? 200 : 404, { 'Content-Type': 'text/plain' })
      .end(isShown ? DEBUG_PAGE : 'Not found');
  }
}

export async function startPracticeSite(): Promise<PracticeSite> {
  const server = createServer((request, response) => answer(site, request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const site: PracticeSite = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    isExposed: true,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return site;
}
