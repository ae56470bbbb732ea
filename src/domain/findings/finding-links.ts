// What a finding leads to. A fix leads to the same through its definition.
import { linkToRow, linkToRows, linkToValue } from '../../db/links.js';
import type { Link } from '../../db/model-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import { assetsWhere } from '../assets/asset-rows.js';
import { type Knowledge, knowledgeWhere } from '../filters/knowledge.js';
import { templatesWhere } from '../templates/template-rows.js';
import { vulnerabilitiesWhere } from '../vulnerabilities/vulnerability-rows.js';
import { type DefinitionRow, definitionsWhere, evidenceWhere } from './finding-rows.js';

const BY_DEFINITION = { definitionId: 'uuid' };

/** The subquery may use the knowledge `k`. OFFSET has it worked out once, for all of a row's links. */
const BY_KNOWLEDGE = {
  by: BY_DEFINITION,
  join: sql`LEFT JOIN LATERAL (${knowledgeWhere(sql`d.id = parent."definitionId"`)} OFFSET 0) k ON TRUE`,
};

export const ASSET_OF_FINDING = linkToRow(
  { name: 'asset', by: { host: 'text', port: 'int' } },
  assetsWhere,
  sql`r.host = parent.host AND r.port = parent.port`,
);

const DEFINITION_IF_STORED = linkToRow(
  { name: 'definition', by: BY_DEFINITION },
  definitionsWhere,
  sql`r.id = parent."definitionId"`,
);

export const DEFINITION: Link<'definitionId', DefinitionRow> = {
  ...DEFINITION_IF_STORED,
  revive(found, selection) {
    const definition = DEFINITION_IF_STORED.revive(found, selection);
    // One outlasts its last finding by longer than an operation takes.
    if (!definition) throw new Error("A finding's definition is gone.");
    return definition;
  },
};

export const KNOWLEDGE = linkToValue<'definitionId', Knowledge>(
  { name: 'knowledge', ...BY_KNOWLEDGE },
  sql`to_json(k)`,
);

export const TEMPLATE = linkToRow(
  { name: 'template', ...BY_KNOWLEDGE },
  templatesWhere,
  sql`r.id = k."templateId"`,
);

export const VULNERABILITIES = linkToRows(
  { name: 'vulnerabilities', ...BY_KNOWLEDGE },
  vulnerabilitiesWhere,
  sql`r.id = ANY(k."cveIds") ORDER BY r.id`,
);

/** Its template's, else the scanner's, else that of the first of its CVEs that has one. */
export const REMEDIATION = linkToValue<'definitionId', string | null>(
  { name: 'remediation', ...BY_KNOWLEDGE },
  sql`coalesce(
    (SELECT nullif(remediation, '') FROM template WHERE id = k."templateId"),
    (SELECT nullif(remediation, '') FROM definition WHERE team_id = ${TEAM} AND id = k.id),
    (SELECT v.remediation FROM unnest(k."cveIds") WITH ORDINALITY named (id, place) JOIN vulnerability v ON v.id = named.id
     WHERE v.remediation <> '' ORDER BY named.place LIMIT 1))`,
);

export const EVIDENCE = linkToRows(
  { name: 'evidence', by: { id: 'text' } },
  evidenceWhere,
  sql`r.finding_id = parent.id ORDER BY r.seen_at DESC, r.digest`,
);
