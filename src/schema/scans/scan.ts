import { FINDING_LIST, FINDINGS_OF_SCAN } from '../../domain/findings/finding-list.js';
import { RECEIPT_LIST, RECEIPTS_OF_SCAN } from '../../domain/imports/receipts.js';
import { SCAN } from '../../domain/imports/runs.js';
import { SCAN_LIST } from '../../domain/scans/run-lists.js';
import { SCAN_SUMMARY, type ScanSummary } from '../../domain/scans/run-summaries.js';
import { SEVERITIES } from '../../primitives/vocabulary.js';
import { builder, optional } from '../builder.js';
import { SeverityCountType } from '../findings/finding-figures.js';
import { defineConnection, linkedConnection, lookup, rootConnection } from '../lists/connections.js';
import { findModels, subqueryLoader } from '../loaders.js';
import { addRunFields, RUN_SORT_FIELDS, runFilterFields } from './run-fields.js';

const loadSummary = subqueryLoader<ScanSummary>(SCAN_SUMMARY, 'scan');

const ScanSummaryType = builder.objectRef<Partial<ScanSummary>>('ScanSummary').implement({
  description: 'A scan in figures. Findings count whatever their status is now.',
  fields: (t) => ({
    recordCount: t.int({
      description: 'Records that its imports read.',
      resolve: ({ recordCount }) => recordCount ?? 0,
    }),
    findingCount: t.int({
      description: 'Findings that it matched.',
      resolve: ({ findingCount }) => findingCount ?? 0,
    }),
    targetCount: t.int({
      description: 'Targets with a match.',
      resolve: ({ targetCount }) => targetCount ?? 0,
    }),
    templateCount: t.int({
      description: 'Templates with a match.',
      resolve: ({ templateCount }) => templateCount ?? 0,
    }),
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
      resolve: async ({ id }, _args, context) => (await loadSummary(context, id)) ?? {},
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
