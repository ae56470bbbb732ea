import { Prisma, type Asset } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { sql } from '../../db/sql.js';
import { can } from '../../domain/access/actor.js';
import type { AutonomousSystem, Certificate } from '../../importers/assets/asset-record.js';
import { indexBy } from '../../primitives/collections.js';
import { digestOf } from '../../primitives/ids.js';
import { distinct } from '../../primitives/text.js';
import { newSince } from '../../primitives/time.js';
import type { AssetType as AssetKind } from '../../primitives/vocabulary.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { sqlRowLoader } from '../rows.js';
import { reads, type Projection } from '../selection.js';
import { AutonomousSystemType, CertificateType } from './asset-parts.js';

/** Read only when asked for. */
const BULKY = { body: true, faviconBody: true } as const;

const loadBulkyColumns = sqlRowLoader(
  'asset bodies',
  rowFinder<Pick<Asset, 'id' | keyof typeof BULKY>>('asset', { id: true, ...BULKY }),
);

// The type's own resolvers never touch the omitted columns.
const findAssets = rowFinder<Asset>(
  'asset',
  Prisma.AssetScalarFieldEnum,
  { ...BULKY, fieldTimes: true, technologyKeys: true, technologyNames: true },
  sql`r.body IS NULL AND r.favicon_body IS NULL AS "isLight"`,
);

function bulkyPart(
  context: Context,
  asset: Asset & { isLight?: boolean },
  part: keyof typeof BULKY,
): Promise<string | null | undefined> | null {
  return asset.isLight ? null : loadBulkyColumns(context, asset.id).then((row) => row?.[part]);
}

export const loadAssets = sqlRowLoader('asset', findAssets);

export function loadAssetAt(
  context: Context,
  endpoint: { host: string; port: number },
  projection?: Projection,
): Promise<Asset | undefined> {
  const keyOf = ({ host, port }: typeof endpoint): string => `${host} ${port}`;
  return context.batch(`asset at ${projection}`, keyOf(endpoint), async (keys) => {
    const pairs = keys.map((key) => key.split(' '));
    const isAtOne = sql`(r.host, r.port) IN (
      SELECT * FROM unnest(${pairs.map(([host]) => host)}::text[], ${pairs.map(([, port]) => port)}::int[]))`;
    const only = projection ? distinct([...projection.split(' '), 'host', 'port']) : undefined;
    return indexBy(await findAssets(context.actor.store, isAtOne, only), keyOf);
  });
}

export const AssetTypeEnum = describedEnum<AssetKind>(
  'AssetType',
  'The most that any tool has shown of an asset.',
  {
    DNS: 'A host, with no port.',
    PORT: 'An open port.',
    HTTP: 'A web service.',
  },
);

const ifKnown = (description: string): { nullable: true; description: string } => ({
  nullable: true,
  description,
});

export const AssetType = builder.prismaObject('Asset', {
  description:
    'A host and port, with what the tools have said about it. A field is null where none has said.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    number: t.exposeInt('number', { description: 'The integer that REST gives as its `id`.' }),
    fingerprint: t.string({
      description: 'A digest of its host and port: the same on any instance.',
      resolve: ({ host, port }) => digestOf(host, port).replaceAll('-', ''),
    }),
    name: t.exposeString('name', { description: '`host:port`, or the host alone.' }),
    host: t.exposeString('host', { description: 'A name in lower case and ASCII form, or an address.' }),
    port: t.int({
      ...ifKnown('Null for a DNS-only asset.'),
      extensions: reads('port'),
      resolve: ({ port }) => port || null,
    }),
    type: t.expose('type', { type: AssetTypeEnum, description: 'How much is known of it.' }),
    domain: t.exposeString('domain', ifKnown('The domain that was enumerated, or else the registered one.')),
    scheme: t.exposeString('scheme', ifKnown('`http` or `https`.')),
    ips: t.exposeStringList('ips', { description: 'The addresses that it resolved to.' }),
    cnames: t.exposeStringList('cnames', { description: 'The names that it is an alias of.' }),
    statusCode: t.exposeInt('statusCode', ifKnown('The HTTP status.')),
    chainStatusCodes: t.exposeIntList('chainStatusCodes', {
      description: 'The statuses along its redirects.',
    }),
    contentLength: t.exposeFloat('contentLength', ifKnown("The response's size in bytes.")),
    title: t.exposeString('title', ifKnown("The page's title.")),
    webserver: t.exposeString('webserver', ifKnown('The `Server` header.')),
    method: t.exposeString('method', ifKnown('The HTTP method of the probe.')),
    redirectLocation: t.exposeString('redirectLocation', ifKnown('Where it redirects to.')),
    body: t.string({
      ...ifKnown('The page, if the probe kept it. Null for viewers, as any raw response is.'),
      resolve: (asset, _args, context) =>
        can(context.actor, 'readEvidence') ? bulkyPart(context, asset, 'body') : null,
    }),
    technologies: t.exposeStringList('technologies', { description: 'Each a name, or `name:version`.' }),
    technologyDetails: t.expose('technologyDetails', {
      type: 'JSONObject',
      ...ifKnown('More about each, by name.'),
    }),
    cpes: t.exposeStringList('cpes', { description: 'The products detected, as CPE names.' }),
    favicon: t.exposeString('favicon', ifKnown("The favicon's MurmurHash3.")),
    faviconBody: t.string({
      ...ifKnown('The favicon itself, in base64.'),
      resolve: (asset, _args, context) => bulkyPart(context, asset, 'faviconBody'),
    }),
    screenshotPath: t.exposeString(
      'screenshotPath',
      ifKnown("The screenshot's file on the scanning machine."),
    ),
    cdnName: t.exposeString('cdnName', ifKnown('The CDN or firewall in front of it.')),
    asn: t.field({
      type: AutonomousSystemType,
      ...ifKnown('Its network.'),
      resolve: ({ asn }) => asn as AutonomousSystem | null,
    }),
    tls: t.field({
      type: CertificateType,
      ...ifKnown('The certificate that it last presented.'),
      resolve: ({ tls }) => tls as Certificate | null,
    }),
    sources: t.exposeStringList('sources', { description: 'Where subfinder learned of the name.' }),
    lastTool: t.exposeString('lastTool', {
      description: 'The tool that reported it last, like `httpx` or `nuclei`.',
    }),
    toolDetails: t.expose('toolDetails', {
      type: 'JSONObject',
      description: 'What else each tool reported, by tool.',
    }),
    labels: t.exposeStringList('labels', { description: "The team's own. No import changes them." }),
    isNew: t.boolean({
      description: 'First seen in the last seven days.',
      extensions: reads('firstSeenAt'),
      resolve: ({ firstSeenAt }) => firstSeenAt >= newSince(),
    }),
    firstSeenAt: t.expose('firstSeenAt', {
      type: 'DateTime',
      description: "The earliest report, by the tool's clock.",
    }),
    lastSeenAt: t.expose('lastSeenAt', {
      type: 'DateTime',
      description: "The latest report, by the tool's clock.",
    }),
    updatedAt: t.expose('updatedAt', {
      type: 'DateTime',
      description: 'When anything about it last changed here.',
    }),
  }),
});
