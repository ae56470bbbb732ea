import { isAddress, parseLocation } from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import { ForeignRecordError } from '../entries.js';
import { maskUrlPassword } from '../mask-credentials.js';
import type { AssetRecord } from './asset-record.js';

function refuse(text: string, problem: string): never {
  throw new ForeignRecordError(`${excerpt(maskUrlPassword(text))} ${problem}`);
}

/** One line of a plain list: a host, `host:port` or URL. */
export function readListedHost(line: string): AssetRecord | undefined {
  // A spreadsheet saves one column with quotes, and with the separators of the empty columns beside it.
  const text = line.replace(/(?:^|\s)#.*/s, '').replaceAll(/^[\s,;"']+|(?<![\s,;"'])[\s,;"']+$/g, '');
  if (text === '') return undefined;

  const location = /\s/.test(text) ? undefined : parseLocation(text);
  if (!location) refuse(text, 'is not one host or URL');
  const { host, port, scheme, path } = location;
  if (!scheme && isAddress(host) && /^\/\d+$/.test(path ?? '')) {
    refuse(text, 'is a range: list its hosts, or import a scan of it');
  }
  // Any heading or stray word would pass for a host name.
  if (!port && !/[.:]/.test(text) && host !== 'localhost') {
    refuse(text, 'is a bare word: if it is a host, give it a port, a scheme or a final dot');
  }
  const isWeb = scheme === 'http' || scheme === 'https';
  const type = isWeb ? 'HTTP' : port ? 'PORT' : 'DNS';
  return [{ tool: 'list', type, host, port, facts: { scheme: isWeb ? scheme : undefined } }];
}
