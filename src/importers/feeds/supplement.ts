// Records in the REST interface's own shape, for what no public feed has.
import { z } from 'zod';
import { invalidInput } from '../../primitives/errors.js';
import { isJsonObject, type JsonObject, storableValue } from '../../primitives/text.js';
import { parseTimestamp } from '../../primitives/time.js';
import { memberNamed, SEVERITIES } from '../../primitives/vocabulary.js';
import { ProductSupplement, VulnerabilitySupplement } from '../../primitives/vulnerability-supplement.js';
import { parseCpe } from './cpe.js';
import { asCvss, asTime, asWeakness, citationsIn, requireCveId } from './feed-fields.js';
import {
  type AffectedProduct,
  CVE_STATUSES,
  type CveFacts,
  type FactRecord,
  UNDATED,
} from './feed-record.js';
import { exactly } from './versions.js';

const text = z.string();
const fraction = z.number().min(0).max(1);
const time = text.refine(parseTimestamp, 'expected a time like 2026-03-02T09:00:00Z').transform(asTime);

const Supplement = VulnerabilitySupplement.extend({
  ttl_from: time,
  created_at: time,
  updated_at: time,
}).partial();

/** What a feed would say too. It counts only where none does. */
const Described = z
  .object({
    name: text,
    description: text,
    impact: text,
    remediation: text,
    vendor: text,
    product: text,
    assignee: text,
    vuln_status: text,
    severity: text,
    cve_created_at: time,
    cve_updated_at: time,
    cvss_score: z.number().min(0).max(10),
    cvss_metrics: text,
    epss_score: fraction,
    epss_percentile: fraction,
    is_kev: z.boolean(),
    is_poc: z.boolean(),
    is_patch_available: z.boolean(),
    is_remote: z.boolean(),
    poc_count: z.int32().min(0),
    cwe: z.array(text),
    weaknesses: z.array(z.object({ cwe_id: text, cwe_name: text }).partial()),
    citations: z.array(z.unknown()),
    pocs: z.array(z.object({ url: text, source: text.optional(), added_at: time.optional() })),
    kev: z.array(
      z
        .object({
          source: text,
          added_date: time,
          due_date: time,
          known_ransomware_campaign_use: z.boolean(),
        })
        .partial(),
    ),
    affected_products: z.array(
      ProductSupplement.extend({ vendor: text, product: text, cpe: z.array(text), category: text }).partial(),
    ),
  })
  .partial();

const FREE_FORM_KEYS = new Set(['metadata', 'project_repos']);

const KEY_ALIASES = new Map([
  ['fofa', 'search_engine_a'],
  ['shodan', 'search_engine_b'],
  ['h1', 'bounty_platform'],
  ['is_github', 'is_repohost'],
  ['is_pd', 'is_svc'],
  ['is_pdresearch', 'is_svcresearch'],
  ['is_pdteam', 'is_svcteam'],
  ['is_pdtemplate', 'is_svctemplate'],
]);

/** Replaces the keys' aliases, and drops the blanks that other programs write for "unknown". */
function normalized(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(normalized);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, item]) => item !== null && item !== '')
      .map(([key, item]) =>
        FREE_FORM_KEYS.has(key) ? [key, item] : [KEY_ALIASES.get(key) ?? key, normalized(item)],
      ),
  );
}

function checked<Shape extends z.ZodType>(shape: Shape, record: unknown): z.output<Shape> {
  const result = shape.safeParse(record);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw invalidInput(
    `${issue?.path.join('.')} is not valid: ${issue?.message.replace(/^Invalid input: /, '')}`,
  );
}

type Given = z.output<typeof Described>;

function productsOf({ affected_products: products }: Given): AffectedProduct[] | undefined {
  return products?.flatMap(({ vendor, product, cpe: cpes = [], category, ...rest }) => {
    const parsed = cpes.flatMap((cpe) => parseCpe(cpe) ?? []);
    const name = product ?? parsed[0]?.product;
    if (!name) return [];
    const versions = parsed.length > 0 ? parsed.map(({ version }) => exactly(version)) : [{}];
    const supplement = { product_category: category, ...rest };
    return { vendor: vendor ?? parsed[0]?.vendor, product: name, cpes, versions, supplement };
  });
}

function factsOf(given: Given): CveFacts {
  const { name, description, impact, remediation, vendor, product, assignee, cwe, weaknesses } = given;
  const severity = memberNamed(SEVERITIES, given.severity ?? '');
  const vector = given.cvss_metrics?.replace(/^CVSS:/i, '');
  return {
    name,
    description,
    impact,
    remediation,
    vendor,
    product,
    assignee,
    status:
      given.vuln_status === undefined
        ? undefined
        : (memberNamed(CVE_STATUSES, given.vuln_status) ?? 'UNKNOWN'),
    publishedAt: given.cve_created_at,
    modifiedAt: given.cve_updated_at,
    cvss:
      asCvss({ baseScore: given.cvss_score, vectorString: vector, baseSeverity: severity }) ??
      (severity || vector ? { severity, vector } : undefined),
    weaknesses: (weaknesses ?? cwe) && [
      ...(weaknesses ?? []).flatMap((each) => asWeakness(each.cwe_id, each.cwe_name) ?? []),
      ...(cwe ?? []).flatMap((id) => asWeakness(id) ?? []),
    ],
    citations: given.citations && citationsIn(given.citations),
    products: productsOf(given),
    isKev: given.is_kev ?? given.kev?.some(({ source = 'cisa' }) => source.toLowerCase() === 'cisa'),
    kevEntries: given.kev?.map((entry) => ({
      source: entry.source ?? 'cisa',
      addedAt: entry.added_date,
      dueAt: entry.due_date,
      isUsedByRansomware: entry.known_ransomware_campaign_use,
    })),
    exploits: given.pocs?.map(({ url, source, added_at: addedAt }) => ({ url, source, addedAt })),
    exploitCount: given.poc_count,
    hasExploit: given.is_poc,
    hasPatch: given.is_patch_available,
    isRemote: given.is_remote,
    epssScore: given.epss_score,
    epssPercentile: given.epss_percentile,
  };
}

export function readSupplementRecord(input: JsonObject): FactRecord {
  const id = requireCveId(input.cve_id ?? input.doc_id);
  const record = normalized(storableValue({ directory: input.dir, ...input }));
  const facts = { ...factsOf(checked(Described, record)), supplement: checked(Supplement, record) };
  return { feed: 'SUPPLEMENT', id, datedAt: UNDATED, facts };
}
