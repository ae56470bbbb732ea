// Brings what the first release stored in line with today's masking. Digests and keys stay as they are.
import { isDeepStrictEqual } from 'node:util';
import { selectList } from '../../db/bulk-rows.js';
import type { Evidence, Prisma, Retest } from '../../db/generated/prisma/client.js';
import { commaSeparated, raw, type Sql, sql, TEAM } from '../../db/sql.js';
import { asJson } from '../../db/team-prisma.js';
import { CREDENTIAL_PARAMETER } from '../../importers/credential-signs.js';
import { asFreeForm } from '../../importers/fields.js';
import { maskWithin } from '../../importers/mask-credentials.js';
import { maskEvidence, type PlacedExchange } from '../../importers/mask-evidence.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import { guessOrphanedEchoes } from '../../importers/orphaned-echoes.js';
import type { Actor } from '../access/actor.js';
import { transactional, type Tx } from '../access/transaction.js';

const MAX_ROWS = 1000;
const MAX_BYTES = 4 * 1024 * 1024;

type StoredExchange = Pick<
  Retest,
  'matchedAt' | 'extractedResults' | 'request' | 'response' | 'curlCommand'
> &
  Partial<Pick<Evidence, 'reportedHost' | 'reportedPath' | 'error' | 'details'>>;

const EXCHANGE = ['matchedAt', 'extractedResults', 'request', 'response', 'curlCommand'];

/** The rows `r` that follow a position, up to a count and a size. */
function rowsAfter(table: string, key: Sql, position: Sql): Sql {
  const size = raw(
    ['request', 'response', 'curl_command'].map((part) => `coalesce(octet_length(${part}), 0)`).join(' + '),
  );
  return sql`(
    SELECT *, sum(size) OVER (ORDER BY ${key}) - size AS bytes_before FROM (
      SELECT *, ${size} AS size FROM ${raw(table)} WHERE team_id = ${TEAM} AND (${key}) > (${position})
      ORDER BY ${key} LIMIT ${MAX_ROWS}) page) r`;
}

/** Gives no columns if nothing had to be masked. */
function maskStored(row: StoredExchange): {
  maskText: (text: string) => string;
  columns?: Prisma.EvidenceUpdateManyMutationInput & Prisma.RetestUpdateManyMutationInput;
} {
  const [request, response, curlCommand] = [row.request, row.response, row.curlCommand].map((bytes) =>
    bytes ? Buffer.from(bytes).toString() : undefined,
  );
  const exchange = {
    request,
    response,
    curlCommand,
    matchedAt: row.matchedAt ?? undefined,
    reportedHost: row.reportedHost ?? undefined,
    reportedPath: row.reportedPath ?? undefined,
    extractedResults: row.extractedResults,
    error: row.error ?? undefined,
    details: asFreeForm(row.details),
  } satisfies PlacedExchange;
  const { masked, maskText } = maskEvidence({ ...exchange, secrets: guessOrphanedEchoes(exchange) });
  if (isDeepStrictEqual(masked, exchange)) return { maskText };
  const [sent, received, command] = [masked.request, masked.response, masked.curlCommand].map((text) =>
    text === undefined ? undefined : Buffer.from(text),
  );
  return {
    maskText,
    columns: {
      ...masked,
      request: sent,
      response: received,
      curlCommand: command,
      details: masked.details && asJson(masked.details),
    },
  };
}

export async function maskStoredEvidence(
  tx: Tx,
  [lastId = '', lastDigest]: string[],
): Promise<string[] | undefined> {
  const position = sql`${lastId}, ${lastDigest ?? '00000000-0000-0000-0000-000000000000'}::uuid`;
  const rows = await tx.query<Evidence & { target: string; path: string | null }>(sql`
    SELECT ${selectList('r', [...EXCHANGE, 'findingId', 'digest', 'reportedHost', 'reportedPath', 'error', 'details'])}, f.target, f.path
    FROM ${rowsAfter('evidence', sql`finding_id, digest`, position)} JOIN finding f ON f.team_id = r.team_id AND f.id = r.finding_id
    WHERE r.bytes_before < ${MAX_BYTES} ORDER BY r.finding_id, r.digest`);
  for (const row of rows) {
    const { findingId, digest, target, path } = row;
    const { columns, maskText } = maskStored(row);
    if (columns) await tx.prisma.evidence.updateMany({ where: { findingId, digest }, data: columns });
    const place = { target: maskText(target), path: path && maskText(path) };
    if (place.target !== target || place.path !== path)
      await tx.prisma.finding.updateMany({ where: { id: findingId }, data: place });
  }
  const last = rows.at(-1);
  return last && [last.findingId, last.digest];
}

export async function maskStoredRetests(tx: Tx, [lastId = '']: string[]): Promise<string[] | undefined> {
  const rows = await tx.query<Retest>(sql`
    SELECT ${selectList('r', [...EXCHANGE, 'id', 'status', 'target'])} FROM ${rowsAfter('retest', sql`id`, sql`${lastId}`)}
    WHERE r.bytes_before < ${MAX_BYTES} ORDER BY r.id`);
  // One that has yet to run needs its target.
  for (const row of rows.filter(({ status }) => status === 'FINISHED')) {
    const { columns, maskText } = maskStored(row);
    const target = maskText(row.target);
    if (columns || target !== row.target)
      await tx.prisma.retest.updateMany({ where: { id: row.id }, data: { ...columns, target } });
  }
  const last = rows.at(-1);
  return last && [last.id];
}

/** The other columns that may quote a URL, with their types. */
const QUOTING = [
  ['asset', 'redirect_location', 'text'],
  ['asset', 'tool_details', 'jsonb'],
  ['asset_change', 'old_value', 'text'],
  ['asset_change', 'new_value', 'text'],
  ['finding', 'target', 'text'],
  ['finding', 'check_reason', 'text'],
  ['finding_change', 'reason', 'text'],
  ['scan_miss', 'reason', 'text'],
  ['retest', 'reason', 'text'],
  ['execution', 'problems', 'text[]'],
  ['import_receipt', 'rejected', 'jsonb'],
  ['webhook_delivery', 'items', 'jsonb'],
] as const;

const FROM_JSON = {
  text: sql`m.value #>> '{}'`,
  'text[]': sql`ARRAY(SELECT jsonb_array_elements_text(m.value))`,
  jsonb: sql`m.value`,
};
const HAS_PARAMETER = String.raw`(?:${CREDENTIAL_PARAMETER})(?:\]|%5d)?=`;

/** The database picks out the few rows that have such a parameter. Returns the key to go on after. */
async function maskUrlsIn(
  tx: Tx,
  [table, column, type]: (typeof QUOTING)[number],
  after: string[],
): Promise<string[] | undefined> {
  const keys = table === 'scan_miss' ? ['scan_id', 'finding_id'] : ['id'];
  const [rows, value, key] = [raw(table), raw(column), raw(keys.join())];
  const found = await tx.query<{ key: string[]; value: unknown }>(sql`
    SELECT ARRAY[${key}] AS key, to_jsonb(${value}) AS value FROM ${rows}
    WHERE team_id = ${TEAM} AND (${key}) > (${commaSeparated(keys.map((_name, index) => sql`${after[index] ?? ''}`))})
      AND strpos(${value}::text, '=') > 0 AND ${value}::text ~* ${HAS_PARAMETER} ORDER BY ${key} LIMIT ${MAX_ROWS}`);
  const changed = found
    .map((row) => maskWithin(row, maskUrls))
    .filter((row, index) => !isDeepStrictEqual(row, found[index]));
  await tx.query(sql`
    UPDATE ${rows} SET ${value} = ${FROM_JSON[type]} FROM jsonb_to_recordset(${JSON.stringify(changed)}::jsonb) m (key text[], value jsonb)
    WHERE team_id = ${TEAM} AND (${key}) = (${raw(keys.map((_name, index) => `m.key[${index + 1}]`).join())})`);
  return found[MAX_ROWS - 1]?.key;
}

export async function maskStoredUrls(actor: Actor): Promise<void> {
  for (const column of QUOTING) {
    for (let after: string[] | undefined = []; after;)
      after = await transactional(maskUrlsIn)(actor, column, after);
  }
}
