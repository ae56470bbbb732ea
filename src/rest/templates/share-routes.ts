import { z } from 'zod';
import type { ShareAudience, ShareFragment, ShareTerms } from '../generated/operations.js';
import { paging, resultsOf } from '../lists/paging.js';
import { nonBlankText, oneOfKeys } from '../parameters.js';
import { defineRoute, type Draft, type Route } from '../route.js';
import { Message, optionalText, pickFields, texts, timestamp, wireTime } from '../shapes.js';
import { found } from '../stored-documents.js';
import { FIELDS, TemplateRecord, toTemplateRecord } from '../template-record.js';

const SHARE_TYPES: Record<ShareAudience, string> = {
  UNLISTED: 'unlisted',
  USERS: 'users',
  TEAMS: 'organization',
};
const AUDIENCES: Record<string, ShareAudience> = {
  unlisted: 'UNLISTED',
  users: 'USERS',
  organization: 'TEAMS',
  organizations: 'TEAMS',
};

const Grant = z.object({
  share_type: z.string(),
  ttl: optionalText,
  users_email: texts,
  organizations: texts,
});

const Share = Grant.extend({
  template_id: z.string().describe("The share's id, by which recipients read it."),
  origin_template_id: optionalText.describe("The id in the template's YAML."),
  expires_at: timestamp.optional(),
}).meta({ id: 'TemplateShare' });

const ShareReply = z.object({ message: z.string(), result: Share });

const Terms = z.object({
  template_id: z.string().nullish(),
  share_type: oneOfKeys(AUDIENCES),
  ttl: nonBlankText.nullish().describe('Like `30m` (minutes), `12h`, `7d`, `2w` or `3mo`.'),
  emails: texts.nullish(),
  organizations: texts.nullish().describe('Team ids, or the names of your own teams.'),
});

const TERM_PARAMS = { teams: 'organizations', email: 'emails' };

function toTerms(body: z.output<typeof Terms>): ShareTerms {
  return { audience: body.share_type, ttl: body.ttl, emails: body.emails, teams: body.organizations };
}

function toGrant({ audience, ttl, emails, teamIds }: ShareFragment): Draft<z.output<typeof Grant>> {
  return { share_type: SHARE_TYPES[audience], ttl, users_email: emails, organizations: teamIds };
}

function toShare(share: ShareFragment): Draft<z.output<typeof Share>> {
  return {
    ...toGrant(share),
    template_id: share.id,
    origin_template_id: share.template?.slug,
    expires_at: wireTime(share.expiresAt),
  };
}

export const shareRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/template/share/{template_id}',
    operationId: 'getSharedTemplate',
    summary: 'Get a shared template, by the id that sharing returned',
    query: z.object(FIELDS),
    response: z.object({ message: z.string(), result: TemplateRecord.extend(Grant.partial().shape) }),
    async handle({ id, query, execute, naming }) {
      const share = found((await execute('GetSharedTemplate', { id })).sharedTemplate, 'shared template');
      const record = toTemplateRecord(found(share.template, 'shared template'), naming);
      return {
        message: 'OK',
        result: pickFields(
          { ...record, ...toGrant(share), uri: share.id, template_type: 'shared' },
          query.fields,
        ),
      };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/template/share',
    operationId: 'listShares',
    summary: 'List what the team has shared',
    query: z.object(paging()),
    response: resultsOf(Share),
    async handle({ query, execute }) {
      const { nodes, totalCount } = (
        await execute('ListShares', { first: query.limit, offset: query.offset })
      ).templateShares;
      return { message: 'OK', count: nodes.length, total: totalCount, results: nodes.map(toShare) };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/template/share',
    operationId: 'shareTemplate',
    summary: "Share one of the team's own templates",
    body: Terms.extend({ template_id: z.string() }),
    params: TERM_PARAMS,
    response: ShareReply,
    async handle({ body, execute }) {
      const data = await execute('ShareTemplate', { id: body.template_id, terms: toTerms(body) });
      return {
        message: 'Shared the template.',
        result: toShare(found(data.templateShare.share, 'share')),
      };
    },
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/template/share/{template_id}',
    operationId: 'updateShare',
    summary: 'Change a share',
    body: Terms,
    params: TERM_PARAMS,
    response: ShareReply,
    async handle({ id, body, execute }) {
      const data = await execute('UpdateShare', { id, terms: toTerms(body) });
      return {
        message: 'Changed the share.',
        result: toShare(found(data.templateShareUpdate.share, 'share')),
      };
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/template/share/{template_id}',
    operationId: 'revokeShare',
    summary: 'Revoke a share',
    response: Message,
    async handle({ id, execute }) {
      await execute('RevokeShare', { id });
      return { message: 'Revoked the share.' };
    },
  }),
];
