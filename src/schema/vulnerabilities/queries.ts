import {
  VULNERABILITY_LIST,
  type VulnerabilityFilter,
} from '../../domain/vulnerabilities/vulnerability-list.js';
import { findVulnerabilities } from '../../domain/vulnerabilities/vulnerability-rows.js';
import { builder } from '../builder.js';
import { SeverityEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { FILTER_RULES, TimeRangeInput } from '../lists/inputs.js';
import { rootConnection } from '../lists/list-fields.js';
import { loadVulnerabilityByCveId, VulnerabilityType } from './vulnerability.js';

export const VulnerabilityFilterInput = builder
  .inputRef<VulnerabilityFilter>('VulnerabilityFilter')
  .implement({
    description: FILTER_RULES,
    fields: (t) => ({
      ids: t.idList({ description: 'Just these, in any letter case. An empty list matches nothing.' }),
      query: t.string({
        description: 'In the query language, over the fields that `vulnerabilitySearchFields` lists.',
      }),
      severities: t.field({ type: [SeverityEnum], description: 'Has one of these severities.' }),
      isKnownExploited: t.boolean({ description: "Is in CISA's KEV catalogue." }),
      hasTemplate: t.boolean({ description: "A public template or one of the team's checks for it." }),
      minEpssScore: t.float({ description: 'Its EPSS score is at least this.' }),
      minCvssScore: t.float({ description: 'Its CVSS score is at least this.' }),
      published: t.field({ type: TimeRangeInput, description: 'When it was published.' }),
    }),
  });

defineConnection(VULNERABILITY_LIST, {
  node: VulnerabilityType,
  find: findVulnerabilities,
  filter: VulnerabilityFilterInput,
  sortFields: {
    PUBLISHED: 'When it was published.',
    MODIFIED: 'When a feed last changed it.',
    KEV_ADDED: 'When it was listed as exploited.',
    AGE: 'Whole days since it was published.',
    ID: 'The year and number of its id.',
    NAME: 'The name.',
    SEVERITY: 'From unknown up to critical.',
    CVSS_SCORE: 'The CVSS score.',
    EPSS_SCORE: 'The EPSS score.',
    EPSS_PERCENTILE: 'The EPSS percentile.',
    EXPLOIT_COUNT: 'How many exploits are public.',
    THREAT_SCORE: "A supplement's `ntps`.",
    BOUNTY_REPORTS: "A supplement's `bounty_platform.reports`.",
    EXPOSED_HOSTS: "A supplement's `exposure.max_hosts`.",
  },
});

builder.queryFields((t) => ({
  vulnerabilities: t.field(rootConnection(VULNERABILITY_LIST, 'The CVEs that the loaded feeds know.')),
}));

builder.queryField('vulnerability', (t) =>
  t.field({
    authScopes: { permission: 'readOwned' },
    type: VulnerabilityType,
    nullable: true,
    description: 'One by its CVE id. Null if no loaded feed knows it, and no finding of the team names it.',
    args: { id: t.arg.id({ required: true, description: 'Its CVE id, in any letter case.' }) },
    resolve: (_root, { id }, context) => loadVulnerabilityByCveId(context, id),
  }),
);
