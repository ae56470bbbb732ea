import { type Leak, Prisma } from '../../db/generated/prisma/client.js';
import { linkToRow } from '../../db/links.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { allOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { assetsWhere } from '../assets/asset-rows.js';
import { byText, byTime, type List, type ParentLink } from '../lists/list.js';
import { leakConditions, type LeakFilter, LOGGED_AT } from './leak-conditions.js';

const sortKeys = {
  LOGGED: byTime(LOGGED_AT),
  IMPORTED: byTime(sql`l.created_at`),
  URL: byText(sql`l.url`),
  USERNAME: byText(sql`l.username`),
  COUNTRY: byText(sql`l.country`),
  DEVICE_IP: { expression: sql`coalesce(split_part(l.device_ip, '%', 1), '0.0.0.0')::inet`, type: 'inet' },
  HOST_USERNAME: byText(sql`l.host_username`),
  HOSTNAME: byText(sql`l.hostname`),
  OS: byText(sql`l.os`),
  SOURCE: byText(sql`l.source`),
  HARDWARE_ID: byText(sql`l.hardware_id`),
  MALWARE_PATH: byText(sql`l.malware_path`),
};

export const LEAK_LIST: List<LeakFilter, keyof typeof sortKeys> = {
  table: 'leak',
  alias: 'l',
  conditions: leakConditions,
  sortKeys,
  defaultOrder: [{ field: 'LOGGED', direction: 'DESC' }],
};

function pointsAt(asset: Sql): Sql {
  return sql`l.url_host = ${asset}.host AND l.url_port = ${asset}.port`;
}

export const LEAKS_OF_ASSET: ParentLink = { parentTable: 'asset', condition: pointsAt(sql`parent`) };

export const ASSET_OF_LEAK = linkToRow(
  { name: 'asset', by: { urlHost: 'text', urlPort: 'int' } },
  assetsWhere,
  sql`r.host = parent."urlHost" AND r.port = parent."urlPort"`,
);

/** Over the table `asset a`. It tells of leaks, so whoever uses it must need `readLeaks` and audit the read. */
export function assetHasLeaks(filter: LeakFilter): Sql {
  return sql`EXISTS (
    SELECT 1 FROM leak l WHERE l.team_id = ${TEAM} AND ${pointsAt(sql`a`)} AND ${allOf(leakConditions(filter))})`;
}

export const findLeaks = findByIds(rowFinder<Leak>('leak', Prisma.LeakScalarFieldEnum));
