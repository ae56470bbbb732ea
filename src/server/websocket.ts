import type { Server } from 'node:http';
import type { ExecutionArgs } from 'graphql';
import type { Disposable } from 'graphql-ws';
import { useServer } from 'graphql-ws/use/ws';
import { WebSocketServer } from 'ws';
import type { Database } from '../db/database.js';
import { authenticate } from '../domain/access/authenticate.js';
import { GlacisError } from '../primitives/errors.js';
import { LIMITS } from '../primitives/limits.js';
import { storableValue } from '../primitives/text.js';
import { credentialsIn } from './credentials.js';
import { toGraphQLError } from './public-errors.js';
import type { RateLimit } from './rate-limit.js';
import type { Yoga } from './yoga.js';

type Enveloped = ReturnType<Yoga['getEnveloped']>;

function envelopedOf(args: ExecutionArgs): Enveloped {
  return args.rootValue as Enveloped;
}

/** Operations go through Yoga's own pipeline, so that its limits and error masking hold here too. */
export function serveWebSockets(
  server: Server,
  database: Database,
  yoga: Yoga,
  limitRate: RateLimit,
): Disposable {
  const sockets = new WebSocketServer({ server, path: '/graphql', maxPayload: LIMITS.jsonBodyBytes });
  const served = useServer(
    {
      execute: (args) => envelopedOf(args).execute(args) as never,
      subscribe: (args) => envelopedOf(args).subscribe(args) as never,
      async onConnect({ connectionParams = {}, extra }) {
        try {
          await authenticate(database, credentialsIn({ ...extra.request.headers, ...connectionParams }));
          return true;
        } catch (error) {
          if (error instanceof GlacisError) return false;
          throw toGraphQLError(error);
        }
      },
      async onSubscribe({ connectionParams = {}, extra }, _id, params) {
        try {
          const credentials = credentialsIn({ ...extra.request.headers, ...connectionParams });
          await limitRate(credentials.secret);
          // The key is checked for each operation, since it may be revoked while its socket is open.
          const actor = await authenticate(database, credentials);
          const enveloped = yoga.getEnveloped({ actor, params });
          const args: ExecutionArgs = {
            schema: enveloped.schema as ExecutionArgs['schema'],
            document: enveloped.parse(params.query) as ExecutionArgs['document'],
            operationName: params.operationName,
            variableValues: storableValue(params.variables) as typeof params.variables,
            contextValue: await enveloped.contextFactory(),
            rootValue: enveloped,
          };
          const mistakes = enveloped.validate(args.schema, args.document) as unknown[];
          return mistakes.length > 0 ? mistakes.map(toGraphQLError) : args;
        } catch (error) {
          return [toGraphQLError(error)];
        }
      },
    },
    sockets,
  );
  // A bad frame is the client's fault, and closes its socket. The library would print it as a fault of ours.
  sockets.on('connection', (socket) => socket.removeAllListeners('error').on('error', () => {}));
  return served;
}
