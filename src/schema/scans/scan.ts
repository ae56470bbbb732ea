import { Prisma, type Scan } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { SCAN_LIST, type ScanFilter } from '../../domain/scans/run-lists.js';
import { SCAN_SUMMARY, type ScanSummary } from '../../domain/scans/run-summaries.js';
import { SEVERITIES, type Severity } from '../../primitives/vocabulary.js';
import { builder } from '../builder.js';
import { SeverityEnum } from '../findings/enums.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES } from '../lists/inputs.js';
import { computeFor, sqlRowLoader } from '../rows.js';
import { addRunFields, RUN_SORT_FIELDS, runFilterFields } from './run-fields.js';

export const loadScans = sqlRowLoader('scan', rowFinder<Scan>('scan', Prisma.ScanScalarFieldEnum));

export const SeverityCountType = builder
  .objectRef<{ severity: Severity; count: number }>('SeverityCount')
  .implement({
    description: 'How many findings have one severity.',
    fields: (t) => ({
      severity: t.expose('severity', { type: SeverityEnum, description: 'The severity.' }),
      count: t.exposeInt('count', { description: 'How many.' }),
    }),
  });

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

export const ScanType = builder.prismaObject('Scan', {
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
      resolve: async ({ id }, _args, context) =>
        (await computeFor<ScanSummary>(context, 'scan summary', { table: 'scan', id }, SCAN_SUMMARY)) ?? {},
    }),
  }),
});
addRunFields(ScanType);

export const scanConnection = defineConnection({
  name: 'Scan',
  node: ScanType,
  load: loadScans,
  list: SCAN_LIST,
  filter: builder
    .inputRef<ScanFilter>('ScanFilter')
    .implement({ description: FILTER_RULES, fields: runFilterFields }),
  sortFields: RUN_SORT_FIELDS,
});

scanConnection.addToQuery('scans', "The team's scans.");
scanConnection.addLookup('scan');
