import { z } from 'zod';
import { plural } from '../../primitives/text.js';
import type { ScanRecordFragment } from '../generated/operations.js';
import { defineRoute, type Route } from '../route.js';
import { Message, pageOf, texts, timestamp, toPage, wireTime } from '../shapes.js';
import { found, succeeded } from '../stored-documents.js';
import { NewName, runListVariables, RunsQuery } from './run-parameters.js';

const ScanRecord = z
  .object({
    scan_id: z.string(),
    name: z.string(),
    status: z.string(),
    progress: z.number().describe('100 once finished, else 0: an upload does not say how much is to come.'),
    created_at: timestamp,
    updated_at: timestamp,
    completed_at: z.string().describe('Empty while it runs.'),
    scan_time_elapsed: z.string().describe('From its first upload to its last, like `42s`.'),
    failure_reason: z.string(),
    total_target: z.int(),
    total_template: z.int(),
    total_scan: z.int().describe('Records read.'),
    total_result: z.int(),
    is_oss: z.boolean().describe('Uploaded from a scanner.'),
    is_cloud: z.boolean(),
    severity: z.record(z.string(), z.int()),
  })
  .meta({ id: 'Scan' });

const Deleted = z.object({ message: z.string(), ok: z.boolean() });

function toScanRecord({ summary, ...scan }: ScanRecordFragment): z.output<typeof ScanRecord> {
  const elapsedMs = Date.parse(scan.finishedAt ?? scan.updatedAt) - Date.parse(scan.createdAt);
  return {
    scan_id: scan.id,
    name: scan.name,
    status: scan.status.toLowerCase(),
    progress: scan.status === 'FINISHED' ? 100 : 0,
    created_at: wireTime(scan.createdAt),
    updated_at: wireTime(scan.updatedAt),
    completed_at: wireTime(scan.finishedAt) ?? '',
    scan_time_elapsed: `${Math.round(elapsedMs / 1000)}s`,
    failure_reason: scan.failureReason ?? '',
    total_target: summary.targetCount,
    total_template: summary.templateCount,
    total_scan: summary.recordCount,
    total_result: summary.findingCount,
    is_oss: true,
    is_cloud: false,
    severity: Object.fromEntries(
      summary.severities.map(({ severity, count }) => [severity.toLowerCase(), count]),
    ),
  };
}

export const scanRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/scans',
    operationId: 'listScans',
    summary: "List the team's scans",
    query: RunsQuery,
    response: pageOf(ScanRecord),
    async handle({ query, searchParams, execute }) {
      const { nodes, totalCount } = (await execute('ListScans', runListVariables(query, searchParams))).scans;
      return toPage(nodes.map(toScanRecord), totalCount, query);
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/scans/{scan_id}',
    operationId: 'getScan',
    summary: 'Get a scan',
    response: ScanRecord,
    handle: async ({ id, execute }) => toScanRecord(found((await execute('GetScan', { id })).scan, 'scan')),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/scans/{scan_id}',
    operationId: 'renameScan',
    summary: 'Rename a scan',
    body: NewName,
    response: Message,
    async handle({ id, body, execute }) {
      succeeded((await execute('RenameScan', { id, name: body.name })).scanRename);
      return { message: 'Renamed the scan.' };
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/scans/{scan_id}',
    operationId: 'deleteScan',
    summary: 'Delete a scan, keeping its findings',
    response: Deleted,
    async handle({ id, execute }) {
      succeeded((await execute('DeleteScan', { id })).scanDelete);
      return { message: 'Deleted the scan. Its findings stay.', ok: true };
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/scans',
    operationId: 'deleteScans',
    summary: 'Delete several scans, keeping their findings',
    body: z.object({ scan_ids: texts }),
    params: { ids: 'scan_ids' },
    response: Deleted,
    async handle({ body, execute }) {
      const { deletedCount } = succeeded((await execute('DeleteScans', { ids: body.scan_ids })).scansDelete);
      return { message: `Deleted ${plural(deletedCount ?? 0, 'scan')}. The findings stay.`, ok: true };
    },
  }),
];
