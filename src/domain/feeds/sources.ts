// Each feed's word on a CVE, and the vulnerability rows that follow from them.
import { recordset, type Columns } from '../../db/bulk-rows.js';
import { SHARED } from '../../db/shared-tables.js';
import { raw, sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { CveFacts, FactFeed, FactRecord } from '../../importers/feeds/feed-record.js';
import { kevReleasedAt } from './feed-state.js';
import { mergeFacts, type MergedFacts } from './merge-facts.js';

export type Sources = Map<FactFeed, FactRecord>;

const COLUMNS: Columns<MergedFacts> = {
  id: 'text',
  name: 'text',
  description: 'text',
  impact: 'text',
  remediation: 'text',
  vendor: 'text',
  product: 'text',
  assignee: 'text',
  status: 'vulnerability_status',
  severity: 'severity',
  cvssScore: 'float8',
  cvssVector: 'text',
  epssScore: 'float8',
  epssPercentile: 'float8',
  isKev: 'boolean',
  kevEntries: 'jsonb',
  publishedAt: 'timestamptz',
  modifiedAt: 'timestamptz',
  weaknesses: 'jsonb',
  citations: 'jsonb',
  exploits: 'jsonb',
  exploitCount: 'int',
  hasExploit: 'boolean',
  hasPatch: 'boolean',
  isRemote: 'boolean',
  products: 'jsonb',
  supplement: 'jsonb',
  words: 'text',
};

const NAMES = Object.keys(COLUMNS).map((property) => property.replaceAll(/[A-Z]/g, '_$&').toLowerCase());

/** A supplement's scores stand only until EPSS has its own. */
const ASSIGNMENTS = NAMES.filter((name) => name !== 'id').map((name) =>
  name.startsWith('epss_')
    ? `${name} = CASE WHEN v.epss_scored_at IS NULL THEN excluded.${name} ELSE v.${name} END`
    : `${name} = excluded.${name}`,
);

/** By CVE, for those that have a row. One that only EPSS knows has no sources. */
export async function loadSources(tx: TeamSql, ids: string[]): Promise<Map<string, Sources>> {
  const rows = await tx.query<{ id: string; feed: FactFeed | null; datedAt: Date; facts: CveFacts }>(sql`
    SELECT id, NULL AS feed, NULL AS "datedAt", NULL AS facts FROM vulnerability WHERE id = ANY(${ids}::text[])
    UNION ALL
    SELECT vulnerability_id, feed, dated_at, facts FROM vulnerability_source
    WHERE vulnerability_id = ANY(${ids}::text[]) AND ${SHARED}`);
  const known = new Map<string, Sources>(rows.map(({ id }) => [id, new Map()]));
  for (const { id, feed, datedAt, facts } of rows) {
    if (feed) known.get(id)?.set(feed, { id, feed, datedAt: datedAt.toISOString(), facts });
  }
  return known;
}

export async function saveMerged(tx: TeamSql, ids: string[], known: Map<string, Sources>): Promise<void> {
  if (ids.length === 0) return;
  const hasCatalogue = (await kevReleasedAt(tx)) !== null;
  const rows = ids.map((id) => {
    const sources = [...(known.get(id) ?? [])].map(([feed, { facts }]) => [feed, facts] as const);
    return mergeFacts(id, Object.fromEntries(sources), hasCatalogue);
  });
  await tx.query(sql`
    INSERT INTO vulnerability AS v (${raw(NAMES.join(', '))})
    SELECT r.* FROM ${recordset(COLUMNS, rows)} WHERE ${SHARED}
    ON CONFLICT (id) DO UPDATE SET ${raw(ASSIGNMENTS.join(', '))}`);
}

export async function saveSources(tx: TeamSql, sources: FactRecord[]): Promise<void> {
  if (sources.length === 0) return;
  await tx.query(sql`
    INSERT INTO vulnerability_source (vulnerability_id, feed, dated_at, facts)
    SELECT r.* FROM ${recordset({ id: 'text', feed: 'feed_kind', datedAt: 'timestamptz', facts: 'jsonb' }, sources)}
    WHERE ${SHARED}
    ON CONFLICT (vulnerability_id, feed) DO UPDATE SET dated_at = excluded.dated_at, facts = excluded.facts`);
}
