import type { ObjectRef } from '@pothos/core';
import type { Definition } from '../../db/generated/prisma/client.js';
import type { DefinitionRow } from '../../domain/findings/finding-rows.js';
import type { Optional } from '../../primitives/collections.js';
import { builder, optional, type SchemaTypes } from '../builder.js';

type Lists = 'authors' | 'references' | 'cweIds';
type Description = Pick<Definition, Lists> &
  Optional<Omit<DefinitionRow, Lists | 'metadata'> & { metadata: unknown }>;

/** Adds the fields that a template and a scanner's report of one have in common. */
export function addDescriptionFields(type: ObjectRef<SchemaTypes, unknown, Description>): void {
  builder.objectFields(type, (t) => ({
    protocol: t.exposeString('protocol', optional('Like `http`, `dns` or `tcp`.')),
    category: t.exposeString('category', optional("The template's folder under its protocol, like `cves`.")),
    authors: t.exposeStringList('authors', { description: 'In lower case.' }),
    description: t.exposeString('description', optional('What the weakness is.')),
    impact: t.exposeString('impact', optional('What it allows.')),
    remediation: t.exposeString('remediation', optional('How to fix it.')),
    references: t.exposeStringList('references', { description: 'Links to read more.' }),
    cweIds: t.exposeStringList('cweIds', { description: 'In upper case.' }),
    cpe: t.exposeString('cpe', optional('The affected product.')),
    cvssVector: t.exposeString('cvssVector', optional('The CVSS vector.')),
    cvssScore: t.exposeFloat('cvssScore', optional('From 0 to 10.')),
    epssScore: t.exposeFloat('epssScore', optional('The chance of exploitation, from 0 to 1.')),
    epssPercentile: t.exposeFloat('epssPercentile', optional('From 0 to 1.')),
    metadata: t.expose('metadata', { type: 'JSONObject', ...optional("The template's `metadata`.") }),
  }));
}
