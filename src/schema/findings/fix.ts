import { ASSET_LIST, assetsThrough } from '../../domain/assets/asset-list.js';
import { ruleIdOf } from '../../domain/filters/knowledge.js';
import { FINDING_LIST } from '../../domain/findings/finding-list.js';
import { findFixes, findingsOfFix, type Fix, FIX_LIST } from '../../domain/findings/fix-list.js';
import { digestOf } from '../../primitives/ids.js';
import { builder } from '../builder.js';
import { SeverityEnum } from '../enums.js';
import { FindingFilterInput } from '../filters/filters.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection, rootConnection } from '../lists/list-fields.js';
import { oncePerField } from '../loaders.js';
import { addKnowledgeFields } from './knowledge-fields.js';

export const FixType = builder.objectRef<Fix>('Fix').implement({
  description:
    'The live findings that have one cause: a template or rule, or a CVE that two tools report on one service. The most urgent of them describes it.',
  fields: (t) => ({
    id: t.id({
      description: "For a cache. It differs with the list's filter, as the fix's counts and findings do.",
      resolve: ({ id, filter }, _args, context, info) =>
        digestOf(
          'Fix',
          context.actor.teamId,
          id,
          oncePerField(context, info, () => digestOf(filter)),
        ),
    }),
    templateSlug: t.exposeString('templateSlug', { description: "The id in the template's YAML." }),
    templates: t.stringList({
      description: "Each of its templates and rules, as a finding filter's `templates` takes them.",
      resolve: ({ id, sharedFixes }) =>
        (Object.hasOwn(sharedFixes, id) ? (sharedFixes[id] ?? []) : [id]).map(ruleIdOf),
    }),
    name: t.exposeString('name', { description: "The template's name." }),
    severity: t.expose('severity', { type: SeverityEnum, description: 'Of its most urgent finding.' }),
    findingCount: t.exposeInt('findingCount', {
      description: "Its live findings that the list's filter selects.",
    }),
    findings: t.field(
      linkedConnection(FINDING_LIST, findingsOfFix, "Its live findings that the fix list's filter selects."),
    ),
    assets: t.field(
      linkedConnection(
        ASSET_LIST,
        (fix: Fix) => assetsThrough(findingsOfFix(fix)),
        'The assets of those findings.',
      ),
    ),
  }),
});

addKnowledgeFields(FixType);

defineConnection(FIX_LIST, {
  access: { permission: 'readOwned' },
  node: FixType,
  find: findFixes,
  filter: FindingFilterInput,
  defaultOrder: 'Most urgent first, then most findings',
  sortFields: {
    PRIORITY: 'Most urgent first: by priority, then EPSS, then severity.',
    FINDING_COUNT: 'How many findings.',
  },
});

builder.queryFields((t) => ({
  fixes: t.field(
    rootConnection(
      FIX_LIST,
      'What to fix first: the live findings that a filter selects, one row for each template.',
    ),
  ),
}));
