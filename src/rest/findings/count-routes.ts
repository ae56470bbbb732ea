import { z } from 'zod';
import { FindingFilters, toFindingFilter } from '../filters/finding-filters.js';
import type { FindingAttribute } from '../generated/operations.js';
import { pageOf, PAGING, toPage } from '../lists/paging.js';
import { oneOfKeys } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';

const FINDING_ATTRIBUTES: Record<string, FindingAttribute> = {
  template: 'TEMPLATE',
  severity: 'SEVERITY',
  vuln_status: 'STATUS',
  host: 'HOST',
  port: 'PORT',
  target: 'TARGET',
  labels: 'LABELS',
  tags: 'TAGS',
  category: 'CATEGORY',
};

const counts = z.record(z.string(), z.int());

export const findingCountRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/scans/results/filters',
    operationId: 'groupResults',
    summary: 'Count findings by one attribute',
    query: FindingFilters.extend({
      ...PAGING,
      type: oneOfKeys(FINDING_ATTRIBUTES).describe('What to count by.'),
    }),
    response: pageOf(
      z.object({ value: z.string(), name: z.string(), severity: z.string(), count: z.int() }),
    ).extend({
      new_matched: z.int().describe('Findings first seen in the last seven days.'),
    }),
    async handle({ query, execute }) {
      const filter = toFindingFilter(query);
      const { findingBuckets, findings } = await execute('BucketFindings', {
        groupBy: query.type,
        filter,
        newFilter: { ...filter, isNew: true },
        first: query.limit,
        offset: query.offset,
      });
      const buckets = findingBuckets.nodes.map((bucket) => ({
        ...bucket,
        severity: bucket.severity.toLowerCase(),
      }));
      return { ...toPage(buckets, findingBuckets.totalCount, query), new_matched: findings.totalCount };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/scans/results/stats',
    operationId: 'getResultStats',
    summary: 'Sum up findings',
    query: FindingFilters,
    response: z.object({
      message: z.string(),
      stats: z.object({
        total_count: z.int(),
        matched: z.int(),
        not_matched: z.int().describe('Those that their last conclusive check showed gone.'),
        cves: z.int().describe('Different CVEs.'),
        severity: counts,
        vuln_status: counts,
        total_scan: z.int(),
        total_target: z.int(),
        total_template: z.int(),
        total_regression: z.int(),
      }),
    }),
    async handle({ query, execute }) {
      const { findingStats } = await execute('GetFindingStats', { filter: toFindingFilter(query) });
      const { severities, statuses, ...totals } = findingStats;
      return {
        message: 'OK',
        stats: {
          ...totals,
          matched: totals.total_count - totals.not_matched,
          severity: Object.fromEntries(severities.map((each) => [each.severity.toLowerCase(), each.count])),
          vuln_status: Object.fromEntries(statuses.map((each) => [each.status.toLowerCase(), each.count])),
        },
      };
    },
  }),
];
