// The edges between findings, templates and vulnerabilities. From a shared row they lead only to the team's own.
import { assetsThrough } from '../domain/assets/asset-list.js';
import { FINDINGS_OF_TEMPLATE, FINDINGS_OF_VULNERABILITY } from '../domain/findings/finding-list.js';
import { findingsOfFix, type Fix } from '../domain/findings/fix-list.js';
import { TEMPLATES_OF_VULNERABILITY } from '../domain/templates/template-list.js';
import { assetConnection } from './assets/queries.js';
import { builder } from './builder.js';
import { FindingType } from './findings/finding.js';
import { FixType } from './findings/fix.js';
import { addKnowledgeFields, loadKnownVulnerabilities } from './findings/knowledge.js';
import { findingConnection } from './findings/queries.js';
import { templateConnection } from './templates/queries.js';
import { TemplateType } from './templates/template.js';
import { VulnerabilityType } from './vulnerabilities/vulnerability.js';

addKnowledgeFields(FindingType);

addKnowledgeFields(FixType);
findingConnection.addTo(
  FixType,
  'findings',
  "Its live findings that the fix list's filter selects.",
  findingsOfFix,
);
assetConnection.addTo(FixType, 'assets', 'The assets of those findings.', (fix: Fix) =>
  assetsThrough(findingsOfFix(fix)),
);

findingConnection.addTo(TemplateType, 'findings', "The team's findings with its id.", FINDINGS_OF_TEMPLATE);
assetConnection.addTo(
  TemplateType,
  'assets',
  'The assets of those findings, whatever their status.',
  assetsThrough(FINDINGS_OF_TEMPLATE),
);
builder.objectField(TemplateType, 'vulnerabilities', (t) =>
  t.field({
    type: [VulnerabilityType],
    description: 'Those of its CVEs that a feed knows.',
    resolve: ({ cveIds }, _args, context) => loadKnownVulnerabilities(context, cveIds),
  }),
);

templateConnection.addTo(
  VulnerabilityType,
  'templates',
  'The templates that check for it.',
  TEMPLATES_OF_VULNERABILITY,
);
findingConnection.addTo(
  VulnerabilityType,
  'findings',
  "The team's findings that name it, or whose template does.",
  FINDINGS_OF_VULNERABILITY,
);
assetConnection.addTo(
  VulnerabilityType,
  'assets',
  'The assets of those findings, whatever their status.',
  assetsThrough(FINDINGS_OF_VULNERABILITY),
);
