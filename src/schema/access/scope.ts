import type { ScopeEntry } from '../../db/generated/prisma/client.js';
import type { Actor } from '../../domain/access/actor.js';
import { addToScope, listScope, removeFromScope } from '../../domain/access/scope.js';
import { digestOf } from '../../primitives/ids.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { attempt, payloadType } from '../payloads.js';

const ScopeKindEnum = describedEnum('ScopeKind', 'What an entry of a scope is.', {
  DOMAIN: 'A domain, with its subdomains.',
  CIDR: 'A range of addresses.',
});

const ScopeEntryType = builder.prismaObject('ScopeEntry', {
  description: 'A domain or a range that the team owns. Of imports, only leaks need one.',
  fields: (t) => ({
    id: t.id({
      description: 'For a cache.',
      resolve: ({ teamId, value }) => digestOf('ScopeEntry', teamId, value),
    }),
    value: t.exposeString('value', { description: 'Like `example.com` or `192.0.2.0/24`.' }),
    kind: t.expose('kind', { type: ScopeKindEnum, description: 'Which of the two it is.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was added.' }),
  }),
});

builder.queryField('scope', (t) =>
  t.field({
    authScopes: { permission: 'read' },
    type: [ScopeEntryType],
    description: 'The domains and ranges that the team owns.',
    resolve: (_root, _args, { actor }) => listScope(actor),
  }),
);

const ScopePayload = payloadType<{ scope: ScopeEntry[] }>('ScopePayload', 'A scope after a change.', (t) => ({
  scope: t.expose('scope', { type: [ScopeEntryType], nullable: true, description: 'All of its entries.' }),
}));

function addScopeMutation(
  name: string,
  description: string,
  change: (actor: Actor, entries: string[]) => Promise<void>,
): void {
  builder.mutationField(name, (t) =>
    t.field({
      authScopes: { permission: 'operate' },
      type: ScopePayload,
      description: `${description}: all of them, or none. For operators.`,
      args: {
        entries: t.arg.stringList({ required: true, description: 'Domains, addresses and CIDR ranges.' }),
      },
      resolve: (_root, { entries }, { actor }) =>
        attempt(async () => {
          await change(actor, entries);
          return { scope: await listScope(actor) };
        }),
    }),
  );
}

addScopeMutation('scopeAdd', "Adds entries to the team's scope", addToScope);
addScopeMutation('scopeRemove', "Removes entries from the team's scope", removeFromScope);
