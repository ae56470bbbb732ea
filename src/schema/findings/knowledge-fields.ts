// What a finding, and a fix too, learns from the template library and the feeds.
import type { ObjectRef } from '@pothos/core';
import { priorityOf } from '../../domain/filters/priority.js';
import { KNOWLEDGE, REMEDIATION, TEMPLATE, VULNERABILITIES } from '../../domain/findings/finding-links.js';
import type { FindingRow } from '../../domain/findings/finding-rows.js';
import { builder, optional, type SchemaTypes } from '../builder.js';
import { fromLink, linkedRows } from '../links.js';
import { TemplateType } from '../templates/template.js';
import { VulnerabilityType } from '../vulnerabilities/vulnerability.js';

type Described = Pick<FindingRow, 'definitionId' | 'severity'>;

export function addKnowledgeFields(type: ObjectRef<SchemaTypes, unknown, Described>): void {
  builder.objectFields(type, (t) => ({
    priority: t.int({
      description: '1 known to be exploited; 2 critical, or an EPSS of 0.1 or more; 3 high; 4 the rest.',
      ...fromLink(
        type,
        KNOWLEDGE,
        { columns: ['severity'] },
        (known, { severity }) => priorityOf(severity, known).tier,
      ),
    }),
    priorityReasons: t.stringList({
      description: 'Why it has that priority.',
      ...fromLink(
        type,
        KNOWLEDGE,
        { columns: ['severity'] },
        (known, { severity }) => priorityOf(severity, known).reasons,
      ),
    }),
    isKnownExploited: t.boolean({
      description:
        'One of its CVEs is in the KEV catalogue or, where that cannot say, its template is tagged `kev`.',
      ...fromLink(type, KNOWLEDGE, {}, (known) => known.isKnownExploited),
    }),
    epssScore: t.float({
      ...optional('The highest among its CVEs, or else what the scanner reported. Null if neither is known.'),
      ...fromLink(type, KNOWLEDGE, {}, (known) => known.epssScore),
    }),
    remediation: t.string({
      ...optional(
        "How to fix it: from its template, else the scanner's report, else its CVE. Null if none says.",
      ),
      ...fromLink(type, REMEDIATION, {}, (text) => text),
    }),
    template: t.field({
      type: TemplateType,
      ...optional("The team's own template with its id, or else the public one. Null until one is loaded."),
      ...linkedRows(TEMPLATE),
    }),
    vulnerabilities: t.field({
      type: [VulnerabilityType],
      description: 'Those of the CVEs that it or its template names which a feed knows.',
      ...linkedRows(VULNERABILITIES),
    }),
  }));
}
