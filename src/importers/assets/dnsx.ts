import type { JsonObject } from '../../primitives/text.js';
import { asText, asTimestamp } from '../fields.js';
import type { AssetRecord } from './asset-record.js';
import {
  detailsWithout,
  readAddresses,
  readAutonomousSystem,
  readNames,
  requireLocation,
} from './shared-fields.js';

// The second group differs from one look-up to the next.
const readDetails = detailsWithout(
  'host a aaaa cname cdn-name asn',
  'ttl resolver all raw raw_resp query-time',
);

export function readDnsx(line: JsonObject): AssetRecord | undefined {
  const ips = readAddresses(line.a, line.aaaa);
  const cnames = readNames(line.cname);
  // A name that does not exist is no asset, unless it is a dangling alias: those can be taken over.
  if (asText(line.status_code)?.toUpperCase() === 'NXDOMAIN' && !cnames?.length) return undefined;
  return [
    {
      tool: 'dnsx',
      type: 'DNS',
      host: requireLocation(line.host).host,
      seenAt: asTimestamp(line.timestamp),
      facts: { ips, cnames, cdnName: asText(line['cdn-name']), asn: readAutonomousSystem(line.asn) },
      details: readDetails(line),
    },
  ];
}
