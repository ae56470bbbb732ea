import { ASSET_HISTORY_LIST } from '../../domain/assets/asset-history.js';
import { ASSET_LIST } from '../../domain/assets/asset-list.js';
import { FINDING_LIST } from '../../domain/findings/finding-list.js';
import { LEAK_LIST } from '../../domain/leaks/leak-list.js';
import {
  ASSET_CHANGES,
  FIXED_FINDINGS,
  INCONCLUSIVE_FINDINGS,
  MISSING_ASSETS,
  NEW_ASSETS,
  NEW_FINDINGS,
  NEW_LEAKS,
  NEWLY_EXPLOITED_FINDINGS,
  REGRESSED_FINDINGS,
  spanId,
} from '../../domain/reports/changes.js';
import { builder, optional } from '../builder.js';
import { linkedConnection } from '../lists/list-fields.js';

/** Its `id` is the same span as text, which a list's link reads. */
const ChangesType = builder.objectRef<{ id: string; since: Date; until?: Date | null }>('Changes').implement({
  description: "What Glacis has learned since a moment, by its own clock and not the scanner's.",
  fields: (t) => ({
    since: t.expose('since', { type: 'DateTime', description: 'The moment asked about.' }),
    until: t.expose('until', { type: 'DateTime', ...optional('The end asked for. Null for up to now.') }),
    newFindings: t.field(
      linkedConnection(FINDING_LIST, NEW_FINDINGS, 'Findings that arrived, whatever their status is now.'),
    ),
    fixedFindings: t.field(
      linkedConnection(
        FINDING_LIST,
        FIXED_FINDINGS,
        'Findings that became fixed, and still are, or were at `until`.',
      ),
    ),
    regressedFindings: t.field(
      linkedConnection(
        FINDING_LIST,
        REGRESSED_FINDINGS,
        'Findings that came back after a fix, and are still live, or were at `until`.',
      ),
    ),
    newlyExploitedFindings: t.field(
      linkedConnection(
        FINDING_LIST,
        NEWLY_EXPLOITED_FINDINGS,
        'Live findings with a CVE that was added to KEV on that day or later.',
      ),
    ),
    inconclusiveFindings: t.field(
      linkedConnection(
        FINDING_LIST,
        INCONCLUSIVE_FINDINGS,
        'Findings whose latest check showed nothing either way. `lastCheck` says why.',
      ),
    ),
    newAssets: t.field(linkedConnection(ASSET_LIST, NEW_ASSETS, 'Assets that entered the inventory.')),
    missingAssets: t.field(
      linkedConnection(ASSET_LIST, MISSING_ASSETS, 'Assets that went missing, and still are.'),
    ),
    assetChanges: t.field(
      linkedConnection(ASSET_HISTORY_LIST, ASSET_CHANGES, 'What changed about known assets.'),
    ),
    newLeaks: t.field(linkedConnection(LEAK_LIST, NEW_LEAKS, 'Leaks that were first imported. For members.')),
  }),
});

builder.queryField('changes', (t) =>
  t.field({
    authScopes: { permission: 'readOwned' },
    type: ChangesType,
    description: 'What is new, fixed, back or in doubt since a moment.',
    args: {
      since: t.arg({ type: 'DateTime', required: true, description: 'Such as your last review.' }),
      until: t.arg({ type: 'DateTime', description: 'The first moment that is left out.' }),
    },
    resolve: (_root, { since, until }) => ({ id: spanId(since, until), since, until }),
  }),
);
