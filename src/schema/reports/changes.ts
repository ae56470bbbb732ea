import {
  ASSET_CHANGES,
  FIXED_FINDINGS,
  INCONCLUSIVE_FINDINGS,
  NEW_ASSETS,
  NEW_FINDINGS,
  NEWLY_EXPLOITED_FINDINGS,
  REGRESSED_FINDINGS,
} from '../../domain/reports/changes.js';
import { assetChangeConnection } from '../assets/change.js';
import { assetConnection } from '../assets/queries.js';
import { builder } from '../builder.js';
import { findingConnection } from '../findings/queries.js';

/** Its `id` is the same moment as text, which a list's link reads as `SINCE`. */
export const ChangesType = builder.objectRef<{ id: string; since: Date }>('Changes').implement({
  description: "What Glacis has learned since a moment, by its own clock and not the scanner's.",
  fields: (t) => ({ since: t.expose('since', { type: 'DateTime', description: 'The moment asked about.' }) }),
});

findingConnection.addTo(
  ChangesType,
  'newFindings',
  'Findings that arrived, whatever their status is now.',
  NEW_FINDINGS,
);
findingConnection.addTo(
  ChangesType,
  'fixedFindings',
  'Findings that became fixed, and still are.',
  FIXED_FINDINGS,
);
findingConnection.addTo(
  ChangesType,
  'regressedFindings',
  'Findings that came back after a fix, and are still live.',
  REGRESSED_FINDINGS,
);
findingConnection.addTo(
  ChangesType,
  'newlyExploitedFindings',
  'Live findings with a CVE that was added to KEV on that day or later.',
  NEWLY_EXPLOITED_FINDINGS,
);
findingConnection.addTo(
  ChangesType,
  'inconclusiveFindings',
  'Findings whose latest check showed nothing either way. `lastCheck` says why.',
  INCONCLUSIVE_FINDINGS,
);
assetConnection.addTo(ChangesType, 'newAssets', 'Assets that entered the inventory.', NEW_ASSETS);
assetChangeConnection.addTo(ChangesType, 'assetChanges', 'What changed about known assets.', ASSET_CHANGES);

builder.queryField('changes', (t) =>
  t.field({
    authScopes: { permission: 'read' },
    type: ChangesType,
    description: 'What is new, fixed, back or in doubt since a moment.',
    args: { since: t.arg({ type: 'DateTime', required: true, description: 'Such as your last review.' }) },
    resolve: (_root, { since }) => ({ id: since.toISOString(), since }),
  }),
);
