import type { Definition } from '../../db/generated/prisma/client.js';
import { indexBy } from '../../primitives/collections.js';
import { notFound } from '../../primitives/errors.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';

export type LightDefinition = Omit<Definition, 'encodedSource'>;

/** One statement serves all of a finding's fields that come from its definition. */
export async function loadDefinition(context: Context, id: string): Promise<LightDefinition> {
  const definition = await context.batch('definition', id, async (ids) => {
    const rows = await context.actor.store.prisma.definition.findMany({
      where: { id: { in: ids } },
      omit: { encodedSource: true },
    });
    return indexBy(rows, (row) => row.id);
  });
  if (!definition) throw notFound('finding any more');
  return definition;
}

function loadEncodedSource(context: Context, id: string): Promise<string | null | undefined> {
  return context.batch('encoded source', id, async (ids) => {
    const rows = await context.actor.store.prisma.definition.findMany({
      where: { id: { in: ids } },
      select: { id: true, encodedSource: true },
    });
    return new Map(rows.map((row) => [row.id, row.encodedSource]));
  });
}

const ifStated = (description: string): { nullable: true; description: string } => ({
  nullable: true,
  description,
});

export const DefinitionType = builder.objectRef<LightDefinition>('FindingDefinition').implement({
  description: "What the scanner said about a finding's template. A field is null where it said nothing.",
  fields: (t) => ({
    protocol: t.exposeString('protocol', ifStated('Like `http`, `dns` or `tcp`.')),
    category: t.exposeString('category', ifStated("The template's folder under its protocol, like `cves`.")),
    authors: t.exposeStringList('authors', { description: 'In lower case.' }),
    description: t.exposeString('description', ifStated('What the weakness is.')),
    impact: t.exposeString('impact', ifStated('What it allows.')),
    remediation: t.exposeString('remediation', ifStated('How to fix it.')),
    references: t.exposeStringList('references', { description: 'Links to read more.' }),
    cweIds: t.exposeStringList('cweIds', { description: 'In upper case.' }),
    cpe: t.exposeString('cpe', ifStated('The affected product.')),
    cvssVector: t.exposeString('cvssVector', ifStated('The CVSS vector.')),
    cvssScore: t.exposeFloat('cvssScore', ifStated('From 0 to 10.')),
    epssScore: t.exposeFloat('epssScore', ifStated('The chance of exploitation, from 0 to 1.')),
    epssPercentile: t.exposeFloat('epssPercentile', ifStated('From 0 to 1.')),
    metadata: t.expose('metadata', { type: 'JSONObject', ...ifStated("The template's `metadata`.") }),
    path: t.exposeString('path', ifStated("The template's file on the scanning machine.")),
    url: t.exposeString('url', ifStated('Where the template is published.')),
    encodedSource: t.string({
      ...ifStated("The template's YAML in base64. nuclei leaves it out for signed templates."),
      resolve: ({ id }, _args, context) => loadEncodedSource(context, id),
    }),
  }),
});
