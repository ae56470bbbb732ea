import { normalizeHost } from '../../primitives/hosts.js';
import type { JsonObject } from '../../primitives/text.js';
import { asAddress, asList, asText, asTimestamp } from '../fields.js';
import type { AssetRecord } from './asset-record.js';
import { detailsWithout, requireLocation } from './shared-fields.js';

const readDetails = detailsWithout('host input ip source sources');

export function readSubfinder(line: JsonObject): AssetRecord {
  return [
    {
      tool: 'subfinder',
      type: 'DNS',
      host: requireLocation(line.host).host,
      seenAt: asTimestamp(line.timestamp),
      reachedAt: asAddress(line.ip),
      facts: {
        domain: normalizeHost(asText(line.input) ?? ''),

        sources: asList(line.sources ?? line.source, asText),
      },
      details: readDetails(line),
    },
  ];
}
