import type { ShareAudience, TemplateShare } from '../../db/generated/prisma/client.js';
import {
  readSharedTemplate,
  revokeShare,
  SHARE_LIST,
  type SharedTemplate,
  shareTemplate,
  updateShare,
} from '../../domain/templates/shares.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { rootConnection } from '../lists/list-fields.js';
import { attempt, DeletePayload, payloadType } from '../payloads.js';
import { TemplateType } from './template.js';

const AudienceEnum = describedEnum<ShareAudience>(
  'ShareAudience',
  'Who may read a shared template, besides its own team.',
  {
    UNLISTED: "Anyone with a key to this instance and the share's id.",
    USERS: 'The users named, with a key that is not pinned.',
    TEAMS: 'The members of the teams named.',
  },
);

const ShareType = builder.objectRef<TemplateShare & Partial<SharedTemplate>>('TemplateShare').implement({
  description: "A grant to read one of a team's templates, as it is at the time of reading.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'What recipients give to `sharedTemplate`.' }),
    audience: t.expose('audience', { type: AudienceEnum, description: 'Who may read it.' }),
    emails: t.exposeStringList('emails', { description: 'The users named.' }),
    teamIds: t.exposeIDList('teamIds', { description: 'The teams named.' }),
    ttl: t.exposeString('ttl', { nullable: true, description: 'How long it was to last. Null for no end.' }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime', nullable: true, description: 'Null for no end.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was first shared.' }),
    template: t.field({
      type: TemplateType,
      nullable: true,
      description: 'The template. Null if it was deleted a moment ago.',
      resolve: ({ template, templateId }) => template ?? templateId,
    }),
  }),
});

defineConnection(SHARE_LIST, {
  node: ShareType,
  find: (store, ids) => store.prisma.templateShare.findMany({ where: { id: { in: ids } } }),
  filter: (t) => ({ audiences: t.field({ type: [AudienceEnum], description: 'Who may read it.' }) }),
  sortFields: { CREATED: 'When it was first shared.' },
});

builder.queryFields((t) => ({
  templateShares: t.field(rootConnection(SHARE_LIST, 'What the team has shared, expired shares included.')),
}));

builder.queryField('sharedTemplate', (t) =>
  t.field({
    authScopes: { permission: 'read' },
    type: ShareType,
    nullable: true,
    description: 'A share by its id. Null if it is revoked, expired or not for you.',
    args: { id: t.arg.id({ required: true, description: "The share's id." }) },
    resolve: (_root, { id }, { actor }) => readSharedTemplate(actor, id),
  }),
);

const TermsInput = builder.inputType('ShareTerms', {
  description: 'With whom to share, and for how long.',
  fields: (t) => ({
    audience: t.field({ type: AudienceEnum, required: true, description: 'Who may read it.' }),
    emails: t.stringList({ description: 'For USERS: their addresses.' }),
    teams: t.stringList({ description: 'For TEAMS: their ids, or the names of your own.' }),
    ttl: t.string({ description: 'Like `30m` (minutes), `12h`, `7d`, `2w` or `3mo`, counted from now.' }),
  }),
});

const SharePayload = payloadType<{ share: TemplateShare }>(
  'TemplateSharePayload',
  'A share after a change.',
  (t) => ({
    share: t.expose('share', { type: ShareType, nullable: true, description: 'The share.' }),
  }),
);

const TERMS = { type: TermsInput, required: true, description: 'They replace any earlier ones.' } as const;
const SHARE_ID = { required: true, description: "The share's id, or its template's slug." } as const;

builder.mutationFields((t) => ({
  templateShare: t.field({
    authScopes: { permission: 'triage' },
    type: SharePayload,
    description:
      "Shares one of the team's own templates. A share that is in force keeps its id. For members.",
    args: {
      id: t.arg.id({ required: true, description: "The template's id or slug." }),
      terms: t.arg(TERMS),
    },
    resolve: (_root, { id, terms }, { actor }) =>
      attempt(async () => ({ share: await shareTemplate(actor, id, terms) })),
  }),
  templateShareUpdate: t.field({
    authScopes: { permission: 'triage' },
    type: SharePayload,
    description: 'Changes a share that is in force. Without a ttl, its end stays. For members.',
    args: { id: t.arg.id(SHARE_ID), terms: t.arg(TERMS) },
    resolve: (_root, { id, terms }, { actor }) =>
      attempt(async () => ({ share: await updateShare(actor, id, terms) })),
  }),
  templateShareRevoke: t.field({
    authScopes: { permission: 'triage' },
    type: DeletePayload,
    description: 'Ends a share at once. Sharing again gives a new id. For members.',
    args: { id: t.arg.id(SHARE_ID) },
    resolve: (_root, { id }, { actor }) =>
      attempt(async () => ({ deletedCount: await revokeShare(actor, id) })),
  }),
}));
