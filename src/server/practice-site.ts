import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A harmless site on loopback with one weakness, which can be switched on and off, and hidden by a firewall. */
export interface PracticeSite {
  url: string;
  isExposed: boolean;
  isBehindFirewall: boolean;
  close(): Promise<void>;
}

const DEBUG_PAGE = 'Practice debug console. Nothing here is real.';

const HTML = { 'Content-Type': 'text/html; charset=utf-8' };

const SWITCHES = new Map<string | undefined, Partial<PracticeSite>>([
  ['/fix', { isExposed: false }],
  ['/expose', { isExposed: true }],
  ['/firewall/on', { isBehindFirewall: true }],
  ['/firewall/off', { isBehindFirewall: false }],
]);

function button(action: string, label: string): string {
  return `<form method="post" action="${action}"><p><button>${label}</button></form>`;
}

function homePage({ isExposed }: PracticeSite): string {
  return `<!doctype html><title>Practice site</title>
<h1>The <a href="/debug">debug page</a> is ${isExposed ? 'exposed' : 'fixed'}</h1>
${isExposed ? button('/fix', 'Fix it') : button('/expose', 'Expose it again')}
${button('/firewall/on', 'Put it behind a firewall')}`;
}

const FIREWALL_PAGE = `<!doctype html><title>Request blocked</title><h1>The practice firewall blocked this request</h1>
<p>Every path now gives this page, so a scanner would no longer report the debug page. See what a retest makes of it.
${button('/firewall/off', 'Take the firewall away')}`;

function answer(site: PracticeSite, { method, url }: IncomingMessage, response: ServerResponse): void {
  if (method === 'POST' && SWITCHES.has(url)) {
    Object.assign(site, SWITCHES.get(url));
    response.writeHead(303, { Location: '/' }).end();
  } else if (site.isBehindFirewall) {
    // Many real firewalls block with a 200 too, which is what passes most easily for a fix.
    response.writeHead(200, HTML).end(FIREWALL_PAGE);
  } else if (url === '/') {
    response.writeHead(200, HTML).end(homePage(site));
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
    isBehindFirewall: false,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return site;
}
