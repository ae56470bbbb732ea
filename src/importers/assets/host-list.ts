// A list of hosts without a heading, or with one over its only column.
import { isAddress, parseLocation } from '../../primitives/hosts.js';
import { formatCount } from '../../primitives/limits.js';
import { excerpt } from '../../primitives/text.js';
import { ForeignRecordError } from '../entries.js';
import { asPort } from '../fields.js';
import { columnName } from '../framing/table.js';
import { maskUrls } from '../mask-parameters.js';
import type { AssetRecord, Sighting } from './asset-record.js';

const MAX_ROW_LENGTH = 100_000;

const HEADING =
  /^(?:(?:primary|secondary|backup|alt|other|dns|host) ?)?(?:host(?: ?name)?|fqdn|(?:sub ?)?domain(?: ?name)?|dns name|url|target|website|endpoint)s?(?: ?\d+)?$/;
const VAGUE_HEADING = /^(?:name|site|server|asset)s?(?: name)?$/;
const ADDRESS_HEADING = /^(?:host )?(?:ip(?:v[46])?s?(?: ?address(?:es)?)?|address(?:es)?)$/;

/** What a column of this heading holds. A `name` may be a host's or a title. */
export function columnKind(cell: string): 'host' | 'name' | 'address' | undefined {
  const heading = columnName(cell).replaceAll('_', ' ');
  if (HEADING.test(heading)) return 'host';
  if (VAGUE_HEADING.test(heading)) return 'name';
  return ADDRESS_HEADING.test(heading) ? 'address' : undefined;
}

function refuse(text: string, problem: string): never {
  throw new ForeignRecordError(`${excerpt(maskUrls(text))} ${problem}`);
}

/** A host, `host:port` or URL. A bare word is one only where `isSurelyHost`. */
export function readHostCell(text: string, isSurelyHost = false): Sighting {
  const location = /\s/.test(text) ? undefined : parseLocation(text);
  if (!location) refuse(text, 'is not one host or URL');
  const { host, port, scheme, path } = location;
  if (!scheme && isAddress(host) && /^\/\d+$/.test(path ?? '')) {
    refuse(text, 'is a range: list its hosts, or import a scan of it');
  }
  // Any heading or stray word would pass for a host name.
  if (
    !isSurelyHost &&
    !port &&
    !/[.:]/.test(host) &&
    text.toLowerCase() !== `${host}.` &&
    host !== 'localhost'
  ) {
    refuse(text, 'is a bare word: if it is a host, give it a port, a scheme or a final dot');
  }
  const isWeb = scheme === 'http' || scheme === 'https';
  const type = isWeb ? 'HTTP' : port ? 'PORT' : 'DNS';
  return { tool: 'list', type, host, port, facts: { scheme: isWeb ? scheme : undefined } };
}

/** The host on each of these ports, or as it is if there are none. */
export function onPorts(sighting: Sighting, ports: string[]): Sighting[] {
  if (ports.length === 0) return [sighting];
  return ports.map((text) => ({
    ...sighting,
    type: sighting.type === 'HTTP' ? 'HTTP' : 'PORT',
    port: asPort(text),
  }));
}

/** Within a URL, a delimiter belongs to a `;name=value` or to the query, unless another host follows it. */
const URL_CELL = String.raw`[a-z][\w+.-]{0,30}://(?:[^\s,;|?"]|;(?=[\w.-]+=))*(?:\?(?:[^\s,;|"]|[,;|](?![\s"]|[a-z]+://|[\w-]+\.[a-z]|$))*)?(?=$|[\t,;|]| +[,;|])`;
const CELL = new RegExp(String.raw`"([^"]*)"|(${URL_CELL}|[^\s,;|"][^\t,;|]*)`, 'gi');
const BEFORE_URL = /[,;|] ?(?=[a-z]+:\/\/)/i;

function cellsOfRow(line: string): string[] {
  const row = line.replace(/(?:^|\s)#.*|^sep=.$/s, '').trim();
  if (row.length > MAX_ROW_LENGTH)
    throw new ForeignRecordError(`a row of a list is limited to ${formatCount(MAX_ROW_LENGTH)} characters`);
  return [...row.matchAll(CELL)]
    .flatMap(([, quoted, plain = '']) => quoted?.split(BEFORE_URL) ?? plain)
    .map((cell) => cell.trim().replace(/^'(.*?)'?$/s, '$1'))
    .filter((cell) => cell !== '');
}

/** Each cell is a host, or a port of the host before it. */
export function readListedHosts(line: string, isFirst: boolean): AssetRecord | undefined {
  const cells = cellsOfRow(line);
  if (cells.length === 0 || (isFirst && cells.every(columnKind))) return undefined;
  if (/^(?:Timestamp: \d+\s+)?Host: \S+ \(/.test(line))
    throw new ForeignRecordError('the grepable output of nmap or masscan is not read: use -oX');

  const hosts: { sighting: Sighting; ports: string[] }[] = [];
  for (const [index, cell] of cells.entries()) {
    const last = hosts.at(-1);
    if (last && !last.sighting.port && /^\d+$/.test(cell)) last.ports.push(cell);
    else if (!last) hosts.push({ sighting: readHostCell(cell), ports: [] });
    else hosts.push({ sighting: readLaterCell(cell, index), ports: [] });
  }
  return hosts.flatMap(({ sighting, ports }) => onPorts(sighting, ports));
}

/** The message does not quote the cell, which may be a password. */
function readLaterCell(cell: string, index: number): Sighting {
  try {
    return readHostCell(cell);
  } catch {
    throw new ForeignRecordError(
      `cell ${index + 1} is neither a host nor a port: add a first row that names the columns, like host,port,owner`,
    );
  }
}
