import { FINDING_LIST, FINDINGS_OF_SCAN } from '../../domain/findings/finding-list.js';
import { RECEIPT_LIST, RECEIPTS_OF_SCAN } from '../../domain/imports/receipts.js';
import { SCAN } from '../../domain/imports/runs.js';
import { SCAN_LIST } from '../../domain/scans/run-lists.js';
import { SCAN_SUMMARY, type ScanSummary } from '../../domain/scans/run-summaries.js';
import { SEVERITIES } from '../../primitives/vocabulary.js';
import { builder, optional } from '../builder.js';
import { SeverityCountType } from '../findings/finding-figures.js';
import { loadLink } from '../links.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection, lookup, rootConnection } from '../lists/list-fields.js';
import { findModels } from '../loaders.js';
import { addRunFields, RUN_SORT_FIELDS, runFilterFields } from './run-fields.js';

const ScanSummaryType = builder.objectRef<ScanSummary>('ScanSummary').implement({
  description: 'A scan in figures. Findings count whatever their status is now.',
  fields: (t) => ({
    recordCount: t.exposeInt('recordCount', { description: 'Records that its imports read.' }),
    findingCount: t.exposeInt('findingCount', { description: 'Findings that it matched.' }),
    targetCount: t.exposeInt('targetCount', { description: 'Targets with a match.' }),
    templateCount: t.exposeInt('templateCount', { description: 'Templates with a match.' }),
    severities: t.field({
      type: [SeverityCountType],
      description: 'Its findings by severity, from critical down.',
      resolve: ({ bySeverity }) =>
        SEVERITIES.toReversed().map((severity) => ({ severity, count: bySeverity?.[severity] ?? 0 })),
    }),
  }),
});

const ScanType = builder.prismaObject('Scan', {
  description: 'One run of a scanner. It may arrive in several uploads.',
  fields: (t) => ({
    isImported: t.boolean({
      description: 'It came from a scanner, and has no templates and targets of its own.',

      resolve: ({ plan }) => plan === null,
    }),
    summary: t.field({
      authScopes: { permission: 'read' },
      type: ScanSummaryType,
      description: 'The scan in figures.',
      resolve: (run, _args, context) => loadLink(context, SCAN_SUMMARY, run),
    }),
    schedule: t.relation('schedule', {
      ...optional('Null if it has none.'),
      authScopes: { permission: 'read' },
    }),
    findings: t.field(linkedConnection(FINDING_LIST, FINDINGS_OF_SCAN, 'The findings that it matched.')),
    receipts: t.field(linkedConnection(RECEIPT_LIST, RECEIPTS_OF_SCAN, 'One for each of its uploads.')),
  }),
});
addRunFields(SCAN, ScanType);

defineConnection(SCAN_LIST, {
  node: ScanType,
  find: findModels('Scan'),
  filter: runFilterFields,
  sortFields: RUN_SORT_FIELDS,
});

builder.queryFields((t) => ({
  scans: t.field(rootConnection(SCAN_LIST, "The team's scans.")),
  scan: t.field(lookup(SCAN_LIST)),
}));
