import {
  VULNERABILITY_LIST,
  type VulnerabilityFilter,
} from '../../domain/vulnerabilities/vulnerability-list.js';
import { builder } from '../builder.js';
import { needs } from '../guard.js';
import { defineConnection } from '../shared/connections.js';
import { FILTER_RULES } from '../shared/inputs.js';
import { loadVulnerabilities, VulnerabilityType } from './vulnerability.js';

const VulnerabilityFilterInput = builder.inputRef<VulnerabilityFilter>('VulnerabilityFilter').implement({
  description: FILTER_RULES,
  fields: (t) => ({
    isKnownExploited: t.boolean({ description: "Is in CISA's KEV catalogue." }),
  }),
});

export const vulnerabilityConnection = defineConnection({
  name: 'Vulnerability',
  node: VulnerabilityType,
  load: loadVulnerabilities,
  list: VULNERABILITY_LIST,
  filter: VulnerabilityFilterInput,
  sortFields: { PUBLISHED: 'When it was published.' },
});

vulnerabilityConnection.addToQuery('vulnerabilities', 'The CVEs that the loaded feeds know.');

builder.queryField('vulnerability', (t) =>
  t.field({
    ...needs('read'),
    type: VulnerabilityType,
    nullable: true,
    description: 'One by its CVE id. Null if no loaded feed knows it.',
    args: { id: t.arg.id({ required: true, description: 'Its CVE id, in any letter case.' }) },
    resolve: (_root, { id }, context) => loadVulnerabilities(context, id.trim().toUpperCase()),
  }),
);
