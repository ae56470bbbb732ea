// A table whose header names its columns: a spreadsheet of hosts, or our own CSV export.
import { invalidInput } from '../../primitives/errors.js';
import { isAddress } from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import { asAddress, asText, asWords } from '../fields.js';
import {
  cellsOf,
  columnName,
  DELIMITERS,
  exportedRow,
  type TableFormat,
  type TableHeader,
} from '../framing/table.js';
import type { AssetRecord, Sighting } from './asset-record.js';
import { columnKind, onPorts, readHostCell } from './host-list.js';
import { readExportedAsset } from './own-export.js';
import { readAddresses, readTransport } from './shared-fields.js';

interface Header extends TableHeader {
  names: string[];
  isExport: boolean;
  hosts: number[];
  addresses: number[];
  port: number;
  protocol: number;
}

/** These show a table to be one of leaks or of findings, whose URLs are not a list of our hosts. */
const FOREIGN_HEADING = /^(?:pass(?:word|wd)?|pwd|vuln_id)$/;

function toHeader(names: string[], delimiter: string): Header {
  const columnsOf = (kind: string): number[] =>
    names.flatMap((name, place) => (columnKind(name) === kind ? place : []));
  const columnNamed = (pattern: RegExp): number => names.findIndex((name) => pattern.test(columnName(name)));
  const [named, addresses] = [columnsOf('host'), columnsOf('address')];
  const hosts = named.length > 0 || addresses.length > 0 ? named : columnsOf('name');
  return {
    delimiter,
    width: names.length,
    oneLineColumns: [...hosts, ...addresses],
    names,
    isExport: ['host', 'type', 'created_at', 'last_seen_at'].every((name) =>
      names.map(columnName).includes(name),
    ),
    hosts,
    addresses,
    port: columnNamed(/^ports?(?:_number)?$/),
    protocol: columnNamed(/^(?:proto(?:col)?|transport|scheme)$/),
  };
}

export function hostHeaderOf(line: string): Header | undefined {
  return DELIMITERS.map((delimiter) => toHeader(cellsOf(line, delimiter) ?? [], delimiter)).find(
    ({ names, oneLineColumns }) =>
      oneLineColumns.length > 0 &&
      names.filter(Boolean).length > 1 &&
      !names.some((name) => FOREIGN_HEADING.test(columnName(name))),
  );
}

function readHosts(cells: string[], header: Header): AssetRecord {
  const itemsAt = (...places: number[]): string[] =>
    places.flatMap((place) => cells[place]?.split(/[,;]\s+|[,;](?![^/]*=)/) ?? []).filter(Boolean);
  const [names, addresses] = [itemsAt(...header.hosts), itemsAt(...header.addresses)];
  const ips = names.length > 0 ? readAddresses(addresses) : undefined;
  const protocol = cells[header.protocol]?.toLowerCase();
  const scheme = protocol === 'http' || protocol === 'https' ? protocol : undefined;
  const service = { transport: readTransport(protocol) ?? 'TCP' };
  const ports = itemsAt(header.port);

  const others = ips ? addresses.filter((address) => !asAddress(address)) : addresses;
  const found = [...names, ...others].map((cell) => readHostCell(cell, true));
  if (found.length === 0) throw invalidInput('the row names no host');
  const hostsWithPort = new Set(found.filter(({ port }) => port).map(({ host }) => host));
  return found
    .filter(({ host, port }) => port || !hostsWithPort.has(host))
    .flatMap((sighting) => onPorts(sighting, ports))
    .map((sighting): Sighting => ({
      ...sighting,
      service,
      facts: { scheme: sighting.facts.scheme ?? scheme, ips: isAddress(sighting.host) ? undefined : ips },
    }));
}

function noteUnread(
  { names, hosts, addresses, port, protocol }: Header,
  note: (message: string) => void,
): void {
  const read = new Set([...hosts, ...addresses, port, protocol]);
  const unread = names.filter((name, place) => name && !read.has(place));
  if (unread.length > 0) note(`These columns were not read: ${unread.slice(0, 20).map(excerpt).join(', ')}.`);
}

export function hostTable(note: (message: string) => void): TableFormat<Header, AssetRecord> {
  return {
    noHeader: 'no header names a column of hosts',
    headerOf(line) {
      const header = hostHeaderOf(line);
      if (header && !header.isExport) noteUnread(header, note);
      return header;
    },
    readRow(cells, header) {
      if (cells[0]?.startsWith('#')) return undefined;
      if (cells.slice(header.width).some(Boolean))
        throw invalidInput('the row has more cells than the header');
      if (!header.isExport) return readHosts(cells, header);
      const row = exportedRow(header.names, cells);
      return readExportedAsset(
        {
          ...row, // A spreadsheet may group a number's digits.
          content_length: asText(row.content_length)?.replaceAll(/[\s,.'](?=\d{3}(?:\D|$))/g, ''),
          ip: asWords(row.ip),
          cname: asWords(row.cname),
          technologies: asWords(row.technologies),
        },
        note,
      );
    },
  };
}
