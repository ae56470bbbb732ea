// masscan's -oJ, -oD and -oL, and what it prints. Its -oX is read as nmap's.
import { invalidInput } from '../../primitives/errors.js';
import { excerpt, type JsonObject } from '../../primitives/text.js';
import { asFreeForm, asList, asObject, asPort, asText, asTimestamp } from '../fields.js';
import type { Absence, AssetRecord, Sighting } from './asset-record.js';
import { readTransport, requireLocation } from './shared-fields.js';

const LISTED = /^(open|closed|banner) (\w+) (\d+) (\S+) (\d+)(?: (\S+) ?(.*))?$/;
const PRINTED = /^Discovered (open|closed) port (\d+)\/(\w+) on (\S+)$/;

function readPort({ ip, timestamp }: JsonObject, item: JsonObject): Sighting | Absence {
  const report = { tool: 'masscan', host: requireLocation(ip).host, seenAt: asTimestamp(timestamp) };
  const transport = readTransport(item.proto);
  if (!transport && item.proto !== 'icmp' && item.proto !== 'arp')
    throw invalidInput('the protocol is not tcp, udp, sctp, icmp or arp');
  const port = transport && asPort(item.port);
  const { name, banner } = asObject(item.service);
  const status = asText(item.status) ?? 'open';
  if (!transport || !port) return { ...report, type: 'DNS', facts: {} };
  if (status === 'closed') return { ...report, transport, covers: (each) => each === port };
  if (status !== 'open') throw invalidInput(`the status ${excerpt(status)} is neither open nor closed`);
  // A web banner is the response's head, with its cookies. A title or a certificate is a banner too.
  const details = name === 'http' ? undefined : asFreeForm({ service: name, banner });
  return { ...report, type: 'PORT', port, service: { transport }, facts: {}, details };
}

/** An item of `-oJ`. */
export function readMasscan(line: JsonObject): AssetRecord {
  return (asList(line.ports, asObject) ?? []).map((item) => readPort(line, item));
}

/** A line of `-oD`. */
export function readMasscanNdjson(line: JsonObject): AssetRecord {
  const { status, service_name: name, banner } = asObject(line.data);
  return [readPort(line, { port: line.port, proto: line.proto, status, service: { name, banner } })];
}

/** Undefined if the line is not masscan's. */
export function readMasscanText(line: string): AssetRecord | undefined {
  const listed = LISTED.exec(line);
  if (listed) {
    const [, status, proto, port, ip, timestamp, name, banner] = listed;
    return [
      readPort({ ip, timestamp }, { port, proto, status: name ? 'open' : status, service: { name, banner } }),
    ];
  }
  const [, status, port, proto, ip] = PRINTED.exec(line) ?? [];
  return ip ? [readPort({ ip }, { port, proto, status })] : undefined;
}
