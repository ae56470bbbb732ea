import { z } from 'zod';
import { LIMITS } from '../../primitives/limits.js';
import type { TemplateRefusalKind } from '../generated/operations.js';
import { Receipt } from '../imports/receipt.js';
import { paging, resultsOf } from '../lists/paging.js';
import { encoding, oneOfKeys, text } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { Message, pickFields } from '../shapes.js';
import { found } from '../stored-documents.js';
import { FIELDS, TemplateRecord, toTemplateRecord } from '../template-record.js';

const UploadedFile = z.object({
  template: z.string().nullish().describe('Its YAML.'),
  dir: z.string().nullish(),
  filename: z.string().nullish(),
  ai_meta: z
    .object({
      model_used: z.string().nullish(),
      is_prompt_by_human: z.boolean().nullish(),
      is_template_by_human: z.boolean().nullish(),
      prompt: z.string().nullish(),
    })
    .nullish(),
});

const COUNTERS: Record<TemplateRefusalKind, string> = {
  INVALID: 'invalid_templates',
  NOT_A_TEMPLATE: 'not_templates',
  DUPLICATE: 'insert_errors',
};

export const privateTemplateRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/v2/template/user/upload',
    operationId: 'uploadTemplates',
    summary: "Upload the team's own templates",
    maxBodyBytes: LIMITS.templateUploadBytes,
    body: z.object({ templates: z.array(UploadedFile) }),
    params: { files: 'templates' },
    response: z.object({
      total_files: z.int().describe('The sum of the four counters.'),
      inserted: z.int().describe('Stored, whether new, updated or unchanged.'),
      invalid_templates: z.int(),
      not_templates: z.int(),
      insert_errors: z.int().describe('Sound, but with the id of an earlier file of this upload.'),
      templates: z.array(TemplateRecord),
      rejected: z.array(
        z.object({ file: z.string(), line: z.int(), reason: z.string(), counted_as: z.string() }),
      ),
    }),
    async handle({ body, execute, naming }) {
      const files = body.templates.map((file) => ({
        source: file.template ?? '',
        directory: file.dir,
        filename: file.filename,
        aiMeta: file.ai_meta,
      }));
      const upload = (await execute('UploadTemplates', { files })).templatesUpload;
      const [templates, refusals] = [upload.templates ?? [], upload.refusals ?? []];
      const countOf = (kind: TemplateRefusalKind): number =>
        refusals.filter((refusal) => refusal.kind === kind).length;
      return {
        total_files: files.length,
        inserted: templates.length,
        invalid_templates: countOf('INVALID'),
        not_templates: countOf('NOT_A_TEMPLATE'),
        insert_errors: countOf('DUPLICATE'),
        templates: templates.map((template) => toTemplateRecord(template, naming)),
        rejected: refusals.map(({ kind, ...refusal }) => ({ ...refusal, counted_as: COUNTERS[kind] })),
      };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/import/templates',
    operationId: 'importTemplates',
    summary: 'Import a template, or an archive of them',
    query: z.object({
      encoding,
      scope: oneOfKeys({ private: false, public: true })
        .optional()
        .describe('`private` by default. `public` is for operators.'),
      filename: text("A single file's path."),
      release: text("The library's release."),
    }),
    upload: 'YAML, or a zip or tar.gz.',
    params: { content: undefined },
    response: Receipt,
    async handle(request) {
      const { scope: isPublic, filename, release } = request.query;
      const data = await request.execute('ImportTemplates', {
        content: request.stream(),
        encoding: request.query.encoding,
        isPublic,
        filename,
        release,
      });
      return found(data.templatesImport.receipt, 'receipt');
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/template',
    operationId: 'listPrivateTemplates',
    summary: "List the team's own templates",
    query: z.object({ ...FIELDS, ...paging() }),
    response: resultsOf(TemplateRecord),
    async handle({ query, execute, naming }) {
      const variables = { filter: { scope: 'PRIVATE' as const }, first: query.limit, offset: query.offset };
      const { nodes, totalCount } = (await execute('ListTemplates', variables)).templates;
      const results = nodes.map((template) => pickFields(toTemplateRecord(template, naming), query.fields));
      return { message: 'OK', count: results.length, total: totalCount, results };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/template/{template_id}',
    operationId: 'getPrivateTemplate',
    summary: "Get one of the team's own templates, by its id or uri",
    query: z.object(FIELDS),
    response: z.object({ message: z.string(), template: TemplateRecord }),
    async handle({ id, query, execute, naming }) {
      const { templates, template: byUri } = await execute('GetPrivateTemplate', { id, slug: id });
      const template = found(templates.nodes[0] ?? (byUri?.isPublic ? undefined : byUri), 'private template');
      return { message: 'OK', template: pickFields(toTemplateRecord(template, naming), query.fields) };
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/template/{template_id}',
    operationId: 'deleteTemplate',
    summary: "Delete one of the team's own templates",
    response: Message,
    async handle({ id, execute }) {
      await execute('DeleteTemplate', { id });
      return { message: 'Deleted the template.' };
    },
  }),
];
