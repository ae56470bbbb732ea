import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context } from 'hono';
import type { Database } from '../db/database.js';
import { authenticate } from '../domain/access/authenticate.js';
import { GlacisError } from '../primitives/errors.js';
import { LIMITS } from '../primitives/limits.js';
import type { WireNaming } from '../primitives/wire-names.js';
import { HTTP_STATUSES, toErrorBody } from '../rest/errors.js';
import { buildOpenApi } from '../rest/openapi.js';
import { ROUTES } from '../rest/routes.js';
import { toWireJson } from '../rest/shapes.js';
import { credentialsIn } from './credentials.js';
import { graphiqlPage } from './graphiql.js';
import { toPublicError } from './public-errors.js';
import { readJsonBody, readTextBody, streamBody } from './request-body.js';
import { createRestExecutor } from './rest-executor.js';
import type { Yoga } from './yoga.js';

interface Environment {
  Bindings: HttpBindings;
}

function refuse(c: Context<Environment>, cause: unknown): Response {
  const error = toPublicError(cause);
  const { message, code } = error;
  const body =
    c.req.path === '/graphql' ? { errors: [{ message, extensions: { code } }] } : toErrorBody(error);
  return c.json(body, HTTP_STATUSES[code]);
}

export function createApp(database: Database, yoga: Yoga, naming: WireNaming): Hono<Environment> {
  const app = new Hono<Environment>({ strict: false });
  const executorFor = createRestExecutor();
  let openApi: object | undefined;

  app.onError((error, c) => refuse(c, error));
  app.notFound((c) => refuse(c, new GlacisError('NOT_FOUND', 'No such route. /openapi.json lists them.')));

  app.get('/', (c) => c.redirect('/graphql'));
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.get('/readyz', async (c) => {
    await database.pool.query('SELECT 1');
    return c.json({ status: 'ok' });
  });
  app.get('/openapi.json', (c) => c.json((openApi ??= buildOpenApi(ROUTES))));

  app.all('/graphql', async (c) => {
    const { incoming } = c.env;
    const credentials = credentialsIn(incoming.headers);
    const isApiCall = credentials.secret !== undefined && c.req.query('query') !== undefined;
    if (
      c.req.method === 'GET' &&
      !isApiCall &&
      (c.req.header('accept')?.includes('text/html') || c.req.url.endsWith('/graphql'))
    ) {
      return graphiqlPage(c.req.header('accept-encoding'));
    }
    const actor = await authenticate(database, credentials);
    const body = c.req.method === 'POST' ? await readTextBody(incoming) : undefined;
    return yoga.fetch(
      c.req.url,
      { method: c.req.method, headers: c.req.header(), body, signal: c.req.raw.signal },
      { actor },
    );
  });

  for (const route of ROUTES) {
    app.on(route.method, route.path.replace(/\{\w+\}/, ':id'), async (c) => {
      const { incoming } = c.env;
      const actor = await authenticate(database, credentialsIn(incoming.headers));
      const answer = await route.answer({
        id: c.req.param('id') ?? '',
        searchParams: new URL(c.req.url).searchParams,
        json: (maxBytes) => readJsonBody(incoming, maxBytes),
        stream: () => streamBody(incoming, LIMITS.importBytes, 'An import'),
        execute: executorFor(actor),
        naming,
      });
      return c.body(toWireJson(answer), 200, { 'Content-Type': 'application/json' });
    });
  }
  return app;
}
