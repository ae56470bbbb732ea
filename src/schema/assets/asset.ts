import { can } from '../../domain/access/actor.js';
import { ASSET_HISTORY_LIST, HISTORY_OF_ASSET } from '../../domain/assets/asset-history.js';
import { ASSET_LIST, LIVE_FINDING_COUNT } from '../../domain/assets/asset-list.js';
import { endpointKey, findAssetBodies, findAssets, findAssetsAt } from '../../domain/assets/asset-rows.js';
import type { KnownService } from '../../domain/assets/asset-state.js';
import { servicesOf } from '../../domain/assets/services.js';
import { withoutExtracts } from '../../domain/assets/tool-details.js';
import { FINDING_LIST, FINDINGS_OF_ASSET } from '../../domain/findings/finding-list.js';
import { LEAK_LIST, LEAKS_OF_ASSET } from '../../domain/leaks/leak-list.js';
import {
  ENUMERATION_LIST,
  ENUMERATIONS_OF_ASSET,
  findEnumerations,
  LATEST_ENUMERATION_ID,
} from '../../domain/scans/run-lists.js';
import type { AutonomousSystem, Certificate } from '../../importers/assets/asset-record.js';
import { digestOf } from '../../primitives/ids.js';
import { newSince } from '../../primitives/time.js';
import { builder, optional } from '../builder.js';
import { AssetTypeEnum } from '../enums.js';
import { AssetFilterInput } from '../filters/filters.js';
import { fromLink } from '../links.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection, lookup, rootConnection } from '../lists/list-fields.js';
import { byId, byKey, loader, loadModel } from '../loaders.js';
import { reading } from '../look-ahead.js';
import { NULL_FOR_VIEWERS } from '../permissions.js';
import { AssetServiceType, AutonomousSystemType, CertificateType } from './asset-parts.js';

export const loadAssetAt = loader(byKey(findAssetsAt, endpointKey));
const loadBodies = loader(byId(findAssetBodies));

export const AssetType = builder.loadableObjectRef('Asset', byId(findAssets));

AssetType.implement({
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
      ...optional('Null for a DNS-only asset.'),
      ...reading(AssetType, ['port'], ({ port }) => port || null),
    }),
    type: t.expose('type', { type: AssetTypeEnum, description: 'How much is known of it.' }),
    domain: t.exposeString('domain', optional('The domain that was enumerated, or else the registered one.')),
    scheme: t.exposeString('scheme', optional('`http` or `https`.')),
    ips: t.exposeStringList('ips', { description: 'The addresses that it resolved to.' }),
    cnames: t.exposeStringList('cnames', { description: 'The names that it is an alias of.' }),
    statusCode: t.exposeInt('statusCode', optional('The HTTP status.')),
    chainStatusCodes: t.exposeIntList('chainStatusCodes', {
      description: 'The statuses along its redirects.',
    }),
    contentLength: t.exposeFloat('contentLength', optional("The response's size in bytes.")),
    title: t.exposeString('title', optional("The page's title.")),
    webserver: t.exposeString('webserver', optional('The `Server` header.')),
    method: t.exposeString('method', optional('The HTTP method of the probe.')),
    redirectLocation: t.exposeString('redirectLocation', optional('Where it redirects to.')),
    body: t.string({
      ...NULL_FOR_VIEWERS,
      description: 'The page, if the probe kept it. Null for viewers, as any raw response is.',
      resolve: ({ id, hasBodies }, _args, context) =>
        hasBodies ? loadBodies(context, id).then((row) => row?.body) : null,
    }),
    technologies: t.exposeStringList('technologies', { description: 'Each a name, or `name:version`.' }),
    technologyDetails: t.expose('technologyDetails', {
      type: 'JSONObject',
      ...optional('More about each, by name.'),
    }),
    cpes: t.exposeStringList('cpes', { description: 'The products detected, as CPE names.' }),
    favicon: t.exposeString('favicon', optional("The favicon's MurmurHash3.")),
    faviconBody: t.string({
      ...optional('The favicon itself, in base64.'),
      resolve: ({ id, hasBodies }, _args, context) =>
        hasBodies ? loadBodies(context, id).then((row) => row?.faviconBody) : null,
    }),
    screenshotPath: t.exposeString(
      'screenshotPath',
      optional("The screenshot's file on the scanning machine."),
    ),
    cdnName: t.exposeString('cdnName', optional('The CDN or firewall in front of it.')),
    asn: t.field({
      type: AutonomousSystemType,
      ...optional('Its network.'),
      resolve: ({ asn }) => asn as AutonomousSystem | null,
    }),
    tls: t.field({
      type: CertificateType,
      ...optional(
        'The certificate that it last presented. Of those of several addresses, the one that expires first.',
      ),
      resolve: ({ tls }) => tls as Certificate | null,
    }),
    services: t.field({
      type: [AssetServiceType],
      description: 'What listens on its port: one service for each transport. Empty if it has no port.',
      resolve: ({ port, services }) =>
        port ? servicesOf({ services: services as KnownService[] | null }) : [],
    }),
    retiredAt: t.expose('retiredAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When a person retired it. Null once anything sees it again.',
    }),
    missingSince: t.expose('missingSince', {
      type: 'DateTime',
      nullable: true,
      description:
        "When a scan first showed it gone, by the tool's clock. Null once anything has seen it again.",
    }),
    sources: t.exposeStringList('sources', { description: 'Where subfinder learned of the name.' }),
    lastTool: t.exposeString('lastTool', {
      description: 'The tool that reported it last, like `httpx` or `nuclei`.',
    }),
    toolDetails: t.field({
      type: 'JSONObject',
      description: 'What else each tool reported, by tool. Viewers get no `extracts`.',
      resolve: ({ toolDetails }, _args, { actor }) =>
        can(actor, 'readEvidence') ? toolDetails : withoutExtracts(toolDetails),
    }),
    labels: t.exposeStringList('labels', { description: "The team's own. No import changes them." }),
    isNew: t.boolean({
      description: 'First seen in the last seven days.',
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
    findings: t.field(
      linkedConnection(FINDING_LIST, FINDINGS_OF_ASSET, 'The findings at its host and port.'),
    ),
    liveFindingCount: t.int({
      description: 'How many of its findings are open, triaged or being fixed.',
      ...fromLink(AssetType, LIVE_FINDING_COUNT, {}, (count) => count),
    }),
    enumerations: t.field(
      linkedConnection(ENUMERATION_LIST, ENUMERATIONS_OF_ASSET, 'The enumerations that it is in.'),
    ),
    latestEnumeration: t.field({
      type: 'Enumeration',
      nullable: true,
      description: 'The enumeration that saw it last. Null if it is in none any more.',
      ...fromLink(AssetType, LATEST_ENUMERATION_ID, {}, (id, _row, context, info) =>
        loadModel('Enumeration', id, context, info, findEnumerations),
      ),
    }),
    history: t.field(
      linkedConnection(ASSET_HISTORY_LIST, HISTORY_OF_ASSET, 'When it appeared, and what has changed since.'),
    ),
    leaks: t.field(
      linkedConnection(
        LEAK_LIST,
        LEAKS_OF_ASSET,
        'The leaked logins whose URL has its host and port. For members, and audited.',
      ),
    ),
  }),
});

defineConnection(ASSET_LIST, {
  node: AssetType,
  find: findAssets,
  filter: AssetFilterInput,
  sortFields: {
    FIRST_SEEN: 'The earliest report.',
    LAST_SEEN: 'The latest report.',
    UPDATED: 'The latest change.',
    NUMBER: 'The order in which they were stored.',
    NAME: 'The name.',
    HOST: 'The host.',
    PORT: 'The port.',
    TYPE: 'DNS, port, HTTP.',
    DOMAIN: 'The domain.',
    IP: 'The first address, as a number.',
    CNAME: 'The first alias.',
    STATUS_CODE: 'The HTTP status.',
    CONTENT_LENGTH: "The response's size.",
    TITLE: "The page's title.",
    WEBSERVER: 'The `Server` header.',
    FAVICON: "The favicon's hash.",
    TECHNOLOGIES: 'The technologies, as text.',
    LABELS: 'The labels, as text.',
    CERTIFICATE_EXPIRY: 'When its certificate expires. Those without one come last.',
    LIVE_FINDING_COUNT: 'How many live findings it has.',
  },
});

builder.queryFields((t) => ({
  assets: t.field(rootConnection(ASSET_LIST, "The team's assets.")),
  asset: t.field(lookup(ASSET_LIST)),
}));
