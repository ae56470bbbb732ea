import { NO_PORT, normalizeHost, usualWebScheme } from '../../primitives/hosts.js';
import type { JsonObject } from '../../primitives/text.js';
import { ASSET_TYPES, memberNamed } from '../../primitives/vocabulary.js';
import {
  asCount,
  asFreeForm,
  asList,
  asNumber,
  asObject,
  asPort,
  asText,
  asTimestamp,
  asWords,
} from '../fields.js';
import { maskUrls } from '../mask-parameters.js';
import type { AssetFacts, AssetRecord, Service, Sighting } from './asset-record.js';
import {
  detailsWithout,
  readAddresses,
  readAutonomousSystem,
  readCertificate,
  readNames,
  readTransport,
  requireLocation,
} from './shared-fields.js';

function readFacts(asset: JsonObject): AssetFacts {
  const tls = Object.entries(asset).flatMap(([key, value]) =>
    key.startsWith('tls_') && asText([value].flat()[0]) ? [[key.slice(4), value] as const] : [],
  );
  const contentLength = asNumber(asset.content_length);
  const redirectLocation = asText(asset.redirect_location);
  return {
    domain: normalizeHost(asText(asset.domain_name) ?? ''),
    scheme:
      memberNamed(['http', 'https'], asText(asset.scheme) ?? '') ??
      (asText(asset.type)?.toLowerCase() === 'http' ? usualWebScheme(asPort(asset.port)) : undefined),
    ips: readAddresses(asset.ip),
    cnames: readNames(asset.cname),
    statusCode: asCount(asset.status_code),
    chainStatusCodes: asList(asset.chain_status_codes, asCount),
    contentLength: Number.isSafeInteger(contentLength) ? contentLength : undefined,
    title: asText(asset.title),
    webserver: asText(asset.webserver),
    method: asText(asset.method),
    redirectLocation: redirectLocation && maskUrls(redirectLocation),
    technologies: asList(asset.technologies, asText),
    technologyDetails: asFreeForm(asset.technology_details),
    cpes: asList(asset.cpes, asText),
    favicon: asText(asset.favicon),
    faviconBody: asText(asset.favicon_body),
    screenshotPath: asText(asset.screenshot_path),
    body: asText(asset.body),
    cdnName: asText(asset.cdn_name),
    asn: readAutonomousSystem(asset.asn),
    tls:
      tls.length === 0
        ? undefined
        : readCertificate({
            ...Object.fromEntries(tls),
            serial: asset.tls_serial_number,
            expired: asset.tls_expired,
            self_signed: asset.tls_self_signed,
            mismatched: asset.tls_mismatched,
            revoked: asset.tls_revoked,
            untrusted: asset.tls_untrusted,
          }),
    sources: asList(asset.source, (item) => asText(asObject(item).source)),
  };
}

function readService({ transport, name, product, version }: JsonObject): Service {
  return {
    transport: readTransport(transport) ?? 'TCP',
    name: asText(name),
    product: asText(product),
    version: asText(version),
  };
}

const readDetails = detailsWithout();

/** An asset of our own export, as the reports that would have made it. */
export function readExportedAsset(asset: JsonObject, note: (message: string) => void): AssetRecord {
  if (asWords(asset.labels).length > 0) note('Labels are not imported. A backup moves them.');
  const port = asPort(asset.port);
  const closingOf = (item: JsonObject): string => asText(item.missing_since) ?? '~';
  // The service that stayed open longest comes first: it is the one that was last seen.
  const items = (asList(asset.services, asObject) ?? []).toSorted(
    (first, second) =>
      Number(closingOf(first) < closingOf(second)) - Number(closingOf(first) > closingOf(second)),
  );
  const last: Sighting = {
    tool: asText(asset.source_type) ?? 'glacis',
    type: memberNamed(ASSET_TYPES, asText(asset.type) ?? '') ?? (port ? 'PORT' : 'DNS'),
    host: requireLocation(asset.host).host,
    port,
    seenAt: asTimestamp(asset.last_seen_at),
    service: items[0] && readService(items[0]),
    facts: {},
    isCopy: true,
  };
  const seenAt = asTimestamp(asset.created_at) ?? last.seenAt;
  return [
    { ...last, seenAt },
    ...Object.entries(asFreeForm(asset.extended_metadata) ?? {}).map(([tool, details]) => ({
      ...last,
      seenAt,
      tool,
      details: readDetails(asObject(details)),
    })),
    ...items.slice(1).map((item) => ({
      ...last,
      service: readService(item),
      seenAt: item.missing_since ? seenAt : last.seenAt,
    })),
    { ...last, facts: readFacts(asset) },
    ...(items.length > 0 ? items : [asset])
      .map((item) => ({
        transport: readService(item).transport,
        seenAt: asTimestamp(item.missing_since ?? asset.missing_since),
      }))
      .filter((absence) => absence.seenAt)
      .map((absence) => ({
        ...absence,
        tool: last.tool,
        host: last.host,
        covers: (each: number) => each === (port ?? NO_PORT),
      })),
  ];
}
