// Templates, vulnerabilities and findings all show a template, so its record lies above the features.
import { z } from 'zod';
import type { TemplateRecordFragment } from './generated/operations.js';
import { list } from './parameters.js';
import type { Draft } from './route.js';
import { freeForm, optionalText, renameKeys, texts, timestamp, wireTime } from './shapes.js';
import type { WireNaming } from './wire-names.js';

export const FIELDS = { fields: list('Return only these fields') };

export const Classification = z
  .object({
    cpe: optionalText,
    'cve-id': texts,
    'cwe-id': texts,
    'cvss-metrics': optionalText,
    'cvss-score': z.number().optional(),
    'epss-percentile': z.number().optional(),
    'epss-score': z.number().optional(),
  })
  .meta({ id: 'Classification' });

export function toClassification(
  definition: Pick<
    TemplateRecordFragment,
    'cpe' | 'cweIds' | 'cvssVector' | 'cvssScore' | 'epssPercentile' | 'epssScore'
  >,
  cveIds: string[],
): Draft<z.output<typeof Classification>> {
  return {
    cpe: definition.cpe,
    'cve-id': cveIds,
    'cwe-id': definition.cweIds,
    'cvss-metrics': definition.cvssVector,
    'cvss-score': definition.cvssScore,
    'epss-percentile': definition.epssPercentile,
    'epss-score': definition.epssScore,
  };
}

/** Any field may be absent, since `fields` picks among them, and the flags may have their literal names. */
export const TemplateRecord = z
  .looseObject({
    id: z.string().describe('The id in its YAML.'),
    template_id: z.string(),
    uri: z.string().describe("A public template's path in the library. Else a generated id."),
    name: z.string(),
    author: texts,
    tags: texts,
    severity: optionalText,
    type: z.string(),
    dir: optionalText,
    filename: optionalText,
    ref: optionalText.describe('The same as `release_tag`.'),
    release_tag: optionalText,
    vendor: optionalText,
    product: optionalText,
    classification: Classification,
    metadata: freeForm.optional(),
    ai_meta: freeForm.optional(),
    digest: z.string().describe('The SHA-256 of `raw`.'),
    raw: z.string(),
    description: optionalText,
    impact: optionalText,
    remediation: optionalText,
    references: texts,
    template_type: z.string(),
    created_at: timestamp.describe('First loaded.'),
    updated_at: timestamp,
    is_new: z.boolean(),
    is_early: z.boolean(),
    is_draft: z.boolean(),
    is_repohost: z.boolean(),
    is_svcresearch: z.boolean(),
    is_svcteam: z.boolean(),
    is_svctemplate: z.boolean(),
  })
  .partial()
  .meta({ id: 'Template' });

export type TemplateWire = Draft<z.output<typeof TemplateRecord>>;

export function toTemplateRecord(template: TemplateRecordFragment, naming: WireNaming): TemplateWire {
  const { slug, isPublic, authors, directory, filename, release } = template;
  const record = {
    id: slug,
    template_id: slug,
    uri: isPublic ? [directory, filename ?? `${slug}.yaml`].filter(Boolean).join('/') : template.id,
    name: template.name,
    author: authors,
    tags: template.tags,
    severity: template.severity?.toLowerCase(),
    type: template.protocol,
    dir: directory,
    filename,
    ref: release,
    release_tag: release,
    vendor: template.vendor,
    product: template.product,
    classification: toClassification(template, template.cveIds),
    metadata: template.metadata,
    ai_meta: template.aiMeta,
    digest: template.digest,
    raw: template.source,
    description: template.description,
    impact: template.impact,
    remediation: template.remediation,
    references: template.references,
    template_type: isPublic ? 'public' : 'user',
    created_at: wireTime(template.createdAt),
    updated_at: wireTime(template.updatedAt),
    is_new: template.isNew,
    // Glacis has neither drafts nor early access.
    is_early: false,
    is_draft: false,
    is_repohost: isPublic,
    is_svcresearch: isPublic && authors.includes('pdresearch'),
    is_svcteam: isPublic && authors.includes('pdteam'),
    is_svctemplate: isPublic,
  };
  return renameKeys(record, naming);
}
