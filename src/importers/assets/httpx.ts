import { distinct, type JsonObject } from '../../primitives/text.js';
import {
  asAddress,
  asBoolean,
  asCount,
  asFreeForm,
  asList,
  asNumber,
  asObject,
  asPort,
  asText,
  asTimestamp,
} from '../fields.js';
import { maskUrls } from '../mask-parameters.js';
import type { AssetRecord } from './asset-record.js';
import {
  detailsWithout,
  readAddresses,
  readAutonomousSystem,
  readCertificate,
  readNames,
  requireLocation,
} from './shared-fields.js';

const readDetails = detailsWithout(
  'host host_ip ip port scheme a aaaa cname cnames status_code chain_status_codes content_length title',
  'webserver method location tech technologies technology_details favicon favicon_mmh3 favicon_body',
  'screenshot_path body response_body cdn_name asn tls tls_grab failed',
  // Raw exchanges hold credentials, and every viewer can read an asset.
  'request header raw_header response_header serverResponse chain link_request input body_preview',
  // Bulky, or different on every probe.
  'screenshot_bytes headless_body trace time response_time resolvers',
);

/** Up to v1.2.4, keys had hyphens. */
function withUnderscores(line: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(line).map(([key, value]) => [key.replaceAll('-', '_'), value]));
}

function maskedUrl(value: unknown): string | undefined {
  const url = asText(value);
  return url && maskUrls(url);
}

export function readHttpx(line: JsonObject): AssetRecord | undefined {
  const probe = withUnderscores(line);
  if (asBoolean(probe.failed)) return undefined;
  // Up to v1.7.2 `host` held the address, so the name comes from the URL.
  const { host, port, scheme, path, hasExplicitPort } = requireLocation(probe.url);
  const technologies = asList(probe.tech ?? probe.technologies, asText);
  const contentLength = asNumber(probe.content_length);
  const statusCode = asCount(probe.status_code);
  const isFinalPage = statusCode !== undefined && (statusCode < 300 || statusCode >= 400);
  const reachedAt = asAddress(probe.host_ip) ?? asAddress(probe.host) ?? asAddress(probe.ip);
  const resolved = readAddresses(probe.a, probe.aaaa);
  return [
    {
      tool: 'httpx',
      type: 'HTTP',
      host,
      port: hasExplicitPort ? port : (asPort(probe.port) ?? port),
      seenAt: asTimestamp(probe.timestamp),
      reachedAt,
      isSideProbe: (path ?? '/') !== '/',
      facts: {
        scheme: scheme ?? asText(probe.scheme),
        ips: resolved && reachedAt && !resolved.includes(reachedAt) ? [...resolved, reachedAt] : resolved,
        // The aliases come from the same look-up as the addresses.
        cnames: readNames(probe.cname ?? probe.cnames) ?? (resolved && []),
        statusCode,
        chainStatusCodes: asList(probe.chain_status_codes, asCount) ?? (isFinalPage ? [] : undefined),
        contentLength: Number.isSafeInteger(contentLength) ? contentLength : undefined,
        title: asText(probe.title),
        webserver: asText(probe.webserver),
        method: asText(probe.method),
        redirectLocation:
          maskedUrl(probe.location) ?? maskedUrl(probe.final_url) ?? (isFinalPage ? null : undefined),
        technologies: technologies && distinct(technologies).toSorted(),
        technologyDetails: asFreeForm(probe.technology_details),
        cpes: asList(probe.cpe, (item) => asText(asObject(item).cpe ?? item)),
        favicon: asText(probe.favicon ?? probe.favicon_mmh3),
        faviconBody: asText(probe.favicon_body),
        screenshotPath: asText(probe.screenshot_path),
        body: asText(probe.body ?? probe.response_body),
        cdnName: asText(probe.cdn_name),
        asn: readAutonomousSystem(probe.asn),
        tls: readCertificate(probe.tls ?? probe.tls_grab),
      },
      details: readDetails(probe),
    },
  ];
}
