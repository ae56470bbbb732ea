import type { Importer } from '../entries.js';
import { parseJsonRecord, readRecords } from '../framing/records.js';
import { lookForHeader, readTable } from '../framing/table.js';
import { textImporter } from '../framing/text-files.js';
import type { AssetRecord } from './asset-record.js';
import { readListedHosts } from './host-list.js';
import { hostHeaderOf, hostTable } from './host-table.js';
import { readMasscanText } from './masscan.js';
import { readNmapXml } from './nmap.js';
import { readToolOutput } from './tool-output.js';

/** What masscan writes around its records, in a file that lacks its opening bracket or in its older versions. */
const MASSCAN_PUNCTUATION = /^(?:[[\]]|\{\s*"?finished"?: ?1\s*\},?)$/;
/** A line that begins with a host or a URL, or is masscan's, shows that no header stands above the file's records. */
const OPENS_RECORD = /^(?:(?:open|closed|Discovered) |"?[^\s,;|"#]*[.:/][^\s,;|"]+"?(?:$|[\t,;|]|\s+#))/;

function lineReader(note: (message: string) => void): (line: string) => AssetRecord | undefined {
  let isFirst = true;
  return (line) => {
    if (MASSCAN_PUNCTUATION.test(line)) return undefined;
    if (line.startsWith('{'))
      return readToolOutput(parseJsonRecord(line.endsWith(',') ? line.slice(0, -1) : line), note);
    const record = readMasscanText(line) ?? readListedHosts(line, isFirst);
    isFirst &&= !record;
    return record;
  };
}

export const assetImporter: Importer<AssetRecord> = textImporter(
  'the output of httpx, naabu, subfinder, dnsx, tlsx or masscan as JSON, nmap XML (-oX), an export of assets, or a list of hosts or URLs',
  async function* ({ opening, chunks }, note) {
    if (opening.startsWith('<')) return yield* readNmapXml(chunks);
    const { hasHeader, all } = await lookForHeader(chunks, hostHeaderOf, OPENS_RECORD);
    yield* hasHeader
      ? readTable(all, hostTable(note))
      : readRecords({ opening, chunks: all }, lineReader(note));
  },
);
