import { linkToValue } from '../../db/links.js';
import { visibleRows } from '../../db/shared-tables.js';
import { empty, ifConfined, sql, TEAM } from '../../db/sql.js';
import { CERTIFICATE_EXPIRY, inEnumeration } from '../filters/asset-conditions.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import { assetConditions, type AssetFilter, findingsOfAsset } from '../filters/linked-filters.js';
import { expandingGroups } from '../filters/saved-filters.js';
import { byNumber, byText, byTime, type ParentLink } from '../lists/list.js';

export const ASSET_SORT_KEYS = {
  FIRST_SEEN: byTime(sql`a.first_seen_at`),
  LAST_SEEN: byTime(sql`a.last_seen_at`),
  UPDATED: byTime(sql`a.updated_at`),
  NUMBER: byNumber(sql`a.number`),
  NAME: byText(sql`a.name`),
  HOST: { expression: sql`a.host`, type: 'text' },
  PORT: byNumber(sql`a.port`),
  TYPE: { expression: sql`a.type`, type: 'asset_type' },
  DOMAIN: byText(sql`a.domain`),
  IP: { expression: sql`coalesce(split_part(a.ips[1], '%', 1), '0.0.0.0')::inet`, type: 'inet' },
  CNAME: byText(sql`a.cnames[1]`),
  STATUS_CODE: byNumber(sql`coalesce(a.status_code, -1)`),
  CONTENT_LENGTH: byNumber(sql`coalesce(a.content_length, -1)::bigint`),
  TITLE: byText(sql`a.title`),
  WEBSERVER: byText(sql`a.webserver`),
  FAVICON: byText(sql`a.favicon`),
  TECHNOLOGIES: byText(sql`array_to_string(a.technologies, ',')`),
  LABELS: byText(sql`array_to_string(a.labels, ',')`),
  CERTIFICATE_EXPIRY: byTime(sql`coalesce(${CERTIFICATE_EXPIRY}, 'infinity')`),
  // The tally knows no owners, and a finding follows its asset to another owner only after a while.
  LIVE_FINDING_COUNT: {
    ...byNumber(
      ifConfined(sql`(SELECT count(*) ${findingsOfAsset(IS_LIVE)})`, sql`coalesce(tally.live_count, 0)`),
    ),
    join: ifConfined(
      empty,
      sql`LEFT JOIN endpoint_tally tally ON tally.team_id = ${TEAM} AND tally.host = a.host AND tally.port = a.port`,
    ),
  },
};

export const ASSET_LIST = expandingGroups<AssetFilter, keyof typeof ASSET_SORT_KEYS>({
  table: 'asset',
  alias: 'a',
  conditions: assetConditions,
  sortKeys: ASSET_SORT_KEYS,
  defaultOrder: [{ field: 'FIRST_SEEN', direction: 'DESC' }],
});

export const ASSETS_OF_ENUMERATION: ParentLink = {
  parentTable: 'enumeration',
  condition: inEnumeration(sql`parent.id`),
};

export const LIVE_FINDING_COUNT = linkToValue<'host' | 'port', number>(
  { name: 'liveFindingCount', by: { host: 'text', port: 'int' } },
  sql`(SELECT count(*)::int FROM finding f
    WHERE ${visibleRows('finding', 'f')} AND f.host = parent.host AND f.port = parent.port AND ${IS_LIVE})`,
);

/** The assets of the findings that a link leads to. */
export function assetsThrough(link: ParentLink): ParentLink {
  return { ...link, condition: sql`EXISTS (SELECT 1 ${findingsOfAsset(link.condition)})` };
}
