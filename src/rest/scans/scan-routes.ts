import { z } from 'zod';
import { plural } from '../../primitives/text.js';
import type { ScanRecordFragment } from '../generated/operations.js';
import { pageOf, toPage } from '../lists/paging.js';
import { defineRoute, type Draft, type Route } from '../route.js';
import { Message, texts, timestamp, wireTime } from '../shapes.js';
import { found } from '../stored-documents.js';
import { NewName, runListVariables, RunsQuery } from './run-parameters.js';
import { ScheduleRecord, toScheduleRecord } from './schedule-record.js';

const ScanRecord = z
  .object({
    scan_id: z.string(),
    name: z.string(),
    status: z.string(),
    progress: z
      .number()
      .describe('In percent. An upload stays at 0 until it ends, since it does not say how much is to come.'),
    created_at: timestamp,
    updated_at: timestamp,
    completed_at: z.string().describe('Empty while it runs.'),
    scan_time_elapsed: z
      .string()
      .describe('Of its latest run, or from its first upload to its last, like `42s`.'),
    failure_reason: z.string(),
    total_target: z.int(),
    total_template: z.int(),
    total_scan: z.int().describe('Records read, or the checks of a scan that Glacis runs.'),
    total_result: z.int(),
    is_oss: z.boolean().describe('Uploaded from a scanner.'),
    is_cloud: z.boolean(),
    severity: z.record(z.string(), z.int()),
    total_inconclusive: z.int().optional().describe('Checks of its latest run that showed nothing.'),
    problems: texts.optional().describe('The first ten different reasons for that.'),
    schedule: ScheduleRecord.optional(),
  })
  .meta({ id: 'Scan' });

const Deleted = z.object({ message: z.string(), ok: z.boolean() });

function stateOf({ status, isImported, latestExecution: run }: ScanRecordFragment): {
  status: string;
  progress: number;
} {
  if (!run && !isImported) return { status: 'scheduled', progress: 0 };
  if (status === 'FINISHED') return { status: 'finished', progress: 100 };
  return {
    status: status.toLowerCase(),
    progress: run && run.status !== 'FINISHED' ? Math.floor((100 * run.doneCount) / run.checkCount) : 0,
  };
}

function toScanRecord(scan: ScanRecordFragment): Draft<z.output<typeof ScanRecord>> {
  const { summary, latestExecution: run } = scan;
  const ownRun = scan.isImported ? undefined : run;
  const endedAt = scan.finishedAt
    ? Date.parse(scan.finishedAt)
    : run
      ? Date.now()
      : Date.parse(scan.updatedAt);
  const elapsedMs = endedAt - Date.parse(run?.startedAt ?? scan.createdAt);
  return {
    scan_id: scan.id,
    name: scan.name,
    ...stateOf(scan),
    created_at: wireTime(scan.createdAt),
    updated_at: wireTime(scan.updatedAt),
    completed_at: wireTime(scan.finishedAt) ?? '',
    scan_time_elapsed: `${Math.round(elapsedMs / 1000)}s`,
    failure_reason: scan.failureReason ?? '',
    total_target: ownRun?.targetCount ?? summary.targetCount,
    total_template: ownRun?.templateCount ?? summary.templateCount,
    total_scan: ownRun?.checkCount ?? summary.recordCount,
    total_result: summary.findingCount,
    is_oss: scan.isImported,
    is_cloud: !scan.isImported,
    total_inconclusive: run?.inconclusiveCount,
    problems: run?.problems,
    schedule: scan.schedule && toScheduleRecord(scan.schedule),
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
      await execute('RenameScan', { id, name: body.name });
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
      await execute('DeleteScan', { id });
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
      const { deletedCount } = (await execute('DeleteScans', { ids: body.scan_ids })).scansDelete;
      return { message: `Deleted ${plural(deletedCount ?? 0, 'scan')}. The findings stay.`, ok: true };
    },
  }),
];
