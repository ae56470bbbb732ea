import { ForeignRecordError, type Importer } from '../entries.js';
import { peek } from '../framing/decode.js';
import { parseJsonRecord, readRecords } from '../framing/records.js';
import { readTable, type TableFormat } from '../framing/table.js';
import { textImporter } from '../framing/text-files.js';
import { type Header, headerOf, requireAligned } from './csv-rows.js';
import { type Layout, layoutOf } from './field-names.js';
import type { LeakRecord } from './leak-record.js';
import type { DateOrder } from './log-date.js';
import { readLeak } from './read-leak.js';

const OPENS_JSON = /^(?:\{|\[\s*(?:[{\]]|$))/;
/** JSON Lines may follow a comment or a title. */
const HAS_JSON_LINE = /^\{\s*"[^"\n]*"\s*:/m;
const HEAD_LENGTH = 1000;

function jsonReader(dateOrder: DateOrder | undefined): (text: string) => LeakRecord {
  // Most records have the keys of the one before.
  let last: { keys: string; layout: Layout } | undefined;
  return (text) => {
    const record = parseJsonRecord(text);
    const names = Object.keys(record);
    const keys = JSON.stringify(names);
    if (last?.keys !== keys) last = { keys, layout: layoutOf(names) };
    if (last.layout.username.length === 0)
      throw new ForeignRecordError('no field is named username or email');
    return readLeak(last.layout, Object.values(record), dateOrder);
  };
}

function csvFormat(dateOrder: DateOrder | undefined): TableFormat<Header, LeakRecord> {
  return {
    headerOf,
    readRow(cells, header) {
      requireAligned(cells, header);
      return readLeak(header.layout, cells, dateOrder);
    },
    noHeader: 'no header names a username or email column and another, like url or password',
  };
}

export function leakImporter(dateOrder?: DateOrder): Importer<LeakRecord> {
  return textImporter(
    'leaked logins, as CSV with a header or as JSON Lines',
    async function* ({ opening, chunks }) {
      const { head, all } = await peek(chunks, (some) => some.join('').length >= HEAD_LENGTH);
      const isJson = OPENS_JSON.test(opening) || HAS_JSON_LINE.test(head.join('').slice(0, HEAD_LENGTH));
      yield* isJson
        ? readRecords({ opening, chunks: all }, jsonReader(dateOrder))
        : readTable(all, csvFormat(dateOrder));
    },
  );
}
