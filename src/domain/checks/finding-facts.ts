import { selectList } from '../../db/bulk-rows.js';
import type { Finding } from '../../db/generated/prisma/client.js';
import { prepared, sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import type { CheckRequest, RetestedFinding } from '../../engine/check-types.js';
import { indexBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import { isLive, runsTemplates } from '../../primitives/vocabulary.js';
import { findingsForTemplate } from '../filters/knowledge.js';
import { BASELINE_SOURCES, baselineOf, type BaselineSources } from './baselines.js';
import { type Confirmation, doubtOfMiss } from './confirmation.js';
import { findConfirmingTemplates } from './confirming-templates.js';

/** What the engine needs to know a finding's own match, and to doubt a miss. */
export interface FindingFacts extends Pick<CheckRequest, 'library' | 'isAutomatic' | 'wouldClose'> {
  finding: RetestedFinding;
  /** Set for another tool's finding. The rest is then about the confirming template's last match there. */
  confirmation?: Confirmation;
}

type Text = string | null;

interface FactsRow
  extends
    BaselineSources,
    Pick<
      Finding,
      | 'id'
      | 'tool'
      | 'definitionId'
      | 'port'
      | 'transport'
      | 'templateSlug'
      | 'name'
      | 'matcherName'
      | 'extractorName'
      | 'path'
      | 'status'
      | 'resolution'
      | 'lastSeenAt'
    > {
  templatePath: Text;
  hasSource: boolean;
  libraryPath: Text;
  matchedAt: Text;
  ip: Text;
  reportedPath: Text;
  request: Buffer | null;
  response: Buffer | null;
  curlCommand: Buffer | null;
  confirmedBy: Text;
  confirmingMatcher: Text;
  confirmingExtractor: Text;
  confirmation?: Confirmation;
}

const NO_EVIDENCE = {
  matcherName: null,
  extractorName: null,
  matchedAt: null,
  ip: null,
  request: null,
  response: null,
  curlCommand: null,
};

function toFacts(row: FactsRow, isAutomatic: boolean): FindingFacts {
  return {
    finding: {
      templateId: row.templateSlug,
      name: row.name,
      templatePath: row.templatePath ?? undefined,
      matcherName: row.matcherName ?? undefined,
      extractorName: row.extractorName ?? undefined,
      path: row.path ?? undefined,
      matchedAt: row.matchedAt ?? undefined,
      ip: row.ip ?? undefined,
      scannedPath: row.reportedPath ?? undefined,
      evidenceRequest: row.request?.toString(),
      evidenceResponse: row.response?.toString(),
      curlCommand: row.curlCommand?.toString(),
      baseline: baselineOf(row, { at: row.lastSeenAt, url: row.matchedAt }, isAutomatic),
    },
    library: row.hasSource ? undefined : { path: row.libraryPath || undefined },
    isAutomatic,
    wouldClose:
      (isLive(row.status) || row.resolution === 'CLAIMED') &&
      !(row.confirmation && doubtOfMiss(row.confirmation)),
    confirmation: row.confirmation,
  };
}

/** The evidence is the latest that a template gave. */
function readRows(db: TeamDb, ids: readonly string[], maxBytes: number): Promise<FactsRow[]> {
  return db.query<FactsRow>(
    prepared(sql`
    SELECT ${selectList('f', ['id', 'tool', 'definitionId', 'port', 'transport', 'templateSlug', 'name', 'matcherName', 'extractorName', 'path', 'status', 'resolution', 'lastSeenAt'])},
      d.path AS "templatePath", d.encoded_source IS NOT NULL AS "hasSource", e.*, ${BASELINE_SOURCES},
      (SELECT concat_ws('/', nullif(t.directory, ''), t.filename) FROM template t
       WHERE d.encoded_source IS NULL AND t.key = lower(d.slug) AND (t.team_id = f.team_id OR t.team_id IS NULL)
       ORDER BY t.team_id NULLS LAST LIMIT 1) AS "libraryPath"
    FROM finding f JOIN definition d ON d.team_id = f.team_id AND d.id = f.definition_id LEFT JOIN LATERAL (
      SELECT matched_at AS "matchedAt", ip, reported_path AS "reportedPath", substring(request FOR ${maxBytes}::int) AS request,
        substring(response FOR ${maxBytes}::int) AS response, substring(curl_command FOR ${maxBytes}::int) AS "curlCommand",
        details->>'template' AS "confirmedBy", details->>'matcherName' AS "confirmingMatcher", details->>'extractorName' AS "confirmingExtractor"
      FROM evidence WHERE team_id = f.team_id AND finding_id = f.id AND (d.tool IS NULL OR origin <> 'IMPORT')
      ORDER BY seen_at DESC LIMIT 1) e ON TRUE
    WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`),
  );
}

/** The confirming template may have matched in a retest of the finding, or have a finding of its own on that service. */
async function asConfirmed(db: TeamDb, rows: FactsRow[], maxBytes: number): Promise<FactsRow[]> {
  if (rows.length === 0) return [];
  const offers = await findConfirmingTemplates(db, distinct(rows.map(({ definitionId }) => definitionId)));
  const templates = indexBy(offers, ({ id }) => id);
  const links = await db.query<{ id: string; witnessId: string }>(sql`
    SELECT DISTINCT ON (asked.id) asked.id, f.id AS "witnessId"
    FROM unnest(${rows.map(({ id }) => id)}::text[], ${rows.map(({ definitionId }) => templates.get(definitionId)?.key ?? null)}::text[]) asked (id, key)
    JOIN finding own ON own.team_id = ${TEAM} AND own.id = asked.id
    JOIN finding f ON f.team_id = ${TEAM} AND f.host = own.host AND f.port = own.port
    WHERE f.status <> 'FALSE_POSITIVE' AND ${findingsForTemplate(sql`asked.key`)} ORDER BY asked.id, f.last_seen_at DESC`);
  const witnessIds = new Map(links.map(({ id, witnessId }) => [id, witnessId]));
  const witnesses = indexBy(await readRows(db, distinct(witnessIds.values()), maxBytes), ({ id }) => id);
  return rows.map((row) => {
    const { id, tool, port, status, resolution } = row;
    const template = row.transport ? undefined : templates.get(row.definitionId);
    const slug = template?.slug ?? '';
    const itself = {
      ...row,
      templateSlug: slug,
      name: slug,
      path: null,
      matcherName: row.confirmingMatcher,
      extractorName: row.confirmingExtractor,
    };
    const witness =
      template && (row.confirmedBy === template.key ? itself : witnesses.get(witnessIds.get(id) ?? ''));
    const confirmation = { tool, port, template, hasMatched: witness !== undefined };
    return { ...(witness ?? { ...itself, ...NO_EVIDENCE }), id, status, resolution, confirmation };
  });
}

/** Gives the facts of a finding by its id. Where only a response's start is needed, `maxBytes` cuts the exchange. */
export async function loadFindingFacts(
  db: TeamDb,
  ids: readonly string[],
  maxBytes = 2 ** 30,
): Promise<(id: string, isAutomatic: boolean) => FindingFacts | undefined> {
  const own = await readRows(db, ids, maxBytes);
  const rows = [
    ...own.filter(({ tool }) => runsTemplates(tool)),
    ...(await asConfirmed(
      db,
      own.filter(({ tool }) => !runsTemplates(tool)),
      maxBytes,
    )),
  ];
  const byId = indexBy(rows, ({ id }) => id);
  return (id, isAutomatic) => {
    const row = byId.get(id);
    return row && toFacts(row, isAutomatic);
  };
}
