import type { JsonObject } from '../../primitives/text.js';
import { asAddress, asBoolean, asList, asObject, asPort, asText, asTimestamp } from '../fields.js';
import type { AssetRecord, Service } from './asset-record.js';
import { detailsWithout, readTransport, requireLocation, softwareOf } from './shared-fields.js';

const readDetails = detailsWithout('host ip port cdn-name Host IP Ports Port');

function readService(protocol: unknown, { name, product, version, cpes }: JsonObject): Service {
  return {
    // Some versions wrote the protocol as a number, with 1 for UDP.
    transport: protocol === 1 ? 'UDP' : (readTransport(protocol) ?? 'TCP'),
    name: asText(name),
    product: asText(product),
    version: asText(version),
    cpes: asList(cpes, asText),
  };
}

/** One line of `naabu -json`: one port. */
export function readNaabu(line: JsonObject): AssetRecord | undefined {
  if (asBoolean(line.is_dead_host)) return undefined;
  const location = requireLocation(line.host, line.ip);
  // Some versions of 2023 wrote the port as an object.
  const { Port, Protocol } = asObject(line.port);
  const port = asPort(Port ?? line.port) ?? location.port;
  const service = readService(Protocol ?? line.protocol, line);
  return [
    {
      tool: 'naabu',
      type: port ? 'PORT' : 'DNS',
      host: location.host,
      port,
      seenAt: asTimestamp(line.timestamp),
      reachedAt: asAddress(line.ip),
      service,
      facts: { cdnName: asText(line['cdn-name']), ...softwareOf(service) },
      details: readDetails(line),
    },
  ];
}

/** One line of what `naabu -dashboard` uploads: a host with all of its ports, or with none. */
export function readNaabuUpload(line: JsonObject): AssetRecord {
  const { host } = requireLocation(line.Host, line.IP);
  const items = asList(line.Ports, asObject) ?? [];
  return (items.length > 0 ? items : [{}]).map((item) => {
    const port = asPort(item.port ?? item.Port);
    const service = readService(item.protocol ?? item.Protocol, asObject(item.service));
    return {
      tool: 'naabu',
      type: port ? 'PORT' : 'DNS',
      host,
      port,
      reachedAt: asAddress(line.IP),
      service,
      facts: softwareOf(service),
      details: readDetails({ ...line, ...item }),
    };
  });
}
