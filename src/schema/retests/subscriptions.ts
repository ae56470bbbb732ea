import {
  findingChangesFeed,
  finishedRetestsFeed,
  oneRetestFeed,
} from '../../domain/retests/retest-streams.js';
import { notFound } from '../../primitives/errors.js';
import { builder } from '../builder.js';
import { ChangeType } from '../findings/change.js';
import { loadFindings } from '../findings/finding.js';
import { subscribeTo } from '../subscriptions.js';
import { requireRetest, RetestType } from './retest.js';

builder.subscriptionFields((t) => ({
  retestCompleted: t.field({
    authScopes: { permission: 'read' },
    type: RetestType,
    description: "Each of the team's retests as it finishes.",
    args: {
      id: t.arg.id({
        description: 'Just this one, at once if it has finished already. Then the subscription ends.',
      }),
    },
    async subscribe(_root, { id }, context) {
      if (typeof id !== 'string') return subscribeTo(context, await finishedRetestsFeed(context.actor));
      await requireRetest(context, id);
      return subscribeTo(context, oneRetestFeed(context.actor, id));
    },
    resolve: (retest) => retest,
  }),
  findingChanged: t.field({
    authScopes: { permission: 'read' },
    type: ChangeType,
    description: "Each new entry in a finding's history, whoever or whatever made it.",
    args: { id: t.arg.id({ description: 'Just those of this finding.' }) },
    async subscribe(_root, { id }, context) {
      if (typeof id === 'string' && !(await loadFindings(context, id))) throw notFound('finding');
      return subscribeTo(context, await findingChangesFeed(context.actor, id ?? undefined));
    },
    resolve: (change) => change,
  }),
}));
