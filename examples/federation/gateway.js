import {
  ApolloGateway,
  IntrospectAndCompose,
  RemoteGraphQLDataSource,
} from '@apollo/gateway';
import { createHash } from 'node:crypto';
import { print } from 'graphql';

const CREDENTIALS = ['x-api-key', 'x-pdcp-key', 'authorization', 'x-team-id'];

// Apollo's default would send even loopback requests, and so the keys, through an HTTP_PROXY.
const fetcher = /** @type {RemoteGraphQLDataSource['fetcher']} */ (fetch);

/** Sends each caller's own key and team, so that Glacis decides what they may see. */
class GlacisSource extends RemoteGraphQLDataSource {
  /**
   * @override
   * @param {import('@apollo/gateway').GraphQLDataSourceProcessOptions} options
   * @returns {void}
   */
  willSendRequest({ request, context }) {
    // Reading the schema has no caller.
    if (!context.request) return;
    for (const name of CREDENTIALS) {
      const value = context.request.headers.get(name);
      if (value) request.http?.headers.set(name, value);
    }
  }
}

/**
 * Composes the two subgraphs. `schemaKey` reads Glacis's schema once, and never serves a caller.
 * @param {{ glacisUrl: string, ownersUrl: string, schemaKey: string }} settings
 * @returns {Promise<import('graphql-yoga').YogaServerOptions<{}, {}>>}
 */
export async function loadGateway({ glacisUrl, ownersUrl, schemaKey }) {
  // Otherwise the gateway sends metrics to Apollo.
  process.env.APOLLO_TELEMETRY_DISABLED = 'true';
  const gateway = new ApolloGateway({
    supergraphSdl: new IntrospectAndCompose({
      subgraphs: [
        { name: 'glacis', url: glacisUrl },
        { name: 'owners', url: ownersUrl },
      ],
      introspectionHeaders: ({ name }) => (name === 'glacis' ? [['x-api-key', schemaKey]] : []),
    }),
    buildService: ({ name, url }) =>
      new (name === 'glacis' ? GlacisSource : RemoteGraphQLDataSource)({ url, fetcher }),
  });
  const { schema, executor } = await gateway.load();

  /** @param {import('graphql').ExecutionArgs} args */
  const execute = ({ document, operationName, variableValues, contextValue }) =>
    executor(
      // The part of Apollo Server's request context that the gateway reads.
      /** @type {never} */ ({
        document,
        operationName,
        queryHash: createHash('sha256').update(print(document)).digest('hex'),
        request: { operationName, variables: variableValues },
        context: contextValue,
      }),
    );

  /** @type {import('graphql-yoga').Plugin} */
  const throughGateway = { onExecute: ({ setExecuteFn }) => setExecuteFn(execute) };
  // The subgraphs have masked their own errors already, and callers need the codes.
  return { schema, plugins: [throughGateway], maskedErrors: false };
}
