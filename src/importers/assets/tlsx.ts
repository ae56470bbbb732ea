import type { JsonObject } from '../../primitives/text.js';
import { asAddress, asBoolean, asPort, asTimestamp } from '../fields.js';
import type { AssetRecord } from './asset-record.js';
import { CERTIFICATE_KEYS, detailsWithout, readCertificate, requireLocation } from './shared-fields.js';

const readDetails = detailsWithout('host ip port probe_status', ...CERTIFICATE_KEYS);

export function readTlsx(line: JsonObject): AssetRecord | undefined {
  if (asBoolean(line.probe_status) === false) return undefined;
  const { host, port } = requireLocation(line.host, line.ip);
  return [
    {
      tool: 'tlsx',
      type: 'PORT',
      host,
      port: asPort(line.port) ?? port ?? 443,
      seenAt: asTimestamp(line.timestamp),
      reachedAt: asAddress(line.ip),
      facts: { tls: readCertificate(line) },
      details: readDetails(line),
    },
  ];
}
