import {
  decideRequest,
  findRequests,
  LATEST_REQUEST_ID,
  type RequestState,
  requestStatus,
} from '../../domain/findings/requests.js';
import { builder, optional } from '../builder.js';
import { describedEnum, FindingStatusEnum } from '../enums.js';
import { fromLink } from '../links.js';
import { byId, loadModel } from '../loaders.js';
import { attempt, payloadType } from '../payloads.js';
import { FindingType } from './finding.js';

const StateEnum = describedEnum<RequestState>('FindingRequestState', 'What has become of a request.', {
  WAITING: 'Nobody has decided yet.',
  APPROVED: 'The finding was given that status.',
  DECLINED: 'The finding was left as it was.',
  REPLACED: 'A newer request took its place.',
  LAPSED: 'The finding was closed in some other way first.',
});

export const RequestType = builder.loadableObjectRef('FindingRequest', byId(findRequests));

RequestType.implement({
  description: "A request that a finding's risk be accepted, or that it be called a false positive.",
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    status: t.expose('status', {
      type: FindingStatusEnum,
      description: 'What is asked for: ACCEPTED_RISK or FALSE_POSITIVE.',
    }),
    until: t.expose('until', {
      type: 'DateTime',
      ...optional('The end that is asked for. Null for a false positive.'),
    }),
    reason: t.exposeString('reason', { description: 'Why it is asked for.' }),
    user: t.field({
      type: 'User',
      ...optional('Who asked.'),
      resolve: ({ userId }, _args, context, info) => loadModel('User', userId, context, info),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When they asked.' }),
    state: t.expose('state', { type: StateEnum, description: 'What has become of it.' }),
    decidedBy: t.field({
      type: 'User',
      ...optional('Who approved or declined it, if anybody has.'),
      resolve: ({ decidedById }, _args, context, info) => loadModel('User', decidedById, context, info),
    }),
    decidedAt: t.expose('decidedAt', { type: 'DateTime', ...optional('When they did.') }),
    decisionReason: t.exposeString('decisionReason', optional('Why they did, if they said.')),
    finding: t.expose('findingId', {
      type: FindingType,
      ...optional('As it stands now. Null if it was deleted a moment ago.'),
    }),
  }),
});

builder.objectField(FindingType, 'latestRequest', (t) =>
  t.field({
    type: RequestType,
    ...optional('Whether it waits or has been decided. Null if nothing was ever asked for.'),
    ...fromLink(FindingType, LATEST_REQUEST_ID, {}, (id) => id),
  }),
);

const RequestPayload = payloadType<{ id: string }>(
  'FindingRequestPayload',
  'A request after a change.',
  (t) => ({
    request: t.expose('id', { type: RequestType, ...optional('The request.') }),
  }),
);

const FINDING_ID = { required: true, description: 'A live or accepted finding.' } as const;
const REASON = { required: true, description: 'Why, for whoever decides.' } as const;

builder.mutationFields((t) => ({
  findingRequestAcceptance: t.field({
    authScopes: { permission: 'fix' },
    type: RequestPayload,
    description: "Asks that a finding's risk be accepted, in place of any request that waits. For members.",
    args: {
      id: t.arg.id(FINDING_ID),
      until: t.arg({ type: 'DateTime', required: true, description: 'When the acceptance is to end.' }),
      reason: t.arg.string(REASON),
    },
    resolve: (_root, { id, ...wish }, { actor }) =>
      attempt(async () => ({ id: await requestStatus(actor, id, { ...wish, status: 'ACCEPTED_RISK' }) })),
  }),
  findingRequestFalsePositive: t.field({
    authScopes: { permission: 'fix' },
    type: RequestPayload,
    description:
      'Asks that a finding be called a false positive, in place of any request that waits. For members.',
    args: { id: t.arg.id(FINDING_ID), reason: t.arg.string(REASON) },
    resolve: (_root, { id, reason }, { actor }) =>
      attempt(async () => ({ id: await requestStatus(actor, id, { reason, status: 'FALSE_POSITIVE' }) })),
  }),
  findingRequestDecide: t.field({
    authScopes: { permission: 'triage' },
    type: RequestPayload,
    description:
      'Approves or declines a request that waits. For members who are not confined, and for admins if it is to accept priority 1 or 2.',
    args: {
      id: t.arg.id({ required: true, description: 'The request.' }),
      isApproved: t.arg.boolean({ required: true, description: 'False declines it.' }),
      reason: t.arg.string({ description: 'Why, for whoever asked.' }),
      until: t.arg({ type: 'DateTime', description: 'For an acceptance, another end than was asked for.' }),
    },
    resolve: (_root, { id, ...decision }, { actor }) =>
      attempt(async () => {
        await decideRequest(actor, id, decision);
        return { id };
      }),
  }),
}));
