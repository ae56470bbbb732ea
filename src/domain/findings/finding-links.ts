// What a finding leads to. A fix leads to the same through its definition.
import { linkToRow, linkToRows, linkToValue } from '../../db/links.js';
import type { Link } from '../../db/model-rows.js';
import { type Sql, sql, TEAM } from '../../db/sql.js';
import { assetsWhere } from '../assets/asset-rows.js';
import { type Knowledge, knowledgeWhere } from '../filters/knowledge.js';
import { templatesWhere } from '../templates/template-rows.js';
import { vulnerabilitiesWhere } from '../vulnerabilities/vulnerability-rows.js';
import { type DefinitionRow, definitionsWhere, evidenceWhere } from './finding-rows.js';

const BY_DEFINITION = { definitionId: 'uuid' };

const known = (value: Sql): Sql =>
  sql`(SELECT ${value} FROM ${knowledgeWhere(sql`d.id = parent."definitionId"`)} k)`;

export const ASSET_OF_FINDING = linkToRow(
  { name: 'asset', by: { host: 'text', port: 'int' } },
  assetsWhere,
  sql`r.host = parent.host AND r.port = parent.port`,
);

/** Never null, since a definition outlasts its last finding by longer than an operation takes. */
export const DEFINITION = linkToRow(
  { name: 'definition', by: BY_DEFINITION },
  definitionsWhere,
  sql`r.id = parent."definitionId"`,
) as Link<'definitionId', DefinitionRow>;

export const KNOWLEDGE = linkToValue<'definitionId', Knowledge>(
  { name: 'knowledge', by: BY_DEFINITION },
  known(sql`to_json(k)`),
);

export const TEMPLATE = linkToRow(
  { name: 'template', by: BY_DEFINITION },
  templatesWhere,
  sql`r.id = ${known(sql`k."templateId"`)}`,
);

export const VULNERABILITIES = linkToRows(
  { name: 'vulnerabilities', by: BY_DEFINITION },
  vulnerabilitiesWhere,
  sql`r.id = ANY(${known(sql`k."cveIds"`)}::text[]) ORDER BY r.id`,
);

/** Its template's, else the scanner's, else that of the first of its CVEs that has one. */
export const REMEDIATION = linkToValue<'definitionId', string | null>(
  { name: 'remediation', by: BY_DEFINITION },
  known(sql`coalesce(
    (SELECT nullif(remediation, '') FROM template WHERE id = k."templateId"),
    (SELECT nullif(remediation, '') FROM definition WHERE team_id = ${TEAM} AND id = k.id),
    (SELECT v.remediation FROM unnest(k."cveIds") WITH ORDINALITY named (id, place) JOIN vulnerability v ON v.id = named.id
     WHERE v.remediation <> '' ORDER BY named.place LIMIT 1))`),
);

export const EVIDENCE = linkToRows(
  { name: 'evidence', by: { id: 'text' } },
  evidenceWhere,
  sql`r.finding_id = parent.id ORDER BY r.seen_at DESC, r.digest`,
);
