// Each line is told apart by its own keys, so one file may mix tools.
import { excerpt, type JsonObject } from '../../primitives/text.js';
import { ForeignRecordError } from '../entries.js';
import { asObject } from '../fields.js';
import type { AssetRecord } from './asset-record.js';
import { readDnsx } from './dnsx.js';
import { readHttpx } from './httpx.js';
import { readMasscan, readMasscanNdjson } from './masscan.js';
import { readNaabu, readNaabuUpload } from './naabu.js';
import { readExportedAsset } from './own-export.js';
import { readSubfinder } from './subfinder.js';
import { readTlsx } from './tlsx.js';

function keySet(...lists: string[]): Set<string> {
  return new Set(['timestamp', ...lists.flatMap((list) => list.split(' '))]);
}

// Many programs write a host, a port or a source. A line that lacks a tool's full signature is that tool's
// only if it has no key that the tool would not write.
const NAABU_KEYS = keySet(
  'host ip port protocol tls cdn cdn-name mac_address mac_vendor is_dead_host os os_cpe cpes banner confidence',
  'device_type extra_info high_version hostname low_version method name os_type product proto rpc_num service_fp tunnel version',
);
const SUBFINDER_KEYS = keySet('host ip input source sources wildcard_certificate');
const BARE_URL_KEYS = keySet('url host port scheme input title tech webserver');

export function readToolOutput(line: JsonObject, note: (message: string) => void): AssetRecord | undefined {
  const has = (...keys: string[]): boolean => keys.some((key) => key in line);
  const hasAll = (...keys: string[]): boolean => keys.every((key) => key in line);
  const hasOnly = (keys: Set<string>): boolean => Object.keys(line).every((key) => keys.has(key));
  if (has('template-id', 'templateID', 'vuln_hash'))
    throw new ForeignRecordError('a nuclei result: import it as findings');
  if (hasAll('asset_hash', 'host')) return readExportedAsset(line, note);
  if (has('Ports') && has('Host', 'IP')) return readNaabuUpload(line);
  if (has('probe_status')) return readTlsx(line);
  if (has('failed') || (has('url') && (has('status_code', 'status-code') || hasOnly(BARE_URL_KEYS))))
    return readHttpx(line);
  if (hasAll('ip', 'port', 'rec_type')) return readMasscanNdjson(line);
  if (
    has('ip') &&
    Array.isArray(line.ports) &&
    line.ports.length > 0 &&
    line.ports.every((item) => 'proto' in asObject(item))
  )
    return readMasscan(line);
  if (has('host', 'ip') && (hasAll('port', 'protocol', 'tls', 'timestamp') || hasOnly(NAABU_KEYS)))
    return readNaabu(line);
  if (has('host') && !has('port', 'ports')) {
    if ((has('input') && has('source', 'sources')) || hasOnly(SUBFINDER_KEYS)) return readSubfinder(line);
    if (has('resolver', 'a', 'aaaa', 'cname') || typeof line.status_code === 'string') return readDnsx(line);
  }
  throw new ForeignRecordError(
    `no tool that Glacis reads writes the keys ${excerpt(Object.keys(line).join(', '))}`,
  );
}
