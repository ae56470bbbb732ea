import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { getGraphQLWSOptions } from '@graphql-hive/gateway-runtime';
import { parse } from 'graphql';
import { useServer } from 'graphql-ws/use/ws';
import { createYoga } from 'graphql-yoga';
import { WebSocketServer } from 'ws';
import { startDemo } from './demo.js';
import { createGateway } from './gateway.js';
import { ownersSchema, ownersTypeDefs } from './owners.js';

/**
 * Listens on loopback, and gives the URL.
 * @param {import('node:http').Server} server
 * @param {number} port
 * @returns {Promise<string>}
 */
async function listen(server, port) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return `http://127.0.0.1:${address.port}/graphql`;
}

const { GLACIS_URL = 'http://127.0.0.1:4000', GATEWAY_PORT = '4100' } = process.env;
const demo = process.argv.includes('--demo') ? await startDemo() : undefined;

// The gateway listens for these itself, so they would no longer end the process.
if (!demo) for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));

// The same text as `glacis schema` prints.
const glacisSdl = readFileSync(new URL('../../graphql/subgraph.graphql', import.meta.url), 'utf8');
const owners = createYoga({ schema: ownersSchema, graphiql: false, landingPage: false, cors: false });
const gateway = createGateway([
  { name: 'glacis', typeDefs: parse(glacisSdl), url: new URL('/subgraph', demo?.url ?? GLACIS_URL).href },
  { name: 'owners', typeDefs: ownersTypeDefs, url: await listen(createServer(owners.requestListener), 0) },
]);

const server = createServer(gateway.requestListener);
useServer(
  getGraphQLWSOptions(gateway, () => ({ request: new Request('http://localhost/graphql') })),
  new WebSocketServer({ server, path: '/graphql' }),
);
const url = await listen(server, Number(GATEWAY_PORT));
console.log(`Gateway: ${url}`);
if (demo) console.log(`\nFor the commands in docs/federation.md:\n  export GATEWAY=${url} GLACIS_API_KEY=${demo.key}`);
