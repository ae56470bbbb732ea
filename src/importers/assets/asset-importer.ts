import type { JsonObject } from '../../primitives/text.js';
import { ForeignRecordError, type Importer } from '../entries.js';
import { openText } from '../framing/decode.js';
import { parseJsonRecord, readRecords } from '../framing/records.js';
import type { AssetRecord } from './asset-record.js';
import { readDnsx } from './dnsx.js';
import { readListedHost } from './host-list.js';
import { readHttpx } from './httpx.js';
import { readNaabu, readNaabuUpload } from './naabu.js';
import { readNmapXml } from './nmap.js';
import { readSubfinder } from './subfinder.js';
import { readTlsx } from './tlsx.js';

/** Each line is told apart by its own keys, so one file may mix tools. The order of the tests matters. */
function readToolOutput(line: JsonObject): AssetRecord | undefined {
  const has = (...keys: string[]): boolean => keys.some((key) => key in line);
  if (has('template-id', 'templateID'))
    throw new ForeignRecordError('a nuclei result: import it as findings');
  if (has('Ports')) return readNaabuUpload(line);
  if (has('probe_status')) return readTlsx(line);
  if (has('url', 'failed')) return readHttpx(line);
  if (has('port')) return readNaabu(line);
  if (has('host') && has('source', 'sources', 'input')) return readSubfinder(line);
  if (has('host') && has('resolver', 'status_code', 'a', 'aaaa', 'cname')) return readDnsx(line);
  // naabu's host discovery reports an address and no port.
  if (has('host', 'ip')) return readNaabu(line);
  throw new ForeignRecordError('no field names a host');
}

export const assetImporter: Importer<AssetRecord> = {
  expects:
    'UTF-8 text: the JSON output of httpx, naabu, subfinder, dnsx or tlsx, nmap XML (-oX), or one host or URL a line',
  async *read(bytes) {
    const text = await openText(bytes);
    if (text.opening.startsWith('<')) return yield* readNmapXml(text.chunks);
    yield* readRecords(text, (record) =>
      record.startsWith('{') ? readToolOutput(parseJsonRecord(record)) : readListedHost(record),
    );
  },
};
