// Read line by line: a streaming parser would take a stray quote in a password for the start of one long
// cell, and so lose the rows after it or keep their passwords.
import { invalidInput } from '../../primitives/errors.js';
import { entryOf, type Entry } from '../entries.js';
import type { Frame } from '../framing/frame.js';
import { lineSplitter } from '../framing/line-splitter.js';
import { RECORD_TOO_LARGE } from '../framing/records.js';
import { cellsOf, headerOf, requireAligned, type Header } from './csv-rows.js';
import type { LeakRecord } from './leak-record.js';
import type { DateOrder } from './log-date.js';
import { readLeak } from './read-leak.js';

const MOST_LINES_BEFORE_HEADER = 50;
const MOST_LINES_IN_ROW = 20;
const LONGEST_HEADER = 100_000;

/** The row that begins at `start` and has a line break in a quoted cell. */
function rowOverLines(
  frames: Frame[],
  start: number,
  { delimiter, layout, width }: Header,
): { cells: string[]; lineCount: number } | undefined {
  const lines = frames.slice(start, start + MOST_LINES_IN_ROW).map(({ text }) => text ?? '');
  const readPlaces = Object.values(layout).flat();
  for (let lineCount = 2; lineCount <= lines.length; lineCount += 1) {
    if (!lines[lineCount - 1]?.includes('"')) continue;
    const cells = cellsOf(lines.slice(0, lineCount).join('\n'), delimiter);
    if (!cells) continue;
    // A row that a stray quote has swallowed would bring its delimiters along.
    const hasSwallowed = (cell = ''): boolean => cell.includes('\n') && cell.includes(delimiter);
    if (cells.length !== width || readPlaces.some((place) => hasSwallowed(cells[place]))) return undefined;
    return { cells: cells.map((cell) => cell.replaceAll('\n', ' ')), lineCount };
  }
  return undefined;
}

/** The splitter trims each line, which would take the empty cells off the ends of a tab-separated one. */
const TAB_STAND_IN = '\u001F';

export async function* readLeakCsv(
  chunks: AsyncIterable<string>,
  dateOrder: DateOrder | undefined,
): AsyncIterable<Entry<LeakRecord>[]> {
  const splitter = lineSplitter();
  let header: Header | undefined;
  let headerText: string | undefined;
  let preambleLength = 0;
  let isBinary = false;
  let waiting: Frame[] = [];

  function read(fresh: Frame[], isLast: boolean): Entry<LeakRecord>[] {
    const frames = [
      ...waiting,
      ...fresh.map(({ line, text }) => ({ line, text: text?.replaceAll(TAB_STAND_IN, '\t') })),
    ];
    const entries: Entry<LeakRecord>[] = [];
    waiting = [];
    for (let index = 0; index < frames.length; index += 1) {
      const { text, line } = frames[index] as Frame;
      if (text !== undefined && (text === headerText || /^[\s,;|"]*$/.test(text))) continue;
      if (!header) {
        isBinary ||= Boolean(text?.includes('\0'));
        preambleLength += 1;
        if (isBinary || preambleLength > MOST_LINES_BEFORE_HEADER) break;
        header = text && text.length < LONGEST_HEADER ? headerOf(text) : undefined;
        headerText = header && text;
        continue;
      }
      const columns = header;
      let cells = cellsOf(text ?? '', columns.delimiter);
      if (!cells && !isLast && index + MOST_LINES_IN_ROW > frames.length) {
        waiting = frames.slice(index);
        break;
      }
      const long = cells ? undefined : rowOverLines(frames, index, columns);
      cells ??= long?.cells;
      index += (long?.lineCount ?? 1) - 1;
      entries.push(
        entryOf({ line, size: text?.length ?? 0 }, () => {
          if (text === undefined) throw invalidInput(RECORD_TOO_LARGE);
          if (!cells) throw invalidInput('a quote is left open');
          requireAligned(cells, columns);
          return readLeak(columns.layout, cells, dateOrder);
        }),
      );
    }
    return entries;
  }

  for await (const chunk of chunks) {
    yield read(splitter.push(chunk.replaceAll('\t', TAB_STAND_IN)), false);
    if (!header && (isBinary || preambleLength > MOST_LINES_BEFORE_HEADER)) break;
  }
  yield read(splitter.end().frames, true);
  if (header || preambleLength === 0) return;
  const reason = isBinary
    ? 'the file is not UTF-8 text: save it as CSV UTF-8'
    : 'no header names a username or email column and another, like url or password';
  yield [{ type: 'rejected', line: 1, reason, isForeign: true }];
}
