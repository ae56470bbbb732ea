import type { ObjectRef } from '@pothos/core';
import { Prisma, type Definition } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { sql } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { notFound } from '../../primitives/errors.js';
import { builder, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { sqlRowLoader } from '../rows.js';

export type LightDefinition = Omit<Definition, 'encodedSource'> & { hasSource: boolean };

const loadDefinitions = sqlRowLoader(
  'definition',
  rowFinder<Definition & LightDefinition>(
    'definition',
    Prisma.DefinitionScalarFieldEnum,
    { encodedSource: true },
    sql`r.encoded_source IS NOT NULL AS "hasSource"`,
  ),
);

const loadSources = sqlRowLoader(
  'definition source',
  rowFinder<Pick<Definition, 'id' | 'encodedSource'>>('definition', { id: true, encodedSource: true }),
);

export async function loadDefinition(context: Context, id: string): Promise<LightDefinition> {
  const definition = await loadDefinitions(context, id);
  if (!definition) throw notFound('finding any more');
  return definition;
}

const ifStated = (description: string): { nullable: true; description: string } => ({
  nullable: true,
  description,
});

type Lists = 'authors' | 'references' | 'cweIds';
type Description = Pick<Definition, Lists> &
  Optional<Omit<LightDefinition, Lists | 'teamId' | 'metadata'> & { metadata: unknown }>;

/** What a definition and a template have in common. */
export function addDescriptionFields(type: ObjectRef<SchemaTypes, Description>): void {
  builder.objectFields(type, (t) => ({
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
  }));
}

export const DefinitionType = builder.objectRef<LightDefinition>('FindingDefinition').implement({
  description: "What the scanner said about a finding's template. A field is null where it said nothing.",
  fields: (t) => ({
    path: t.exposeString('path', ifStated("The template's file on the scanning machine.")),
    url: t.exposeString('url', ifStated('Where the template is published.')),
    encodedSource: t.string({
      ...ifStated("The template's YAML in base64. nuclei leaves it out for signed templates."),
      resolve: ({ id, hasSource }, _args, context) =>
        hasSource ? loadSources(context, id).then((row) => row?.encodedSource) : null,
    }),
  }),
});
addDescriptionFields(DefinitionType);
