// Operation 18.
import { hash } from 'node:crypto';
import { DOMAINS, site } from '../data/estate.js';
import { itemAt, word } from '../data/random.js';
import type { Seeded } from '../data/seed.js';
import {
  asKey,
  asText,
  countBy,
  envelope,
  pageRows,
  wireTime,
  withoutNulls,
  type Question,
} from './question.js';

const IS_LIVE = `f.status IN ('OPEN', 'TRIAGED', 'FIX_IN_PROGRESS')`;

/** A seeded asset has only the fields named here. */
function rowsOf(team: string, ids: string): string {
  const flags = ['Expired', 'SelfSigned', 'Mismatched', 'Revoked', 'Untrusted'].map(
    (flag) => `(a.tls->'is${flag}')::boolean AS tls${flag.replaceAll(/[A-Z]/g, '_$&')}`,
  );
  return `
    SELECT a.number AS id, run.id AS enumeration_id, run.name AS enumeration_name, a.name, a.labels, a.cnames AS cname,
      ${wireTime('a.first_seen_at')} AS created_at, ${wireTime('a.updated_at')} AS updated_at,
      ${wireTime('a.last_seen_at')} AS last_seen_at, a.host, a.port, a.ips AS ip, a.status_code, a.content_length,
      (SELECT count(*)::int FROM finding f
       WHERE f.team_id = '${team}' AND f.host = a.host AND f.port = a.port AND ${IS_LIVE}) AS vulnerabilities,
      a.title, a.technologies, a.webserver, a.method, a.first_seen_at >= now() - interval '7 days' AS is_new,
      nullif(a.scheme, CASE a.port WHEN 80 THEN 'http' WHEN 443 THEN 'https' END) AS scheme,
      lower(a.type::text) AS type, a.screenshot_path, a.favicon, a.chain_status_codes, a.domain AS domain_name,
      ${flags.join(', ')}, left(a.tls->>'notAfter', 19) || 'Z' AS tls_not_after,
      a.tls->>'subjectCommonName' AS tls_subject_cn, coalesce(a.tls->'subjectAlternativeNames', '[]') AS tls_subject_an,
      a.tool_details AS extended_metadata, a.last_tool AS source_type, a.sources AS source
    FROM ${pageRows('asset', 'a', team, ids)}
    LEFT JOIN enumeration run ON run.team_id = '${team}' AND run.id = (
      SELECT enumeration_id FROM enumeration_asset WHERE team_id = '${team}' AND asset_id = a.id
      ORDER BY seen_at DESC, enumeration_id DESC LIMIT 1)
    ORDER BY place`;
}

function toRecord(row: Record<string, unknown>): object {
  row.asset_hash = hash('sha256', JSON.stringify([row.host, row.port])).slice(0, 32);
  return withoutNulls(row);
}

const FILTERS: Record<string, string> = {
  '': 'TRUE',
  'time=last_week': `last_seen_at >= now() - interval '7 days'`,
  'is_new=true': `first_seen_at >= now() - interval '7 days'`,
  'is_tech=true': `technologies <> '{}'`,
  'is_favicon=true': 'favicon IS NOT NULL',
  'is_screenshot=true': 'screenshot_path IS NOT NULL',
  'only_dns=true': 'NOT is_address',
  'only_ip=true': 'is_address',
  'labels=payments': `labels <> '{}' AND 'payments' = ANY(labels)`,
  [`host=${site(7).host}`]: `host = '${site(7).host}'`,
  'port=8443': 'port = 8443',
  'status_code=403': 'status_code = 403',
  [`title=Portal ${word(3)}`]: `${asKey('title')} = 'portal ${word(3)}'`,
  'content_length=10': 'content_length = 10',
  [`domain=${itemAt(DOMAINS, 3)}`]: `reverse('.' || host) LIKE reverse('.${itemAt(DOMAINS, 3)}') || '%'`,
  'favicon=1002': `favicon = '1002'`,
  'cname=edge-3.cdn.example': `'edge-3.cdn.example' = ANY(cnames)`,
  [`technologies=${word(5)}`]: `technology_keys && '{${word(5)}}'`,
  'ip=198.18.0.9': `ips && '{198.18.0.9}'`,
  'ip=198.18.3.0/24': `CASE WHEN cardinality(ips) > 1 THEN '198.18.3.0/24'::inet >>= ANY(ips::inet[])
    ELSE ips[1] LIKE '198.18.3.%' END`,
  'custom_filter=port:8080 AND status_code:>=500': 'port = 8080 AND status_code >= 500',
  'search=api-': `name LIKE '%api-%'`,
  'search=-123.': `name LIKE '%-123.%' AND asset_text(name, unicode_name, title, webserver, technologies, labels) LIKE '%-123.%'`,
};

const SORTS: Record<string, string> = {
  updated_at: 'updated_at',
  last_seen_at: 'last_seen_at',
  id: 'number',
  name: asKey('name'),
  host: 'host',
  port: 'port',
  type: 'type',
  domain: asText('domain'),
  ip: `coalesce(ips[1], '0.0.0.0')::inet`,
  cname: asText('cnames[1]'),
  status_code: 'coalesce(status_code, -1)',
  content_length: 'coalesce(content_length, -1)',
  title: asKey('title'),
  webserver: asText('webserver'),
  favicon: asText('favicon'),
  technologies: asText(`array_to_string(technologies, ',')`),
  labels: asText(`array_to_string(labels, ',')`),
  tls_not_after: `coalesce(tls->>'notAfter', 'never') COLLATE "C"`,
};

export function assetQuestions({ teamId: team }: Seeded): Question[] {
  const question = (asks: string, where: string, sortBy: string, join = ''): Question => {
    const isListed = `WHERE a.team_id = '${team}' AND ${where}`;
    const rows = rowsOf(team, `SELECT id FROM asset a ${join} ${isListed} ORDER BY ${sortBy} DESC, id DESC`);
    return {
      operation: 18,
      asks,
      path: '/v1/asset/enumerate/contents',
      async answer(ask) {
        const [page, total] = await Promise.all([
          ask(rows),
          countBy(ask, `SELECT count(*) FROM asset a ${isListed}`),
        ]);
        return envelope(page.map(toRecord), total);
      },
    };
  };
  const liveCounts = 'LEFT JOIN endpoint_tally USING (team_id, host, port)';
  return [
    ...Object.entries(FILTERS).map(([asks, where]) => question(asks, where, 'first_seen_at')),
    ...Object.entries(SORTS).map(([field, sortBy]) => question(`sort_desc=${field}`, 'TRUE', sortBy)),
    question('sort_desc=vulnerabilities', 'TRUE', 'coalesce(live_count, 0)', liveCounts),
  ];
}
