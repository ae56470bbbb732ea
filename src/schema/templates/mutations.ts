import {
  importTemplates,
  type UploadResult,
  uploadTemplates,
} from '../../domain/templates/import-templates.js';
import { deleteTemplate } from '../../domain/templates/store-templates.js';
import type { Refusal } from '../../importers/templates/template-files.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { ImportPayload } from '../imports/mutations.js';
import { loadAll, loadModel } from '../loaders.js';
import { attempt, DeletePayload, payloadType } from '../payloads.js';
import { ENCODING_ARGUMENT } from '../scalars.js';
import { loadTemplateByKey, TemplateType } from './template.js';

const RefusalKindEnum = describedEnum<Refusal['kind']>('TemplateRefusalKind', 'Why a file was not stored.', {
  INVALID: 'Its YAML is malformed or unsafe, or it lacks what a template needs.',
  NOT_A_TEMPLATE: 'It is some other file.',
  DUPLICATE: 'An earlier file of the same upload has its id.',
});

const RefusalType = builder.objectRef<Refusal>('TemplateRefusal').implement({
  description: 'A file that was not stored.',
  fields: (t) => ({
    kind: t.expose('kind', { type: RefusalKindEnum, description: 'The kind of reason.' }),
    file: t.exposeString('file', { description: 'Its directory and name. Empty if it was given neither.' }),
    line: t.exposeInt('line', { description: 'The line at fault, from 1.' }),
    reason: t.exposeString('reason', { description: 'What is wrong.' }),
  }),
});

const UploadPayload = payloadType<UploadResult>(
  'TemplatesUploadPayload',
  'What became of each file.',
  (t) => ({
    templates: t.field({
      type: [TemplateType],
      nullable: true,
      description: 'Those that are now stored, in the order given.',
      resolve: ({ keys }, _args, context) => keys && loadAll(loadTemplateByKey, context, keys),
    }),
    refusals: t.expose('refusals', { type: [RefusalType], nullable: true, description: 'The other files.' }),
    receipt: t.field({
      type: 'ImportReceipt',
      nullable: true,
      description: 'Its receipt.',
      resolve: ({ receiptId }, _args, context, info) => loadModel('ImportReceipt', receiptId, context, info),
    }),
  }),
);

export const FileInput = builder.inputType('TemplateFile', {
  description: 'One template to upload.',
  fields: (t) => ({
    source: t.field({ type: 'ImportContent', required: true, description: 'Its YAML.' }),
    directory: t.string({ description: 'The folder to file it under.' }),
    filename: t.string({ description: "Its file's name." }),
    aiMeta: t.field({ type: 'JSONObject', description: 'How it was written.' }),
  }),
});

builder.mutationFields((t) => ({
  templatesUpload: t.field({
    authScopes: { permission: 'import' },
    type: UploadPayload,
    description: "Stores the team's own templates. One with a known id is updated. For members.",
    args: {
      files: t.arg({
        type: [FileInput],
        required: true,
        description: 'A refused file does not hold up the rest.',
      }),
    },
    resolve: (_root, { files }, { actor }) => attempt(() => uploadTemplates(actor, files)),
  }),
  templatesImport: t.field({
    authScopes: { permission: 'import' },
    type: ImportPayload,
    description: 'Loads one template or, through the upload route, an archive of them. For members.',
    args: {
      content: t.arg({ type: 'ImportContent', required: true, description: 'YAML, or a zip or tar.gz.' }),
      encoding: t.arg.string(ENCODING_ARGUMENT),
      filename: t.arg.string({ description: "A single file's path." }),
      isPublic: t.arg.boolean({ description: 'Into the public library. For operators.' }),
      release: t.arg.string({
        description: "The library's release, if the archive's top folder does not say.",
      }),
    },
    resolve: (_root, request, { actor }) =>
      attempt(async () => ({ id: await importTemplates(actor, request) })),
  }),
  templateDelete: t.field({
    authScopes: { permission: 'triage' },
    type: DeletePayload,
    description: "Deletes one of the team's own templates, and its share. Findings stay. For members.",
    args: { id: t.arg.id({ required: true, description: 'Its id or its slug.' }) },
    resolve: (_root, { id }, { actor }) =>
      attempt(async () => ({ deletedCount: await deleteTemplate(actor, id) })),
  }),
}));
