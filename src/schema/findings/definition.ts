import type { TeamStore } from '../../db/team-store.js';
import { sourcesOfDefinitions } from '../../domain/checks/template-sources.js';
import { acceptSource, digestOfSource } from '../../domain/checks/upload-key-sources.js';
import { findKnowledge } from '../../domain/filters/knowledge.js';
import { type DefinitionRow, findDefinitions } from '../../domain/findings/finding-rows.js';
import { builder, optional } from '../builder.js';
import type { Context } from '../context.js';
import { byId, loader } from '../loaders.js';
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

/** A definition outlasts its last finding by longer than an operation takes. */
function definitionLoader<Row extends { id: string }>(
  find: (store: TeamStore, ids: string[]) => Promise<Row[]>,
): (context: Context, finding: { definitionId: string }) => Promise<Row> {
  const load = loader(byId(find));
  return async (context, { definitionId }) => {
    const row = await load(context, definitionId);
    if (!row) throw new Error(`The definition ${definitionId} is gone.`);
    return row;
  };
}

export const loadDefinition = definitionLoader(findDefinitions);
export const loadKnowledge = definitionLoader(findKnowledge);

export const DefinitionType = builder.objectRef<DefinitionRow>('FindingDefinition').implement({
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
      resolve: ({ id, hasSource }, _args, context) =>
        hasSource ? loadSource(context, id).then((row) => row?.encodedSource) : null,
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
