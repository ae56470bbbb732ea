import type { ListedAsset } from '../../domain/assets/asset-rows.js';
import type { PossiblyAffected } from '../../domain/vulnerabilities/possibly-affected.js';
import type { ProductMatch } from '../../domain/vulnerabilities/product-matching.js';
import { describeRange } from '../../importers/feeds/versions.js';
import { AssetType } from '../assets/asset.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { PageInfo } from '../lists/connections.js';
import { loaderOf } from '../loaders.js';
import { AffectedProductType } from './vulnerability-parts.js';

interface Edge {
  cursor: string;
  node: ListedAsset;
  matches: ProductMatch[];
}

const ProductMatchType = builder.objectRef<ProductMatch>('ProductMatch').implement({
  description: 'Why an asset may have a vulnerability.',
  fields: (t) => ({
    detected: t.string({
      description: 'The technology, CPE name or `Server` header, as the scanner reported it.',
      resolve: ({ detection }) => detection.text,
    }),
    version: t.string({
      nullable: true,
      description: 'The version in that. Null if the scanner saw none.',
      resolve: ({ detection }) => detection.version,
    }),
    product: t.expose('product', {
      type: AffectedProductType,
      description: 'The affected product that it names.',
    }),
    affectedRange: t.string({
      nullable: true,
      description: 'The affected range that holds the version. Null if only the name could be compared.',
      resolve: ({ range }) => range && describeRange(range),
    }),
  }),
});

const EdgeType = builder.objectRef<Edge>('PossiblyAffectedAssetEdge').implement({
  description: 'An asset, with what matched.',
  fields: (t) => ({
    cursor: t.exposeString('cursor', { description: 'Pass as `after` or `before`.' }),
    node: t.field({ type: AssetType, description: 'The asset.', resolve: ({ node }) => node }),
    matches: t.expose('matches', { type: [ProductMatchType], description: 'What matched.' }),
  }),
});

async function loadEdges(found: PossiblyAffected, context: Context): Promise<Edge[]> {
  context.spendRows(found.page.rows.length);
  const edges = found.page.rows.map(async (row) => {
    const node = await loaderOf(AssetType)(context, row.id);
    return node ? [{ cursor: row.cursor(), node, matches: found.matchesOn(node) }] : [];
  });
  return (await Promise.all(edges)).flat();
}

export const PossiblyAffectedConnection = builder
  .objectRef<PossiblyAffected>('PossiblyAffectedAssetConnection')
  .implement({
    description: 'One page of the assets that may have a vulnerability.',
    fields: (t) => ({
      nodes: t.field({
        type: [AssetType],
        description: 'The assets of this page.',
        resolve: async (found, _args, context) => (await loadEdges(found, context)).map(({ node }) => node),
      }),
      edges: t.field({
        type: [EdgeType],
        description: 'The assets of this page, each with what matched.',
        resolve: (found, _args, context) => loadEdges(found, context),
      }),
      pageInfo: t.field({
        type: PageInfo,
        description: 'For paging on.',
        resolve: ({ page }) => page,
      }),
      totalCount: t.exposeInt('totalCount', { description: 'Exactly how many there are, on all pages.' }),
    }),
  });
