import { ForeignRecordError, type Importer } from '../entries.js';
import { openText, peek } from '../framing/decode.js';
import { parseJsonRecord, readRecords } from '../framing/records.js';
import { layoutOf, type Layout } from './field-names.js';
import { readLeakCsv } from './leak-csv.js';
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

export function leakImporter(dateOrder?: DateOrder): Importer<LeakRecord> {
  return {
    expects: 'leaked logins, as CSV with a header or as JSON Lines',
    async *read(bytes) {
      const { opening, chunks } = await openText(bytes);
      const { head, all } = await peek(chunks, (some) => some.join('').length >= HEAD_LENGTH);
      const isJson = OPENS_JSON.test(opening) || HAS_JSON_LINE.test(head.join('').slice(0, HEAD_LENGTH));
      yield* isJson
        ? readRecords({ opening, chunks: all }, jsonReader(dateOrder))
        : readLeakCsv(all, dateOrder);
    },
  };
}
