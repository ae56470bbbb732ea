import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Database } from '../db/database.js';
import { ROUTES } from '../rest/routes.js';

export interface Metrics {
  observe(method: string, path: string, status: number, seconds: number): void;
  /** In Prometheus's text format. */
  render(): Promise<{ contentType: string; text: string }>;
}

const PATTERNS = [
  '/graphql',
  '/openapi.json',
  '/healthz',
  '/readyz',
  '/metrics',
  ...ROUTES.map(({ path }) => path),
].map((path) => ({
  path,
  pattern: new RegExp(`^${path.replace(/\{\w+\}/, '[^/]+')}/?$`),
}));

/** The route that a path belongs to. A path itself may hold an id, and there is no end to them. */
export function routeOf(path: string): string {
  return PATTERNS.find(({ pattern }) => pattern.test(path))?.path ?? 'other';
}

export function createMetrics({ pool }: Database): Metrics {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const requests = new Histogram({
    name: 'glacis_http_request_duration_seconds',
    help: 'Requests by route and status.',
    labelNames: ['method', 'route', 'status'],
    registers: [registry],
  });
  const connections = new Gauge({
    name: 'glacis_database_connections',
    help: "This server's database connections, and the requests waiting for one.",
    labelNames: ['state'],
    registers: [registry],
  });
  const jobs = new Gauge({
    name: 'glacis_jobs',
    help: "The whole instance's jobs, by kind and state.",
    labelNames: ['kind', 'state'],
    registers: [registry],
  });

  return {
    observe: (method, path, status, seconds) =>
      requests.observe({ method, route: routeOf(path), status }, seconds),
    async render() {
      const { rows } = await pool.query<{ kind: string; state: string; count: number }>(`
        SELECT task_identifier AS kind, count(*)::int,
          CASE WHEN locked_at IS NOT NULL THEN 'running' WHEN attempts >= max_attempts THEN 'failed' ELSE 'waiting' END AS state
        FROM graphile_worker.jobs GROUP BY kind, state`);
      jobs.reset();
      for (const { count, ...labels } of rows) jobs.set(labels, count);
      connections.set({ state: 'open' }, pool.totalCount);
      connections.set({ state: 'idle' }, pool.idleCount);
      connections.set({ state: 'awaited' }, pool.waitingCount);
      return { contentType: registry.contentType, text: await registry.metrics() };
    },
  };
}
