import { sql, type Sql } from '../../db/sql.js';
import { parseQuery, wantedTerms } from '../../primitives/query/parse.js';
import { newSince } from '../../primitives/time.js';
import { SEVERITIES } from '../../primitives/vocabulary.js';
import {
  booleanField,
  dateField,
  keywordField,
  keywordsField,
  numberField,
  rankedField,
  textField,
  wordsField,
  type QueryField,
  type QueryVocabulary,
} from '../lists/query-conditions.js';

const IS_PUBLIC = sql`t.team_id IS NULL`;

const CLASSIFICATION: Record<string, QueryField> = {
  'cve-id': keywordsField(sql`t.cve_ids`),
  'cwe-id': keywordsField(sql`t.cwe_ids`),
  cpe: keywordField(sql`t.cpe`),
  'cvss-metrics': textField(sql`t.cvss_vector`),
  'cvss-score': numberField(sql`t.cvss_score`),
  'epss-score': numberField(sql`t.epss_score`),
  'epss-percentile': numberField(sql`t.epss_percentile`),
};

const publicBy = (author: string): QueryField =>
  booleanField(sql`${IS_PUBLIC} AND ${author} = ANY(t.authors)`);

/** Over `template t`, by the names of the REST record. */
export const TEMPLATE_VOCABULARY: QueryVocabulary = {
  bare: wordsField(sql`t.words`),
  fields: {
    ...CLASSIFICATION,
    ...Object.fromEntries(
      Object.entries(CLASSIFICATION).map(([name, field]) => [`classification.${name}`, field]),
    ),
    id: keywordField(sql`t.slug`),
    template_id: keywordField(sql`t.slug`),
    name: textField(sql`t.name`),
    description: textField(sql`t.description`),
    impact: textField(sql`t.impact`),
    remediation: textField(sql`t.remediation`),
    raw: textField(sql`convert_from(t.source, 'UTF8')`),
    author: keywordsField(sql`t.authors`),
    tags: keywordsField(sql`t.tags`),
    references: keywordsField(sql`t."references"`),
    severity: rankedField(sql`t.severity`, SEVERITIES),
    type: keywordField(sql`t.protocol`),
    dir: keywordField(sql`t.directory`),
    filename: keywordField(sql`t.filename`),
    uri: keywordField(sql`CASE WHEN ${IS_PUBLIC} THEN concat_ws('/', t.directory, t.filename) ELSE t.id END`),
    category: keywordField(sql`t.category`),
    vendor: keywordField(sql`t.vendor`),
    product: keywordField(sql`t.product`),
    digest: keywordField(sql`t.digest`),
    release_tag: keywordField(sql`t.release`),
    template_type: keywordField(sql`CASE WHEN ${IS_PUBLIC} THEN 'public' ELSE 'user' END`),
    created_at: dateField(sql`t.created_at`),
    updated_at: dateField(sql`t.updated_at`),
    'metadata.verified': booleanField(sql`lower(t.metadata->>'verified') = 'true'`),
    is_new: (term) => booleanField(sql`t.created_at >= ${newSince()}`)(term),
    is_early: booleanField(sql`FALSE`),
    is_draft: booleanField(sql`FALSE`),
    is_repohost: booleanField(IS_PUBLIC),
    is_github: booleanField(IS_PUBLIC),
    is_svctemplate: booleanField(IS_PUBLIC),
    is_pdtemplate: booleanField(IS_PUBLIC),
    is_svcteam: publicBy('pdteam'),
    is_pdteam: publicBy('pdteam'),
    is_svcresearch: publicBy('pdresearch'),
    is_pdresearch: publicBy('pdresearch'),
  },
};

const MAX_TERMS_RANKED = 10;

/** Each word counts most where it is the id, then in the id or name, then as a tag or product, then anywhere. */
export function relevanceTo(query: string): Sql {
  return wantedTerms(parseQuery(query))
    .filter(({ field, comparison }) => !comparison && (!field || field.name === 'name'))
    .slice(0, MAX_TERMS_RANKED)
    .reduce(
      (sum, term) => sql`${sum} + 100 * (t.key = ${term.text.toLowerCase()})::int
        + 10 * (${wordsField(sql`t.name_words`)(term)})::int
        + 5 * (${term.text.toLowerCase()} = ANY(t.tags || lower(coalesce(t.product, ''))))::int
        + (${wordsField(sql`t.words`)(term)})::int`,
      sql`0::int`,
    );
}
