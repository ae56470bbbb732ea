import type {
  DeliveryStatus,
  Webhook,
  WebhookEvent,
  WebhookFormat,
} from '../../db/generated/prisma/client.js';
import {
  createWebhook,
  deleteWebhook,
  DELIVERIES_OF_WEBHOOK,
  DELIVERY_LIST,
  listWebhooks,
  setWebhookUrl,
} from '../../domain/webhooks/webhooks.js';
import { shownPart } from '../../primitives/secrets.js';
import { builder } from '../builder.js';
import { describedEnum, SeverityEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection } from '../lists/list-fields.js';
import { findModels } from '../loaders.js';
import { attempt, DeletePayload, payloadType } from '../payloads.js';

const EventEnum = describedEnum<WebhookEvent>('WebhookEvent', 'What a webhook can be told of.', {
  FINDING_CREATED: 'New findings.',
  FINDING_FIXED: 'Findings that a check or a person marked fixed.',
  FINDING_REGRESSED: 'Fixed findings that have matched again since.',
  FINDING_REOPENED:
    'Findings that are live again without that: a person reopened them, or their fix was taken back.',
  FINDING_DUE_SOON: 'Findings whose deadline is three days away or less. Once for each.',
  FINDING_OVERDUE: 'Findings whose deadline has passed. Once for each.',
  RETEST_FINISHED: 'Retests, whatever their verdict.',
  SCAN_FINISHED: 'A run of a scan, or one upload to it, has ended.',
  LEAK_CREATED: 'How many leaks are new, and nothing of what they hold.',
});

const FormatEnum = describedEnum<WebhookFormat>('WebhookFormat', 'What a message looks like.', {
  JSON: '`{type, timestamp, data}`, signed to the Standard Webhooks scheme.',
  SLACK: '`{text}`, as Slack and its like take.',
});

const StatusEnum = describedEnum<DeliveryStatus>('DeliveryStatus', 'How far a message has got.', {
  GATHERING: 'More events may still join it.',
  SENDING: 'It is being sent, or waits to be tried again.',
  DELIVERED: 'The receiver answered with a 2xx.',
  FAILED: 'It has been given up.',
});

export const WebhookType = builder.prismaObject('Webhook', {
  description: 'An address that is told of events. Its secret is never given out.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    name: t.exposeString('name', { description: 'For people.' }),
    origin: t.string({
      description: 'Its address without the path, which may be a secret.',
      resolve: ({ url }) => new URL(shownPart(url)).origin,
    }),
    format: t.expose('format', { type: FormatEnum, description: 'What its messages look like.' }),
    events: t.expose('events', { type: [EventEnum], description: 'What it is told of.' }),
    severities: t.expose('severities', {
      type: [SeverityEnum],
      description: 'Only findings of these. Empty for all.',
    }),
    priorities: t.exposeIntList('priorities', { description: 'Only findings of these. Empty for all.' }),
    deliveries: t.field(linkedConnection(DELIVERY_LIST, DELIVERIES_OF_WEBHOOK, 'Its delivery log.')),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
  }),
});

const DeliveryType = builder.prismaObject('WebhookDelivery', {
  description: 'One message to a webhook.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Its `webhook-id` header.' }),
    event: t.expose('event', { type: EventEnum, description: 'What it tells of.' }),
    count: t.exposeInt('count', { description: 'How many such events it sums up.' }),
    status: t.expose('status', { type: StatusEnum, description: 'How far it has got.' }),
    attempts: t.exposeInt('attempts', { description: 'How often it has been tried.' }),
    responseStatus: t.exposeInt('responseStatus', {
      nullable: true,
      description: "The latest attempt's HTTP status, if any.",
    }),
    failure: t.exposeString('failure', {
      nullable: true,
      description: 'Why the latest attempt failed. Null if it did not.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When its first event happened.' }),
    attemptedAt: t.expose('attemptedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null until it has been tried.',
    }),
  }),
});

defineConnection(DELIVERY_LIST, {
  node: DeliveryType,
  find: findModels('WebhookDelivery'),
  filter: (t) => ({ statuses: t.field({ type: [StatusEnum], description: 'Statuses.' }) }),
  sortFields: { CREATED: 'When its first event happened.' },
});

builder.queryField('webhooks', (t) =>
  t.field({
    authScopes: { permission: 'administer' },
    type: [WebhookType],
    description: "The team's webhooks. For admins.",
    resolve: (_root, _args, { actor }) => listWebhooks(actor),
  }),
);

const WebhookInput = builder.inputType('WebhookInput', {
  description: 'A new webhook.',
  fields: (t) => ({
    name: t.string({ required: true, description: 'For people.' }),
    url: t.string({
      required: true,
      description: "An http or https address that is public, or in the team's scope.",
    }),
    events: t.field({ type: [EventEnum], required: true, description: 'What to tell it of.' }),
    secret: t.string({ description: 'At least 24 random bytes in base64, to sign with. SLACK needs none.' }),
    format: t.field({ type: FormatEnum, description: 'JSON by default.' }),
    severities: t.field({ type: [SeverityEnum], description: 'Only findings of these, and their retests.' }),
    owners: t.stringList({ description: 'Only findings of the owners with these names, and their retests.' }),
    priorities: t.intList({ description: 'Only findings of these, from 1 to 4, and their retests.' }),
  }),
});

const WebhookPayload = payloadType<{ webhook: Webhook }>(
  'WebhookPayload',
  'A webhook after a change.',
  (t) => ({
    webhook: t.expose('webhook', { type: WebhookType, nullable: true, description: 'The webhook.' }),
  }),
);

builder.mutationFields((t) => ({
  webhookCreate: t.field({
    authScopes: { permission: 'administer' },
    type: WebhookPayload,
    description: 'Makes a webhook. For admins.',
    args: { input: t.arg({ type: WebhookInput, required: true, description: 'The webhook.' }) },
    resolve: (_root, { input }, { actor }) =>
      attempt(async () => ({ webhook: await createWebhook(actor, input) })),
  }),
  webhookSetUrl: t.field({
    authScopes: { permission: 'administer' },
    type: WebhookPayload,
    description:
      'Gives a webhook another address and secret. Its log and what is still to be sent stay. For admins.',
    args: {
      id: t.arg.id({ required: true, description: 'The webhook.' }),
      url: t.arg.string({ required: true, description: 'As for a new webhook.' }),
      secret: t.arg.string({ description: 'As for a new webhook.' }),
    },
    resolve: (_root, { id, ...request }, { actor }) =>
      attempt(async () => ({ webhook: await setWebhookUrl(actor, id, request) })),
  }),
  webhookDelete: t.field({
    authScopes: { permission: 'administer' },
    type: DeletePayload,
    description: 'Deletes a webhook, with its log and whatever was still to be sent. For admins.',
    args: { id: t.arg.id({ required: true, description: 'The webhook.' }) },
    resolve: (_root, { id }, { actor }) =>
      attempt(async () => ({ deletedCount: await deleteWebhook(actor, id) })),
  }),
}));
