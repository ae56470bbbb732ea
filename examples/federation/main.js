import { once } from 'node:events';
import { createServer } from 'node:http';
import { createYoga } from 'graphql-yoga';
import { loadGateway } from './gateway.js';
import { ownersSchema } from './owners.js';

/**
 * Serves GraphQL on loopback, and gives its URL.
 * @param {import('graphql-yoga').YogaServerOptions<{}, {}>} options
 * @param {number} port
 * @returns {Promise<string>}
 */
async function serve(options, port) {
  // Yoga's own GraphiQL page loads its scripts from a CDN.
  const yoga = createYoga({ ...options, graphiql: false, landingPage: false, cors: false });
  const server = createServer(yoga.requestListener).listen(port, '127.0.0.1');
  await once(server, 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return `http://127.0.0.1:${address.port}/graphql`;
}

const { GLACIS_URL = 'http://127.0.0.1:4000', GLACIS_API_KEY, GATEWAY_PORT = '4100' } = process.env;
if (!GLACIS_API_KEY) {
  console.error('Set GLACIS_API_KEY to any key of the Glacis server: the gateway reads the schema with it.');
  process.exit(1);
}

const gateway = await loadGateway({
  glacisUrl: new URL('/graphql', GLACIS_URL).href,
  ownersUrl: await serve({ schema: ownersSchema }, 0),
  schemaKey: GLACIS_API_KEY,
});
console.log(`Gateway: ${await serve(gateway, Number(GATEWAY_PORT))}`);
