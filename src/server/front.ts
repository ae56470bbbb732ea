// What every HTTP request passes before it is routed: an id, the rate limit, a log line and a measurement.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Database } from '../db/database.js';
import { requirePermission } from '../domain/access/actor.js';
import { authenticate } from '../domain/access/authenticate.js';
import { log } from '../primitives/log.js';
import { HTTP_STATUSES } from '../rest/errors.js';
import { credentialsIn } from './credentials.js';
import { createMetrics, routeOf } from './metrics.js';
import { refusalBody, toPublicError } from './public-errors.js';
import { RateLimitError, type RateLimit } from './rate-limit.js';

/** A proxy's id is kept, so that one request has one id in both logs. */
function identify(request: IncomingMessage, response: ServerResponse): string {
  const given = request.headers['x-request-id'];
  const requestId = typeof given === 'string' && /^[\w.-]{1,64}$/.test(given) ? given : randomUUID();
  request.headers['x-request-id'] = requestId;
  response.setHeader('X-Request-Id', requestId);
  return requestId;
}

export function createFront(
  database: Database,
  limitRate: RateLimit,
  route: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): RequestListener {
  const metrics = createMetrics(database);

  async function answer(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const credentials = credentialsIn(request.headers);
    await limitRate(credentials.secret);
    if (path !== '/metrics') return route(request, response);
    requirePermission(await authenticate(database, credentials), 'monitor');
    const { contentType, text } = await metrics.render();
    response.writeHead(200, { 'Content-Type': contentType }).end(text);
  }

  return (request, response) => {
    const startedAt = performance.now();
    const requestId = identify(request, response);
    const { method = '' } = request;
    const [path = ''] = (request.url ?? '').split('?');
    response.once('close', () => {
      const milliseconds = performance.now() - startedAt;
      const status = response.statusCode;
      metrics.observe(method, path, status, milliseconds / 1000);
      // The route, not the URL: a query or a share's id may be a secret.
      log.info(
        { requestId, method, route: routeOf(path), status, milliseconds: Math.round(milliseconds) },
        'request',
      );
    });
    answer(request, response, path).catch((cause: unknown) => {
      const error = toPublicError(cause, requestId);
      if (response.headersSent) return void response.destroy();
      if (error instanceof RateLimitError) response.setHeader('Retry-After', error.retryAfterSeconds);
      response.writeHead(HTTP_STATUSES[error.code], { 'Content-Type': 'application/json' });
      response.end(JSON.stringify(refusalBody(error, path)));
    });
  };
}
