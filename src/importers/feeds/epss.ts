import { invalidInput } from '../../primitives/errors.js';
import { excerpt } from '../../primitives/text.js';
import { type Entry, entryOf } from '../entries.js';
import { asTimestamp } from '../fields.js';
import type { Frame } from '../framing/frame.js';
import { lineSplitter } from '../framing/line-splitter.js';
import { RECORD_TOO_LARGE } from '../framing/records.js';
import { cellsOf, DELIMITERS, MAX_LINES_BEFORE_HEADER } from '../framing/table.js';
import { asNumberUpTo, asTime, requireCveId } from './feed-fields.js';
import { type EpssRecord, UNDATED } from './feed-record.js';

const UNDATED_WARNING =
  'An EPSS file has no score_date and no date in its name, so its scores replace none that have a date.';

interface Header {
  delimiter: string;
  cve: number;
  score: number;
  percentile: number;
  date: number;
  width: number;
}

function headerOf(text: string): Header | undefined {
  if (!/epss/i.test(text)) return undefined;
  return DELIMITERS.map((delimiter) => {
    const names = (cellsOf(text, delimiter) ?? []).map((cell) =>
      cell.toLowerCase().replaceAll(/[^a-z]/g, ''),
    );
    const column = (name: RegExp): number => names.findIndex((each) => name.test(each));
    return {
      delimiter,
      cve: column(/^cve(?:id)?$/),
      score: column(/^epss(?:score)?$/),
      percentile: column(/^(?:epss)?percentile$/),
      date: column(/^(?:score)?date$/),
      width: names.length,
    };
  }).find(({ cve, score }) => cve >= 0 && score >= 0);
}

/** No value is over 1, so a comma can only be a decimal one. */
function requireFraction(cell: string | undefined, column: string): number {
  const number = cell?.replace(',', '.').replace(/\s*%$/, 'e-2');
  const fraction = asNumberUpTo(number, 1);
  if (fraction === undefined)
    throw invalidInput(`the ${column} ${excerpt(cell ?? '')} is not a number from 0 to 1`);
  return fraction;
}

function readRow(text: string, header: Header, fileDate: string | undefined): EpssRecord {
  const cells = cellsOf(text, header.delimiter) ?? [text];
  const id = requireCveId(cells[header.cve]);
  if (cells.slice(header.width).some(Boolean)) throw invalidInput('the row has more cells than the header');
  const percentile = cells[header.percentile];
  return {
    feed: 'EPSS',
    id,
    datedAt: asTimestamp(cells[header.date])?.toISOString() ?? fileDate ?? UNDATED,
    score: requireFraction(cells[header.score], 'score'),
    percentile: percentile ? requireFraction(percentile, 'percentile') : undefined,
  };
}

function whyForeign(firstLine: string): string {
  if (/dateAdded/i.test(firstLine)) return "KEV's CSV has no release date or count, so import its JSON";
  return 'neither JSON, nor CSV with the columns cve and epss';
}

/** Reads an EPSS CSV file. Those from 2021 have their date only in their name. */
export async function* readEpss(
  chunks: AsyncIterable<string>,
  path: string,
): AsyncIterable<Entry<EpssRecord>[]> {
  const splitter = lineSplitter();
  const preamble: string[] = [];
  let header: Header | undefined;
  let fileDate = asTime(/(\d{4}-\d\d-\d\d)[^/]*$/.exec(path)?.[1]);

  function toEntries({ text, line }: Frame): Entry<EpssRecord>[] {
    if (text === undefined) return [{ type: 'rejected', line, reason: RECORD_TOO_LARGE, isForeign: !header }];
    const scoreDate = /score_date:\s*([\dTZ:.+-]+)/i.exec(text)?.[1];
    fileDate = asTime(scoreDate) ?? fileDate;
    if (scoreDate || /^"?#|^[\s,;|"]*$/.test(text)) return [];
    const newHeader = headerOf(text);
    if (newHeader) {
      header = newHeader;
      return fileDate || header.date >= 0 ? [] : [{ type: 'warning', message: UNDATED_WARNING }];
    }
    const columns = header;
    if (columns) return [entryOf({ line, size: text.length }, () => readRow(text, columns, fileDate))];
    preamble.push(text.slice(0, 200));
    return [];
  }

  for await (const chunk of chunks) {
    yield splitter.push(chunk).flatMap(toEntries);
    if (!header && preamble.length > MAX_LINES_BEFORE_HEADER) break;
  }
  yield splitter.end().frames.flatMap(toEntries);
  if (!header) yield [{ type: 'rejected', line: 1, reason: whyForeign(preamble[0] ?? ''), isForeign: true }];
}
