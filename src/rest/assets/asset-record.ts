import { z } from 'zod';
import { usualWebScheme } from '../../primitives/hosts.js';
import type { AssetRecordFragment } from '../generated/operations.js';
import type { Draft } from '../route.js';
import { freeForm, optionalText, texts, timestamp, wireTime } from '../shapes.js';

const optionalFlag = z.boolean().optional();

export const AssetRecord = z
  .object({
    id: z.int(),
    enumeration_id: optionalText,
    enumeration_name: optionalText,
    name: z.string(),
    created_at: timestamp.describe('First seen.'),
    updated_at: timestamp.describe('Last changed.'),
    last_seen_at: timestamp,
    missing_since: timestamp.optional().describe('When a scan first showed it gone.'),
    labels: texts,
    cname: texts,
    host: z.string(),
    port: z.int().optional(),
    scheme: optionalText.describe('Absent for `http` on port 80 and `https` on 443.'),
    services: z
      .array(
        z.object({
          transport: z.string(),
          name: optionalText,
          product: optionalText,
          version: optionalText,
          missing_since: timestamp.optional(),
        }),
      )
      .optional()
      .describe('One for each transport. Absent for one TCP service of which nothing more is known.'),
    cpes: texts.optional(),
    ip: texts,
    status_code: z.int().optional(),
    content_length: z.int().optional(),
    vulnerabilities: z.int().describe('Its live findings.'),
    title: optionalText,
    technologies: texts,
    webserver: optionalText,
    method: optionalText,
    is_new: z.boolean(),
    type: z.string(),
    asset_hash: z.string(),
    technology_details: freeForm.optional(),
    screenshot_path: optionalText,
    favicon: optionalText,
    favicon_body: optionalText,
    cdn_name: optionalText,
    chain_status_codes: texts,
    domain_name: optionalText,
    redirect_location: optionalText,
    asn: z
      .object({ as_country: optionalText, as_name: optionalText, as_number: optionalText, as_range: texts })
      .optional(),
    tls_serial_number: optionalText,
    tls_subject_org: optionalText,
    tls_issuer_org: optionalText,
    tls_expired: optionalFlag,
    tls_not_before: timestamp.optional(),
    tls_not_after: timestamp.optional(),
    tls_self_signed: optionalFlag,
    tls_mismatched: optionalFlag,
    tls_revoked: optionalFlag,
    tls_untrusted: optionalFlag,
    tls_subject_cn: optionalText,
    tls_subject_an: texts,
    body: optionalText,
    extended_metadata: freeForm.optional().describe('What else each tool reported, by tool.'),
    source_type: z.string().describe('The tool that reported it last.'),
    source: z.array(z.object({ source: z.string(), metadata: freeForm })),
  })
  .meta({ id: 'Asset' });

/** Every key is spelled out, since a spread of this many makes a page a fifth slower. */
export function toAssetRecord(
  asset: AssetRecordFragment,
  enumeration: AssetRecordFragment['latestEnumeration'] = asset.latestEnumeration,
): Draft<z.output<typeof AssetRecord>> {
  const { tls } = asset;
  return {
    id: asset.id,
    name: asset.name,
    labels: asset.labels,
    cname: asset.cname,
    host: asset.host,
    port: asset.port,
    ip: asset.ip,
    status_code: asset.status_code,
    content_length: asset.content_length,
    vulnerabilities: asset.vulnerabilities,
    title: asset.title,
    technologies: asset.technologies,
    webserver: asset.webserver,
    method: asset.method,
    is_new: asset.is_new,
    asset_hash: asset.asset_hash,
    technology_details: asset.technology_details,
    screenshot_path: asset.screenshot_path,
    favicon: asset.favicon,
    favicon_body: asset.favicon_body,
    cdn_name: asset.cdn_name,
    domain_name: asset.domain_name,
    redirect_location: asset.redirect_location,
    asn: asset.asn,
    tls_serial_number: tls?.tls_serial_number,
    tls_subject_org: tls?.tls_subject_org,
    tls_issuer_org: tls?.tls_issuer_org,
    tls_expired: tls?.tls_expired,
    tls_self_signed: tls?.tls_self_signed,
    tls_mismatched: tls?.tls_mismatched,
    tls_revoked: tls?.tls_revoked,
    tls_untrusted: tls?.tls_untrusted,
    tls_subject_cn: tls?.tls_subject_cn,
    body: asset.body,
    source_type: asset.source_type,
    enumeration_id: enumeration?.id,
    enumeration_name: enumeration?.name,
    created_at: wireTime(asset.created_at),
    updated_at: wireTime(asset.updated_at),
    last_seen_at: wireTime(asset.last_seen_at),
    missing_since: wireTime(asset.missing_since),
    type: asset.type.toLowerCase(),
    services: asset.services.some(({ transport, name, product }) => transport !== 'TCP' || name || product)
      ? asset.services.map((service) => ({
          ...service,
          transport: service.transport.toLowerCase(),
          missing_since: wireTime(service.missing_since),
        }))
      : undefined,
    scheme: asset.scheme === usualWebScheme(asset.port) ? undefined : asset.scheme,
    cpes: asset.cpes.length > 0 ? asset.cpes : undefined,
    chain_status_codes: asset.chain_status_codes.map(String),
    tls_not_before: wireTime(tls?.tls_not_before),
    tls_not_after: wireTime(tls?.tls_not_after),
    tls_subject_an: tls?.tls_subject_an ?? [],
    extended_metadata: Object.keys(asset.extended_metadata).length > 0 ? asset.extended_metadata : undefined,
    source: asset.source.map((source) => ({ source, metadata: {} })),
  };
}
