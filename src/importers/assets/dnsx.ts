import { NO_PORT } from '../../primitives/hosts.js';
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

export function readDnsx(line: JsonObject): AssetRecord {
  const status = asText(line.status_code)?.toUpperCase();
  const report = { tool: 'dnsx', host: requireLocation(line.host).host, seenAt: asTimestamp(line.timestamp) };
  // An answer to any question holds the name's aliases, so one without them shows that it has none.
  const cnames = readNames(line.cname) ?? (status === 'NOERROR' ? [] : undefined);
  // A name that does not exist is no asset, unless it is a dangling alias: those can be taken over.
  if (status === 'NXDOMAIN' && !cnames?.length)
    return [{ ...report, transport: 'TCP', covers: (port) => port === NO_PORT }];
  const ips = readAddresses(line.a, line.aaaa) ?? (status === 'NXDOMAIN' ? [] : undefined);
  return [
    {
      ...report,
      type: 'DNS',
      facts: { ips, cnames, cdnName: asText(line['cdn-name']), asn: readAutonomousSystem(line.asn) },
      details: readDetails(line),
    },
  ];
}
