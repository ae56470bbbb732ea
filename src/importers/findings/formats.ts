import { invalidInput } from '../../primitives/errors.js';
import type { Importer } from '../entries.js';
import { parseJsonRecord, readRecords } from '../framing/records.js';
import { lookForHeader, readTable } from '../framing/table.js';
import { textImporter } from '../framing/text-files.js';
import type { FindingFormat, FindingRecord } from './finding-record.js';
import { definitionReader } from './nuclei-definition.js';
import { readNucleiResult } from './nuclei.js';
import { exportedFindingTable, exportHeaderOf, readExportedFinding } from './own-export.js';

/** Our own export holds nuclei's results, as JSON or as a table. */
const nuclei: FindingFormat = {
  name: 'nuclei results in UTF-8, as JSON Lines (-jsonl) or a JSON array (-json-export), or an export of findings',
  // Its reader skips a scanner's banner and log lines, so a file may open with anything.
  reads: () => true,
  async *read({ opening, chunks }, note) {
    const { hasHeader, all } = await lookForHeader(chunks, exportHeaderOf);
    if (hasHeader) {
      yield* readTable(all, exportedFindingTable(note));
      return;
    }
    const define = definitionReader();
    yield* readRecords({ opening, chunks: all }, (line) => {
      const result = parseJsonRecord(line);
      return 'vuln_hash' in result ? readExportedFinding(result, note) : readNucleiResult(result, define);
    });
  },
};

/** The first that reads a file gets it. */
const FORMATS: FindingFormat[] = [nuclei];
const EXPECTS = FORMATS.map(({ name }) => name).join('; or ');

export const findingImporter: Importer<FindingRecord> = textImporter(EXPECTS, (text, note) => {
  const format = FORMATS.find((each) => each.reads(text.opening));
  if (!format) throw invalidInput(`Expected ${EXPECTS}.`, 'content');
  return format.read(text, note);
});
