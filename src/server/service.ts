import type { RequestListener, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Database } from '../db/database.js';
import { setUpInstance } from '../domain/access/first-operator.js';
import { failInterruptedImports } from '../domain/imports/write-receipts.js';
import { startJobs } from '../jobs/runner.js';
import { createApp } from './app.js';
import { guardEgress } from './background.js';
import { createRateLimit } from './rate-limit.js';
import type { Settings } from './settings.js';
import { finishUpgrades } from './upgrades.js';
import { serveWebSockets } from './websocket.js';
import { createGraphQLHandler } from './yoga.js';

/** All that a listening server does with an open database. */
export interface Service {
  firstKey?: string;
  answer: RequestListener;
  /** They never finish by themselves. */
  endSubscriptions(): Promise<void>;
  stopBackground?(): Promise<void>;
}

export async function startService(
  server: Server,
  database: Database,
  settings: Settings,
  runsJobs: boolean,
): Promise<Service> {
  await finishUpgrades(database);
  await failInterruptedImports(database, database.isEmbedded);
  const { address: host, port } = server.address() as AddressInfo;
  guardEgress(settings, { host, port });
  const yoga = createGraphQLHandler();
  const limitRate = createRateLimit(settings.rateLimit);
  const listener = getRequestListener(createApp(database, yoga, limitRate, settings.wireNaming).fetch);
  const firstKey = await setUpInstance(database, settings);
  const stopBackground = runsJobs ? await startJobs(database, settings.feeds) : undefined;

  const webSockets = serveWebSockets(server, database, yoga, limitRate);
  const eventStreams = new Set<ServerResponse>();
  return {
    firstKey,
    stopBackground,
    answer(request, response) {
      if (request.headers.accept?.includes('text/event-stream'))
        eventStreams.add(response.once('close', () => eventStreams.delete(response)));
      void listener(request, response);
    },
    async endSubscriptions() {
      for (const stream of eventStreams) stream.destroy();
      await webSockets.dispose();
    },
  };
}
