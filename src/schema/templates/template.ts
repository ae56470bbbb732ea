import { ASSET_LIST, assetsThrough } from '../../domain/assets/asset-list.js';
import { FINDING_LIST, FINDINGS_OF_TEMPLATE } from '../../domain/findings/finding-list.js';
import { assessLoaded } from '../../domain/templates/assess-loaded.js';
import { type Highlight, highlighter } from '../../domain/templates/highlights.js';
import {
  findTemplates,
  findTemplatesByKey,
  findTemplateSources,
  type TemplateRow,
} from '../../domain/templates/template-rows.js';
import type { Assessment } from '../../engine/assess.js';
import { newSince } from '../../primitives/time.js';
import { builder, optional } from '../builder.js';
import type { Context } from '../context.js';
import { SeverityEnum } from '../enums.js';
import { linkedConnection } from '../lists/list-fields.js';
import { byId, byKey, loadAll, loader, loaderOf, oncePerField } from '../loaders.js';
import { loadVulnerability, VulnerabilityType } from '../vulnerabilities/vulnerability.js';
import { addDescriptionFields } from './description.js';

const loadSource = loader(byId(findTemplateSources));

/** A template that another team has shared comes with its source, which this team could not load. */
async function sourceOf(
  context: Context,
  { id, source }: TemplateRow & { source?: Uint8Array },
): Promise<string> {
  return Buffer.from(source ?? (await loadSource(context, id))?.source ?? []).toString();
}

const RetestabilityType = builder.objectRef<Assessment>('Retestability').implement({
  description: 'Whether Glacis can run a template itself. It is decided before anything is sent.',
  fields: (t) => ({
    isRetestable: t.boolean({
      description: 'It uses only what the engine supports.',
      resolve: ({ problem }) => !problem,
    }),
    reason: t.string({
      nullable: true,
      description: 'Why not. Null if it can.',
      resolve: ({ problem }) => problem?.reason,
    }),
    isIntrusive: t.exposeBoolean('isIntrusive', { description: 'It runs only when a request allows that.' }),
    requestCount: t.exposeInt('requestCount', {
      description: 'The most requests that it sends, redirects aside.',
    }),
  }),
});

const HighlightType = builder.objectRef<Highlight>('Highlight').implement({
  description: "Where a search's words are in one field.",
  fields: (t) => ({
    field: t.exposeString('field', { description: 'By its name in the query language.' }),
    fragments: t.exposeStringList('fragments', {
      description: 'HTML: the text is escaped, and the words are in `<mark>`.',
    }),
  }),
});

export const TemplateType = builder.loadableObjectRef('Template', byId(findTemplates));

TemplateType.implement({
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
    severity: t.expose('severity', { type: SeverityEnum, ...optional('Of what it finds.') }),
    tags: t.exposeStringList('tags', { description: 'In lower case.' }),
    cveIds: t.exposeStringList('cveIds', { description: 'The CVEs that it checks for, in upper case.' }),
    vendor: t.exposeString('vendor', optional('Of the product that it checks.')),
    product: t.exposeString('product', optional('The product that it checks.')),
    directory: t.exposeString('directory', optional('Its folder, like `http/cves/2021`.')),
    filename: t.exposeString('filename', optional("Its file's name.")),
    release: t.exposeString(
      'release',
      optional('The release of the library in which this version was first loaded.'),
    ),
    aiMeta: t.expose('aiMeta', {
      type: 'JSONObject',
      ...optional('How it was written, as its uploader said.'),
    }),
    isAwaitingAcceptance: t.exposeBoolean('isAwaitingAcceptance', {
      description:
        'An upload-only key has changed it. It does not run until `sourceAccept` is given its digest.',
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
      resolve: ({ slug, name, description, tags, authors, vendor, product }, { query }, context, info) =>
        oncePerField(context, info, () => highlighter(query))({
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
    retestability: t.field({
      type: RetestabilityType,
      description: 'Whether it can be retested, and why not.',
      resolve: async (template, _args, context) =>
        assessLoaded(context.actor.store, template.slug, await sourceOf(context, template)),
    }),
    vulnerabilities: t.field({
      type: [VulnerabilityType],
      description: 'Those of its CVEs that a feed knows.',
      resolve: ({ cveIds }, _args, context) => loadAll(loadVulnerability, context, cveIds),
    }),
    findings: t.field(
      linkedConnection(FINDING_LIST, FINDINGS_OF_TEMPLATE, "The team's findings with its id."),
    ),
    assets: t.field(
      linkedConnection(
        ASSET_LIST,
        assetsThrough(FINDINGS_OF_TEMPLATE),
        'The assets of those findings, whatever their status.',
      ),
    ),
  }),
});
addDescriptionFields(TemplateType);

export const loadTemplate = loaderOf(TemplateType);
export const loadTemplateByKey = loader(byKey(findTemplatesByKey, ({ key }) => key));
