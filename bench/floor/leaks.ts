// Operation 7.
import { randomUUID } from 'node:crypto';
import type { Pool } from 'pg';
import { DOMAINS, leakLine } from '../data/estate.js';
import { itemAt, word } from '../data/random.js';
import type { Seeded } from '../data/seed.js';
import { asKey, asText, countBy, pageRows, wireTime, withoutNulls, type Question } from './question.js';

const TEXTS = 'url username country host_username hostname os source hardware_id malware_path'.split(' ');
const LOGGED = `coalesce(logged_at, '-infinity')`;

const LOGIN = leakLine(11, 1).username;

const containing = (text: string): string =>
  `lower(concat_ws(chr(31), device_ip, ${TEXTS.join(', ')}) COLLATE "C") LIKE '%${text}%'`;

const FILTERS: Record<string, string> = {
  '': 'TRUE',
  'status=fixed': `status = 'FIXED'`,
  [`domain=${itemAt(DOMAINS, 3)}`]: `(login_domain = '${itemAt(DOMAINS, 3)}' OR url_host LIKE '%.${itemAt(DOMAINS, 3)}')`,
  [`email=${LOGIN}`]: `left(lower(username), 200) COLLATE "C" = '${LOGIN}'`,
  'time_range=last_3_months': `${LOGGED} >= now() - interval '91 days'`,
  'start_date=2025-01-01&end_date=2099-12-31': `${LOGGED} >= '2025-01-01' AND ${LOGGED} < '2100-01-01'`,
  'search=windows 11': containing('windows 11'),
  [`search=${word(77)}@`]: containing(`${word(77)}@`),
};

const SORTS: Record<string, string> = {
  ...Object.fromEntries(TEXTS.map((column) => [column, asText(column)])),
  username: asKey('username'),
  source: asKey('source'),
  device_ip: `coalesce(device_ip, '0.0.0.0')::inet`,
};

/** Reading leaks is audited first, so that is part of the work. */
function audit(pool: Pool, team: string): Promise<unknown> {
  return pool.query({
    name: 'audit',
    text: `INSERT INTO audit_entry VALUES ('${team}', $1, 'LEAKS_READ', 'floor', 'floor', '{}', now())`,
    values: [randomUUID()],
  });
}

export function leakQuestions({ teamId: team }: Seeded, pool: Pool): Question[] {
  const question = (asks: string, where: string, sortBy: string): Question => {
    const listed = `FROM leak WHERE team_id = '${team}' AND ${where}`;
    const rows = `
      SELECT l.id, ${TEXTS.join(', ')}, device_ip, CASE WHEN has_password THEN '***MASKED***' END AS password,
        ${wireTime('logged_at')} AS log_date, lower(status::text) AS status
      FROM ${pageRows('leak', 'l', team, `SELECT id ${listed} ORDER BY ${sortBy} DESC, id DESC`)} ORDER BY place`;
    return {
      operation: 7,
      asks,
      path: '/v1/leaks/domain',
      async answer(ask) {
        const [page, total] = await Promise.all([
          ask(rows),
          countBy(ask, `SELECT count(*) ${listed}`),
          audit(pool, team),
        ]);
        return {
          data: page.map(withoutNulls),
          total_leaks: total,
          filtered: where !== 'TRUE',
          search_query: new URLSearchParams(asks).get('search') ?? '',
          total_pages: Math.ceil(total / 100),
          current_page: 1,
        };
      },
    };
  };
  return [
    ...Object.entries(FILTERS).map(([asks, where]) => question(asks, where, LOGGED)),
    ...Object.entries(SORTS).map(([field, sortBy]) =>
      question(`sort_by=${field}&sort_order=desc`, 'TRUE', sortBy),
    ),
  ];
}
