import { initGraphQLTada, type TadaDocumentNode } from 'gql.tada';
import { print } from 'graphql';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import type { introspection } from './graphql-env.js';

/** Gives a document whose result and variables have the schema's types. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  scalars: { ID: string; DateTime: string; JSONObject: Record<string, unknown>; ImportContent: string };
}>();

const { GLACIS_URL = 'http://127.0.0.1:4000', GLACIS_API_KEY, GLACIS_TEAM_ID } = process.env;

const socket = createClient({
  url: new URL('/graphql', GLACIS_URL.replace(/^http/, 'ws')).href,
  webSocketImpl: WebSocket,
  connectionParams: { 'X-API-Key': GLACIS_API_KEY, 'X-Team-Id': GLACIS_TEAM_ID },
});

/** Gives each event of a subscription. */
export async function* subscribe<Result, Variables extends Record<string, unknown>>(
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
): AsyncGenerator<Result> {
  for await (const { data, errors } of socket.iterate<Result>({ query: print(document), variables })) {
    if (errors || !data) throw new Error(errors?.[0]?.message);
    yield data;
  }
}

/** Gives the answer to a query or a mutation. */
export async function request<Result, Variables extends Record<string, unknown>>(
  document: TadaDocumentNode<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<Result> {
  for await (const result of subscribe(document, variables)) return result;
  throw new Error('Glacis gave no answer.');
}
