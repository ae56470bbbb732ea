import { ForeignRecordError, type Importer } from '../entries.js';
import { openText } from '../framing/decode.js';
import { parseJsonRecord, readRecords } from '../framing/records.js';
import { layoutOf, type Layout } from './field-names.js';
import { readLeakCsv } from './leak-csv.js';
import type { LeakRecord } from './leak-record.js';
import type { DateOrder } from './log-date.js';
import { readLeak } from './read-leak.js';

const OPENS_JSON = /^(?:\{|\[\s*(?:[{\]]|$))/;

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
      const text = await openText(bytes);
      yield* OPENS_JSON.test(text.opening)
        ? readRecords(text, jsonReader(dateOrder))
        : readLeakCsv(text.chunks, dateOrder);
    },
  };
}
