import type { Tunnel } from '../../db/generated/prisma/client.js';
import {
  checkTunnel,
  createTunnel,
  deleteTunnel,
  listTunnels,
  renameTunnel,
  setTunnelUrl,
  shownAddress,
} from '../../domain/network/tunnels.js';
import { builder } from '../builder.js';
import { attempt, DeletePayload, payloadType } from '../payloads.js';

const TunnelType = builder.prismaObject('Tunnel', {
  description: 'A named SOCKS5 proxy, through which retests reach a private network.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    name: t.exposeString('name', { description: 'For people.' }),
    url: t.string({ description: 'Its address, without the password.', resolve: shownAddress }),
    isHealthy: t.boolean({
      nullable: true,
      description: 'Whether it answered its latest check. Null until it has been checked.',
      resolve: ({ checkedAt, checkFailure }) => checkedAt && checkFailure === null,
    }),
    checkFailure: t.exposeString('checkFailure', { nullable: true, description: 'Why not. Null if it did.' }),
    checkedAt: t.expose('checkedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null until it has been checked.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was registered.' }),
  }),
});

builder.queryField('tunnels', (t) =>
  t.field({
    authScopes: { permission: 'read' },
    type: [TunnelType],
    description: "The team's tunnels.",
    resolve: (_root, _args, { actor }) => listTunnels(actor),
  }),
);

const TunnelInput = builder.inputType('TunnelInput', {
  description: 'A new tunnel. Its address needs no scope entry, and never becomes a target.',
  fields: (t) => ({
    name: t.string({ required: true, description: "Unlike that of the team's other tunnels." }),
    url: t.string({
      required: true,
      description: '`socks5://host:port`, or `socks5://user:password@host:port`.',
    }),
  }),
});

const TunnelPayload = payloadType<{ tunnel: Tunnel }>('TunnelPayload', 'A tunnel after a change.', (t) => ({
  tunnel: t.expose('tunnel', { type: TunnelType, nullable: true, description: 'The tunnel.' }),
}));

const ID = { required: true, description: 'The tunnel.' } as const;

builder.mutationFields((t) => ({
  tunnelCreate: t.field({
    authScopes: { permission: 'operate' },
    type: TunnelPayload,
    description: 'Registers a tunnel for the team. For operators.',
    args: { input: t.arg({ type: TunnelInput, required: true, description: 'The tunnel.' }) },
    resolve: (_root, { input }, { actor }) =>
      attempt(async () => ({ tunnel: await createTunnel(actor, input) })),
  }),
  tunnelRename: t.field({
    authScopes: { permission: 'triage' },
    type: TunnelPayload,
    description: 'Renames a tunnel. For members.',
    args: { id: t.arg.id(ID), name: t.arg.string({ required: true, description: 'The new name.' }) },
    resolve: (_root, { id, name }, { actor }) =>
      attempt(async () => ({ tunnel: await renameTunnel(actor, id, name) })),
  }),
  tunnelSetUrl: t.field({
    authScopes: { permission: 'operate' },
    type: TunnelPayload,
    description:
      'Gives a tunnel another address or password. What remembers the tunnel keeps it. For operators.',
    args: { id: t.arg.id(ID), url: t.arg.string({ required: true, description: 'As for a new tunnel.' }) },
    resolve: (_root, { id, url }, { actor }) =>
      attempt(async () => ({ tunnel: await setTunnelUrl(actor, id, url) })),
  }),
  tunnelCheck: t.field({
    authScopes: { permission: 'triage' },
    type: TunnelPayload,
    description: 'Greets the proxy and logs in, to see whether it is healthy. For members.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, { actor }) => attempt(async () => ({ tunnel: await checkTunnel(actor, id) })),
  }),
  tunnelDelete: t.field({
    authScopes: { permission: 'operate' },
    type: DeletePayload,
    description: 'Deletes a tunnel. A finding that remembers it must be given another route. For operators.',
    args: { id: t.arg.id(ID) },
    resolve: (_root, { id }, { actor }) =>
      attempt(async () => ({ deletedCount: await deleteTunnel(actor, id) })),
  }),
}));
