import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Database } from '../db/database.js';

export interface Metrics {
  requests: Histogram<'method' | 'route' | 'status'>;
  /** Gives all metrics in Prometheus's text format. */
  render(): Promise<{ contentType: string; text: string }>;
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
    requests,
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
