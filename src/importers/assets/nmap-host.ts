import { asFreeForm, asPort, asText, asTimestamp } from '../fields.js';
import type { AssetRecord, Sighting } from './asset-record.js';
import { readAddresses, requireLocation } from './shared-fields.js';

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
}

function findAll(parent: XmlElement | undefined, ...path: string[]): XmlElement[] {
  return path.reduce(
    (elements, name) => elements.flatMap(({ children }) => children.filter((child) => child.name === name)),
    parent ? [parent] : [],
  );
}

function readPort(port: XmlElement): Pick<Sighting, 'type' | 'port' | 'facts' | 'details'> {
  const [service] = findAll(port, 'service');
  const { name = '', product, version, tunnel, method, extrainfo } = service?.attributes ?? {};
  // Without a probe, nmap's service name is a guess from the port number.
  const isWeb = method === 'probed' && /^https?(?:-alt|-proxy)?$/.test(name);
  const cpes = findAll(service, 'cpe').flatMap(({ text }) => asText(text) ?? []);
  const scripts = findAll(port, 'script');
  const titleScript = scripts.find(({ attributes }) => attributes.id === 'http-title');
  const software = asText(product && version ? `${product}:${version}` : product);
  return {
    type: isWeb ? 'HTTP' : 'PORT',
    port: asPort(port.attributes.portid),
    facts: {
      scheme: isWeb ? (tunnel === 'ssl' || name.startsWith('https') ? 'https' : 'http') : undefined,
      technologies: software === undefined ? undefined : [software],
      webserver: isWeb ? asText(product && version ? `${product}/${version}` : product) : undefined,
      title: asText(findAll(titleScript, 'elem').find(({ attributes }) => attributes.key === 'title')?.text),
      cpes: cpes.length > 0 ? cpes : undefined,
    },
    details: asFreeForm({
      protocol: port.attributes.protocol,
      service: name,
      product,
      version,
      extrainfo,
      tunnel,
      scripts: asFreeForm(
        Object.fromEntries(scripts.map(({ attributes }) => [attributes.id, attributes.output])),
      ),
    }),
  };
}

/** One asset for each open port. A host that answered but has none is an asset without a port. */
export function readNmapHost(element: XmlElement): AssetRecord | undefined {
  const addresses = findAll(element, 'address').map(({ attributes }) => attributes.addr);
  const ips = readAddresses(addresses);
  // A PTR name is often the hosting provider's. Only the name that was asked for is the team's.
  const askedFor = findAll(element, 'hostnames', 'hostname').find(
    ({ attributes }) => attributes.type === 'user',
  );
  const sighting = {
    tool: 'nmap',
    host: requireLocation(askedFor?.attributes.name, ips?.[0]).host,
    seenAt: asTimestamp(element.attributes.endtime),
  };

  const openPorts = findAll(element, 'ports', 'port')
    .filter((port) => findAll(port, 'state')[0]?.attributes.state === 'open')
    .map(readPort);
  if (openPorts.length > 0)
    return openPorts.map((port) => ({ ...sighting, ...port, facts: { ...port.facts, ips } }));

  const status = findAll(element, 'status')[0]?.attributes;
  // With -Pn every address is "up", by the user's say-so.
  const hasAnswered = status?.state === 'up' && status.reason !== 'user-set';
  return hasAnswered ? [{ ...sighting, type: 'DNS', facts: { ips } }] : undefined;
}
