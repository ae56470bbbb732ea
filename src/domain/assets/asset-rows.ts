import { type Asset, Prisma } from '../../db/generated/prisma/client.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { sql, type Sql, type TeamSql } from '../../db/sql.js';
import { type Endpoint, NO_PORT } from '../../primitives/hosts.js';

const BODIES = { body: true, faviconBody: true } as const;
const INTERNAL = {
  teamId: true,
  isAddress: true,
  unicodeName: true,
  fieldTimes: true,
  otherCertificates: true,
  technologyKeys: true,
  technologyNames: true,
  createdAt: true,
} as const;

export type ListedAsset = Omit<Asset, keyof typeof BODIES | keyof typeof INTERNAL> & { hasBodies: boolean };

export const assetsWhere = rowFinder<ListedAsset, 'hasBodies'>('asset', Prisma.AssetScalarFieldEnum, {
  omit: { ...BODIES, ...INTERNAL },
  computed: { hasBodies: sql`r.body IS NOT NULL OR r.favicon_body IS NOT NULL` },
});

export const findAssets = findByIds(assetsWhere);

export const findAssetBodies = findByIds(
  rowFinder<Pick<Asset, 'id' | keyof typeof BODIES>>('asset', { id: true, ...BODIES }),
);

export function endpointKey({ host, port }: { host: string; port: number }): string {
  return `${host} ${port}`;
}

/** The assets or findings, known as `row`, at any of these hosts and ports. */
export function isAtAny(row: Sql, endpoints: readonly Endpoint[]): Sql {
  return sql`(${row}.host, ${row}.port) IN (
    SELECT * FROM unnest(${endpoints.map(({ host }) => host)}::text[], ${endpoints.map(({ port }) => port ?? NO_PORT)}::int[]))`;
}

export function findAssetsAt(db: TeamSql, endpointKeys: string[]): Promise<ListedAsset[]> {
  return assetsWhere(
    db,
    sql`(r.host, r.port) IN (
      SELECT split_part(key, ' ', 1), split_part(key, ' ', 2)::int FROM unnest(${endpointKeys}::text[]) key)`,
  );
}
