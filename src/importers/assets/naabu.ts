import type { JsonObject } from '../../primitives/text.js';
import { asList, asObject, asPort, asText, asTimestamp } from '../fields.js';
import type { AssetRecord } from './asset-record.js';
import { detailsWithout, readAddresses, requireLocation } from './shared-fields.js';

const readDetails = detailsWithout('host ip port cdn-name Host IP Ports Port');

/** One line of `naabu -json`: one port. */
export function readNaabu(line: JsonObject): AssetRecord {
  const location = requireLocation(line.host, line.ip);
  // Some versions of 2023 wrote the port as an object.
  const port = asPort(asObject(line.port).Port ?? line.port) ?? location.port;
  return [
    {
      tool: 'naabu',
      type: port ? 'PORT' : 'DNS',
      host: location.host,
      port,
      seenAt: asTimestamp(line.timestamp),
      facts: { ips: readAddresses(line.ip), cdnName: asText(line['cdn-name']) },
      details: readDetails(line),
    },
  ];
}

/** One line of what `naabu -dashboard` uploads: a host with all of its ports, or with none. */
export function readNaabuUpload(line: JsonObject): AssetRecord {
  const { host } = requireLocation(line.Host, line.IP);
  const services = asList(line.Ports, asObject) ?? [];
  return (services.length > 0 ? services : [{}]).map((service) => {
    const port = asPort(service.port ?? service.Port);
    return {
      tool: 'naabu',
      type: port ? 'PORT' : 'DNS',
      host,
      port,
      facts: { ips: readAddresses(line.IP) },
      details: readDetails({ ...line, ...service }),
    };
  });
}
