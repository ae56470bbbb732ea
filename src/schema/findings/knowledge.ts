// The fields that a finding and a fix both get from the template library and the feeds.
import type { ObjectRef } from '@pothos/core';
import { sql } from '../../db/sql.js';
import { knowledgeWhere, type Knowledge } from '../../domain/filters/knowledge.js';
import { priorityOf } from '../../domain/filters/priority.js';
import { indexBy } from '../../primitives/collections.js';
import { notFound } from '../../primitives/errors.js';
import { distinct } from '../../primitives/text.js';
import type { Severity } from '../../primitives/vocabulary.js';
import { builder, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { projectionOf, reads, type Projection } from '../selection.js';
import { loadTemplates, TemplateType } from '../templates/template.js';
import { loadVulnerabilities, VulnerabilityType } from '../vulnerabilities/vulnerability.js';
import { loadDefinition } from './definition.js';

interface Described {
  definitionId: string;
  severity: Severity;
}

export async function loadKnowledge(context: Context, { definitionId }: Described): Promise<Knowledge> {
  const knowledge = await context.batch('knowledge', definitionId, async (ids) =>
    indexBy(
      await context.actor.store.query<Knowledge>(knowledgeWhere(sql`d.id = ANY(${ids}::uuid[])`)),
      ({ id }) => id,
    ),
  );
  if (!knowledge) throw notFound('finding any more');
  return knowledge;
}

export async function loadKnownVulnerabilities(
  context: Context,
  cveIds: string[],
  projection?: Projection,
): Promise<NonNullable<Awaited<ReturnType<typeof loadVulnerabilities>>>[]> {
  context.spendRows(cveIds.length);
  const found = await Promise.all(distinct(cveIds).map((id) => loadVulnerabilities(context, id, projection)));
  return found.filter((vulnerability) => vulnerability !== undefined);
}

async function loadRemediation(context: Context, described: Described): Promise<string | null | undefined> {
  const [{ templateId, cveIds }, definition] = await Promise.all([
    loadKnowledge(context, described),
    loadDefinition(context, described.definitionId),
  ]);
  const [template, vulnerabilities] = await Promise.all([
    loadTemplates(context, templateId),
    loadKnownVulnerabilities(context, cveIds),
  ]);
  return [template, definition, ...vulnerabilities].find((source) => source?.remediation)?.remediation;
}

export function addKnowledgeFields(type: ObjectRef<SchemaTypes, Described>): void {
  const extensions = reads('definitionId', 'severity');
  builder.objectFields(type, (t) => ({
    priority: t.int({
      description: '1 known to be exploited; 2 critical, or an EPSS of 0.1 or more; 3 high; 4 the rest.',
      extensions,
      resolve: async (row, _args, context) =>
        priorityOf(row.severity, await loadKnowledge(context, row)).tier,
    }),
    priorityReasons: t.stringList({
      description: 'Why it has that priority.',
      extensions,
      resolve: async (row, _args, context) =>
        priorityOf(row.severity, await loadKnowledge(context, row)).reasons,
    }),
    isKnownExploited: t.boolean({
      description:
        'One of its CVEs is in the KEV catalogue or, where that cannot say, its template is tagged `kev`.',
      extensions,
      resolve: async (row, _args, context) => (await loadKnowledge(context, row)).isKnownExploited,
    }),
    epssScore: t.float({
      nullable: true,
      description: 'The highest among its CVEs, or else what the scanner reported. Null if neither is known.',
      extensions,
      resolve: async (row, _args, context) => (await loadKnowledge(context, row)).epssScore,
    }),
    remediation: t.string({
      nullable: true,
      description:
        "How to fix it: from its template, else the scanner's report, else its CVE. Null if none says.",
      extensions,
      resolve: (row, _args, context) => loadRemediation(context, row),
    }),
    template: t.field({
      type: TemplateType,
      nullable: true,
      description: "The team's own template with its id, or else the public one. Null until one is loaded.",
      extensions,
      resolve: async (row, _args, context, info) =>
        loadTemplates(context, (await loadKnowledge(context, row)).templateId, projectionOf(info)),
    }),
    vulnerabilities: t.field({
      type: [VulnerabilityType],
      description: 'Those of the CVEs that it or its template names which a feed knows.',
      extensions,
      resolve: async (row, _args, context, info) =>
        loadKnownVulnerabilities(context, (await loadKnowledge(context, row)).cveIds, projectionOf(info)),
    }),
  }));
}
