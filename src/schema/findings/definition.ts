import { sourcesOfDefinitions } from '../../domain/checks/template-sources.js';
import { acceptSource, digestOfSource } from '../../domain/checks/upload-key-sources.js';
import type { DefinitionRow } from '../../domain/findings/finding-rows.js';
import { builder, optional } from '../builder.js';
import { byId, loader } from '../loaders.js';
import { reading } from '../look-ahead.js';
import { attempt, payloadType } from '../payloads.js';
import { addDescriptionFields } from '../templates/description.js';

const loadRunningSource = loader(
  byId(async (store, ids) =>
    [...(await sourcesOfDefinitions(store, ids))].map(([id, { source }]) => ({ id, source })),
  ),
);
const loadSource = loader(
  byId(({ prisma }, ids) =>
    prisma.definition.findMany({ where: { id: { in: ids } }, select: { id: true, encodedSource: true } }),
  ),
);

export const DefinitionType = builder.objectRef<DefinitionRow>('FindingDefinition');

DefinitionType.implement({
  description: "What the scanner said about a finding's template. A field is null where it said nothing.",
  fields: (t) => ({
    path: t.exposeString('path', optional("The template's file on the scanning machine.")),
    url: t.exposeString('url', optional('Where the template is published.')),
    unacceptedDigest: t.string({
      ...optional(
        'The SHA-256 of a source that an upload-only key sent, and that retests do not run. `sourceAccept` takes it.',
      ),
      async resolve({ id, hasSource, isFromUploadKey }, _args, context) {
        if (!hasSource || !isFromUploadKey) return null;
        const [sent, running] = await Promise.all([loadSource(context, id), loadRunningSource(context, id)]);
        const encoded = sent?.encodedSource ?? '';
        return running?.source?.equals(Buffer.from(encoded, 'base64')) ? null : digestOfSource(encoded);
      },
    }),
    encodedSource: t.string({
      ...optional("The template's YAML in base64. nuclei leaves it out for signed templates."),
      ...reading(DefinitionType, ['id', 'hasSource'], ({ id, hasSource }, _args, context) =>
        hasSource ? loadSource(context, id).then((row) => row?.encodedSource) : null,
      ),
    }),
  }),
});
addDescriptionFields(DefinitionType);

const AcceptPayload = payloadType<{ digest: string }>(
  'SourceAcceptPayload',
  'A source that was accepted.',
  (t) => ({
    digest: t.exposeString('digest', { nullable: true, description: 'Its SHA-256.' }),
  }),
);

builder.mutationField('sourceAccept', (t) =>
  t.field({
    authScopes: { permission: 'triage' },
    type: AcceptPayload,
    description:
      "Makes a template's source that an upload-only key sent count as a member's own. For members.",
    args: {
      digest: t.arg.string({
        required: true,
        description: '`FindingDefinition.unacceptedDigest` or `Template.digest`.',
      }),
    },
    resolve: (_root, { digest }, { actor }) =>
      attempt(() => acceptSource(actor, digest).then(() => ({ digest }))),
  }),
);
