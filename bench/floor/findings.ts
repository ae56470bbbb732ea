// Operations 3 and 10.
import { DOMAINS, site } from '../data/estate.js';
import { template } from '../data/knowledge.js';
import { itemAt, word } from '../data/random.js';
import type { Seeded } from '../data/seed.js';
import {
  asText,
  countBy,
  envelope,
  pageRows,
  wireTime,
  withoutNulls,
  type Ask,
  type Question,
} from './question.js';

interface Row extends Record<string, unknown> {
  id: string;
  port: number;
}

function rowsOf(team: string, ids: string): string {
  return `
    SELECT f.id, replace(f.fingerprint::text, '-', '') AS hash, lower(f.status::text) AS status, f.target, f.port, f.tool,
      lower(f.resolution::text) AS resolution,
      f.check_verdict <> 'NOT_REPRODUCED' AS matches, f.template_slug, f.name, lower(f.severity::text) AS severity,
      f.is_regression, f.labels, f.tickets->'jira' AS ticket, ${wireTime('f.first_seen_at')} AS first_seen,
      ${wireTime('f.updated_at')} AS updated, ${wireTime('f.last_seen_at')} AS last_seen,
      (SELECT scan_id FROM scan_match m WHERE m.team_id = '${team}' AND m.finding_id = f.id
       ORDER BY seen_at DESC, scan_id DESC LIMIT 1),
      d.path, d.protocol, d.authors, d.tags, d."references", d.description, d.remediation, d.metadata, d.cve_ids,
      d.cwe_ids, d.cvss_score, lower(e.origin::text) AS origin, e.reported_host, e.ip, e.matched_at, e.matched_lines,
      e.extracted_results, convert_from(e.request, 'UTF8') AS request, convert_from(e.response, 'UTF8') AS response,
      convert_from(e.curl_command, 'UTF8') AS curl, ${wireTime('e.seen_at')} AS seen
    FROM ${pageRows('finding', 'f', team, ids)}
    JOIN definition d ON d.team_id = '${team}' AND d.id = f.definition_id
    JOIN evidence e ON e.team_id = '${team}' AND e.finding_id = f.id ORDER BY place`;
}

/** A seeded finding has one piece of evidence, and only the fields named here. */
function toRecord(row: Row, scanId: string | undefined): object {
  withoutNulls(row);
  const { description, remediation, references: reference } = row;
  const classification = { 'cve-id': row.cve_ids, 'cwe-id': row.cwe_ids, 'cvss-score': row.cvss_score };
  const { name, severity, authors: author, tags, metadata } = row;
  const event = {
    'template-id': row.template_slug,
    'template-path': row.path,
    info: { name, severity, author, tags, reference, description, remediation, metadata, classification },
    type: row.protocol,
    host: row.reported_host,
    port: String(row.port),
    ip: row.ip,
    'matched-at': row.matched_at,
    'matched-line': row.matched_lines,
    'matcher-status': true,
    'extracted-results': row.extracted_results,
    request: row.request,
    response: row.response,
    'curl-command': row.curl,
    timestamp: row.seen,
    issue_trackers: row.ticket && { tracker_a: row.ticket },
  };
  return {
    vuln_id: row.id,
    vuln_hash: row.hash,
    vuln_status: row.status,
    resolution: row.resolution,
    matcher_status: row.matches,
    scan_id: scanId ?? row.scan_id,
    target: row.target,
    port: row.port,
    tool: row.tool,
    template_id: row.template_slug,
    template_path: row.path,
    created_at: row.first_seen,
    updated_at: row.updated,
    event: [event],
    result_type: row.origin,
    is_regression: row.is_regression,
    labels: row.labels,
    last_seen_at: row.last_seen,
    description,
    remediation,
    reference,
  };
}

interface Selection {
  where?: string;
  /** The condition also holds on this tally, which then gives the total. */
  tally?: 'finding_tally' | 'owner_tally';
  /** Descending. */
  sortBy?: string;
  /** The same order, from a definition `d` and a severity. */
  groupKey?: string;
}

function selections(team: string): Record<string, Selection> {
  const defined = (condition: string): string =>
    `f.definition_id IN (SELECT id FROM definition d WHERE team_id = '${team}' AND ${condition})`;
  const tallied = (where: string): Selection => ({
    where,
    tally: where.includes('definition_id') ? 'finding_tally' : 'owner_tally',
  });
  const under = (domain: string): Selection => ({
    where: `reverse('.' || f.host) LIKE reverse('.${domain}') || '%'`,
  });
  const naming = (text: string): string =>
    `SELECT id FROM definition WHERE team_id = '${team}' AND ${asText(`name || ' ' || slug`)} LIKE '%${text}%'`;
  const [bigDomain, smallDomain] = [itemAt(DOMAINS, 0), itemAt(DOMAINS, 35)];
  const slug = template(40).id;
  return {
    '': tallied('TRUE'),
    'severity=critical,high': tallied(`f.severity IN ('CRITICAL', 'HIGH')`),
    'vuln_status=open': tallied(`f.status = 'OPEN'`),
    'severity=critical&vuln_status=triaged': tallied(`f.severity = 'CRITICAL' AND f.status = 'TRIAGED'`),
    [`templates=${slug}`]: tallied(defined(`'${slug}' IN (${asText('slug')}, ${asText('name')})`)),
    'tags=cve': tallied(defined(`'cve' = ANY(tags)`)),
    [`tags=${word(500)}`]: tallied(defined(`'${word(500)}' = ANY(tags)`)),
    'category=cves': tallied(
      defined(`coalesce((SELECT category FROM template WHERE key = ${asText('d.slug')}), category) = 'cves'`),
    ),
    'is_regression=true': tallied('f.is_regression'),
    [`hosts=${site(7).host}`]: { where: `f.host = '${site(7).host}'` },
    [`domain=${bigDomain}`]: under(bigDomain),
    [`domain=${smallDomain}`]: under(smallDomain),
    'ports=8443': { where: 'f.port = 8443' },
    'time=last_week': { where: `f.last_seen_at >= now() - interval '7 days'` },
    'is_ticket=true': { where: 'f.tickets IS NOT NULL' },
    'labels=audit': { where: `f.labels <> '{}' AND 'audit' = ANY(f.labels)` },
    'search=api-': { where: `(f.host LIKE '%api-%' OR f.definition_id IN (${naming('api-')}))` },
    'search=-123.': {
      where: `f.id IN (
        SELECT id FROM finding JOIN endpoint_tally h USING (team_id, host, port) WHERE team_id = '${team}' AND h.host LIKE '%-123.%'
        UNION SELECT id FROM finding WHERE team_id = '${team}' AND definition_id IN (${naming('-123.')}))`,
    },
    'sort_desc=updated_at': { ...tallied('TRUE'), sortBy: 'f.updated_at' },
    'sort_desc=last_seen_at': { ...tallied('TRUE'), sortBy: 'f.last_seen_at' },
    'sort_desc=severity': { ...tallied('TRUE'), sortBy: 'f.severity' },
    'sort_desc=vuln_status': { ...tallied('TRUE'), sortBy: 'f.status' },
    'sort_desc=host': { ...tallied('TRUE'), sortBy: 'f.host' },
    'sort_desc=port': { ...tallied('TRUE'), sortBy: 'f.port' },
    'sort_desc=target': { ...tallied('TRUE'), sortBy: asText('f.target') },
    'sort_desc=name': { ...tallied('TRUE'), sortBy: asText('f.name'), groupKey: asText('d.name') },
    'sort_desc=template_id': {
      ...tallied('TRUE'),
      sortBy: asText('f.template_slug'),
      groupKey: asText('d.slug'),
    },
  };
}

function idsByGroup(team: string, groupKey: string): string {
  return `
    SELECT f.id FROM (
      SELECT DISTINCT ${groupKey} AS key, d.id, t.severity
      FROM definition d JOIN finding_tally t ON t.team_id = d.team_id AND t.definition_id = d.id
      WHERE d.team_id = '${team}' ORDER BY key DESC) g
    CROSS JOIN LATERAL (
      SELECT id FROM finding WHERE team_id = '${team}' AND definition_id = g.id AND severity = g.severity
      ORDER BY id DESC LIMIT 100) f ORDER BY key DESC, f.id DESC`;
}

async function answer(ask: Ask, asks: string, rows: string, count: string, scanId?: string): Promise<object> {
  const [page, total] = await Promise.all([ask<Row>(rows), countBy(ask, count)]);
  const filters = Object.fromEntries([...new URLSearchParams(asks)].filter(([name]) => name !== 'sort_desc'));
  return {
    ...envelope(
      page.map((row) => toRecord(row, scanId)),
      total,
    ),
    stats: { total },
    filters,
  };
}

/** The interface gives operation 10 none of these. */
const NOT_OF_A_SCAN = /^(?:tags|category|labels|is_\w+)=/;

export function findingQuestions({ teamId: team, scanId }: Seeded): Question[] {
  return Object.entries(selections(team)).flatMap(([asks, selection]): Question[] => {
    const { where, tally, sortBy = 'f.first_seen_at', groupKey } = selection;
    const order = `ORDER BY ${sortBy} DESC, f.id DESC`;
    const all = `FROM finding f WHERE f.team_id = '${team}' AND ${where}`;
    const count = tally
      ? `SELECT coalesce(sum(count), 0) AS count FROM ${tally} f WHERE f.team_id = '${team}' AND ${where}`
      : `SELECT count(*) ${all}`;
    const rows = rowsOf(team, groupKey ? idsByGroup(team, groupKey) : `SELECT f.id ${all} ${order}`);

    const matches = `FROM scan_match WHERE team_id = '${team}' AND scan_id = '${scanId}'`;
    const ofScan = `${all} AND f.id IN (SELECT finding_id ${matches})`;
    // Nothing that a scan matched can have been first seen after it.
    const scanRows = rowsOf(
      team,
      `SELECT f.id ${ofScan} AND f.first_seen_at <= (SELECT max(seen_at) ${matches}) ${order}`,
    );
    const scanCount = `SELECT count(*) ${where === 'TRUE' ? matches : ofScan}`;

    const ofTeam: Question = {
      operation: 3,
      asks,
      path: '/v1/scans/results',
      answer: (ask) => answer(ask, asks, rows, count),
    };
    if (NOT_OF_A_SCAN.test(asks)) return [ofTeam];
    const path = `/v1/scans/result/${scanId}`;
    return [
      ofTeam,
      { operation: 10, asks, path, answer: (ask) => answer(ask, asks, scanRows, scanCount, scanId) },
    ];
  });
}
