import { createGatewayRuntime } from '@graphql-hive/gateway-runtime';
import httpTransport from '@graphql-mesh/transport-http';
import { composeServices } from '@theguild/federation-composition';

const CREDENTIALS = ['x-api-key', 'x-pdcp-key', 'authorization', 'x-team-id'];

/**
 * A WebSocket's client sends in `connectionParams` what any other sends as headers.
 * @param {Request} request
 * @param {Record<string, string>} [connectionParams]
 * @returns {Record<string, string | null>}
 */
function credentialsOf(request, connectionParams) {
  const sent = new Headers(connectionParams);
  return Object.fromEntries(
    CREDENTIALS.map((name) => [name, sent.get(name) ?? request.headers.get(name)]),
  );
}

/**
 * @param {import('@theguild/federation-composition').ServiceDefinition[]} subgraphs
 * @returns {import('@graphql-hive/gateway-runtime').GatewayRuntime}
 */
export function createGateway(subgraphs) {
  const { supergraphSdl, errors } = composeServices(subgraphs);
  if (errors) throw new AggregateError(errors, 'The subgraphs do not compose.');
  return createGatewayRuntime({
    supergraph: supergraphSdl,
    // It runs subscriptions too, as server-sent events.
    transports: { http: httpTransport },
    // Glacis gets each caller's own key and team, and decides what they may see. No other subgraph gets them.
    propagateHeaders: {
      fromClientToSubgraphs: ({ subgraphName, request, context }) =>
        subgraphName === 'glacis' ? credentialsOf(request, context.connectionParams) : {},
    },
    // The subgraphs mask their own faults, and a caller should be told why an asset is null.
    maskedErrors: false,
    // Its GraphiQL and landing page load scripts from a CDN.
    graphiql: false,
    landingPage: false,
    cors: false,
    logging: 'warn',
  });
}
