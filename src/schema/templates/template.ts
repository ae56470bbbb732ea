import { Prisma, type Template } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { highlighter, type Highlight } from '../../domain/templates/highlights.js';
import { newSince } from '../../primitives/time.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { addDescriptionFields } from '../findings/definition.js';
import { SeverityEnum } from '../findings/enums.js';
import { sqlRowLoader } from '../rows.js';

/** The source is read only when asked for, and the words never are. */
export const UNLOADED = { source: true, words: true, nameWords: true } as const;

export const loadTemplates = sqlRowLoader(
  'template',
  rowFinder<Template>('template', Prisma.TemplateScalarFieldEnum, UNLOADED),
);

const loadSources = sqlRowLoader(
  'template source',
  rowFinder<Pick<Template, 'id' | 'source'>>('template', { id: true, source: true }),
);

/** A template that another team has shared comes with its source, which this team could not load. */
export async function sourceOf(
  context: Context,
  { id, source }: Pick<Template, 'id'> & Partial<Template>,
): Promise<string> {
  return Buffer.from(source ?? (await loadSources(context, id))?.source ?? []).toString();
}

const HighlightType = builder.objectRef<Highlight>('Highlight').implement({
  description: "Where a search's words are in one field.",
  fields: (t) => ({
    field: t.exposeString('field', { description: 'By its name in the query language.' }),
    fragments: t.exposeStringList('fragments', {
      description: 'HTML: the text is escaped, and the words are in `<mark>`.',
    }),
  }),
});

const ifStated = (description: string): { nullable: true; description: string } => ({
  nullable: true,
  description,
});

export const TemplateType = builder.prismaObject('Template', {
  description:
    "A check in nuclei's format: from the public library, or the team's own. A field is null where it says nothing.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    slug: t.exposeString('slug', {
      description: 'The id in its YAML. It compares without regard to letter case.',
    }),
    name: t.exposeString('name', { description: 'For people.' }),
    isPublic: t.boolean({
      description: 'Part of the library that all teams share.',
      resolve: ({ teamId }) => teamId === null,
    }),
    severity: t.expose('severity', { type: SeverityEnum, ...ifStated('Of what it finds.') }),
    tags: t.exposeStringList('tags', { description: 'In lower case.' }),
    cveIds: t.exposeStringList('cveIds', { description: 'The CVEs that it checks for, in upper case.' }),
    vendor: t.exposeString('vendor', ifStated('Of the product that it checks.')),
    product: t.exposeString('product', ifStated('The product that it checks.')),
    directory: t.exposeString('directory', ifStated('Its folder, like `http/cves/2021`.')),
    filename: t.exposeString('filename', ifStated("Its file's name.")),
    release: t.exposeString(
      'release',
      ifStated('The release of the library in which this version was first loaded.'),
    ),
    aiMeta: t.expose('aiMeta', {
      type: 'JSONObject',
      ...ifStated('How it was written, as its uploader said.'),
    }),
    digest: t.exposeString('digest', { description: 'The SHA-256 of its source.' }),
    source: t.string({
      description: 'Its YAML, exactly as loaded.',
      resolve: (template, _args, context) => sourceOf(context, template),
    }),
    highlights: t.field({
      type: [HighlightType],
      description: "Where a search's words are in it.",
      args: { query: t.arg.string({ required: true, description: 'As given to the filter.' }) },
      resolve: ({ slug, name, description, tags, authors, vendor, product }, { query }, context) =>
        context.once(`highlighter ${query}`, () => highlighter(query))({
          id: [slug],
          name: [name],
          description: [description],
          tags,
          author: authors,
          vendor: [vendor],
          product: [product],
        }),
    }),
    isNew: t.boolean({
      description: 'First loaded in the last seven days.',
      resolve: ({ createdAt }) => createdAt >= newSince(),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was first loaded.' }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime', description: 'When a load last changed it.' }),
  }),
});
addDescriptionFields(TemplateType);
