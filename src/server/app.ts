import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import type { Database } from '../db/database.js';
import { authenticate } from '../domain/access/authenticate.js';
import { codeOf, GlacisError } from '../primitives/errors.js';
import { LIMITS } from '../primitives/limits.js';
import { log } from '../primitives/log.js';
import { HTTP_STATUSES } from '../rest/errors.js';
import { buildOpenApi } from '../rest/openapi.js';
import { Download } from '../rest/route.js';
import { ROUTES } from '../rest/routes.js';
import { toWireJson } from '../rest/shapes.js';
import type { WireNaming } from '../rest/wire-names.js';
import { mountBackup } from './backup-route.js';
import { credentialsIn } from './credentials.js';
import { graphiqlPage } from './graphiql.js';
import { refusalBody, toPublicError } from './public-errors.js';
import { readJsonBody, readTextBody, streamBody } from './request-body.js';
import { createRestExecutor } from './rest-executor.js';
import type { Yoga } from './yoga.js';

interface Environment {
  Bindings: HttpBindings;
}

function refuse(c: Context<Environment>, cause: unknown): Response {
  const error = toPublicError(cause, c.env.incoming.headers['x-request-id']?.toString());
  return c.json(refusalBody(error, c.req.path), HTTP_STATUSES[error.code]);
}

/** A failure on the way cuts the connection, so that part of a file never passes for the whole. */
async function sendDownload(
  outgoing: ServerResponse,
  { filename, contentType, chunks }: Download,
): Promise<Response> {
  outgoing.writeHead(200, {
    'Content-Type': `${contentType}; charset=utf-8`,
    'Content-Disposition': `attachment; filename="${filename}"`,
    'X-Content-Type-Options': 'nosniff',
  });
  await pipeline(chunks, outgoing).catch((err: unknown) => {
    if (codeOf(err) !== 'ERR_STREAM_PREMATURE_CLOSE') log.error({ err }, 'an export broke off');
  });
  return RESPONSE_ALREADY_SENT;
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

  mountBackup(app, database);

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
      if (answer instanceof Download) return sendDownload(c.env.outgoing, answer);
      const body = Buffer.from(toWireJson(answer));
      // A Response would first turn it into a stream.
      c.env.outgoing
        .writeHead(200, { 'Content-Type': 'application/json', 'Content-Length': body.length })
        .end(body);
      return RESPONSE_ALREADY_SENT;
    });
  }
  return app;
}
