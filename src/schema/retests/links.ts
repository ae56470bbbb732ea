import { RETESTS_OF_FINDING } from '../../domain/retests/retest-list.js';
import { assessTemplate, type Assessment } from '../../engine/assess.js';
import { builder } from '../builder.js';
import { ChangeType } from '../findings/change.js';
import { FindingType, loadFindings } from '../findings/finding.js';
import { loadTunnels, TunnelType } from '../network/tunnel.js';
import { ScanType } from '../scans/scan.js';
import { sourceOf, TemplateType } from '../templates/template.js';
import { loadRetests, retestConnection, RetestType } from './retest.js';

retestConnection.addTo(FindingType, 'retests', 'Its retests.', RETESTS_OF_FINDING);
builder.objectField(FindingType, 'tunnel', (t) =>
  t.field({
    type: TunnelType,
    nullable: true,
    description: 'The tunnel that its retests go through. Null if it has none.',
    resolve: ({ tunnelId }, _args, context) => loadTunnels(context, tunnelId),
  }),
);

builder.objectFields(ChangeType, (t) => ({
  finding: t.field({
    type: FindingType,
    nullable: true,
    description: 'As it stands now. Null if it was deleted a moment ago.',
    resolve: ({ findingId }, _args, context) => loadFindings(context, findingId),
  }),
  retest: t.field({
    type: RetestType,
    nullable: true,
    description: 'The retest that made the change, if one did.',
    resolve: ({ retestId }, _args, context) => loadRetests(context, retestId),
  }),
}));

builder.objectField(RetestType, 'scan', (t) =>
  t.field({
    type: ScanType,
    nullable: true,
    description:
      "The team's standing scan, which ad-hoc retests are filed under. Null for a finding's own check.",
    resolve: ({ isDecisive }, _args, context) =>
      isDecisive
        ? null
        : context.once('standing scan', async () =>
            context.actor.store.prisma.scan.findFirst({ where: { isStanding: true } }),
          ),
  }),
);

const RetestabilityType = builder.objectRef<Assessment>('Retestability').implement({
  description: 'Whether Glacis can run a template itself. It is decided from the source alone.',
  fields: (t) => ({
    isRetestable: t.boolean({
      description: 'It uses only what the engine supports.',
      resolve: ({ problem }) => !problem,
    }),
    reason: t.string({
      nullable: true,
      description: 'Why not. Null if it can.',
      resolve: ({ problem }) => problem?.reason,
    }),
    isIntrusive: t.exposeBoolean('isIntrusive', { description: 'It runs only when a request allows that.' }),
    requestCount: t.exposeInt('requestCount', {
      description: 'The most requests that it sends, redirects aside.',
    }),
  }),
});

builder.objectField(TemplateType, 'retestability', (t) =>
  t.field({
    type: RetestabilityType,
    description: 'Whether it can be retested, and why not.',
    resolve: async (template, _args, context) => assessTemplate(await sourceOf(context, template)),
  }),
);
