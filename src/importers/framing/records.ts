import { invalidInput } from '../../primitives/errors.js';
import { hasTooManyValues, TOO_MANY_VALUES } from '../../primitives/json-size.js';
import { formatBytes, LIMITS } from '../../primitives/limits.js';
import { isJsonObject, type JsonObject } from '../../primitives/text.js';
import { type Entry, entryOf, ForeignRecordError } from '../entries.js';
import type { Text } from './decode.js';
import type { Frame } from './frame.js';
import { lineSplitter } from './line-splitter.js';
import { ValueSplitter } from './value-splitter.js';

// A bracket alone does not make an array: "[INF] …" and "[2001:db8::1]:443" are lines.
const OPENS_ARRAY = /^\[\s*(?:[[\]{"]|(?:null|true|false|[\d.-]+)\s*,|$)/;
const OPENS_INDENTED_OBJECT = /^\{[ \t\r]*\n\s*"/;

export const RECORD_TOO_LARGE = `the record is over the limit of ${formatBytes(LIMITS.recordBytes)}`;

/** Reads JSON Lines, a JSON array, indented JSON objects or plain lines, one record's text at a time. */
export async function* readRecords<Record>(
  { opening, chunks }: Text,
  readRecord: (text: string) => Record | undefined,
): AsyncIterable<Entry<Record>[]> {
  const splitter =
    OPENS_ARRAY.test(opening) || OPENS_INDENTED_OBJECT.test(opening) ? new ValueSplitter() : lineSplitter();
  const toEntry = ({ text, line, item }: Frame): Entry<Record> =>
    entryOf({ line, item, size: text?.length ?? 0 }, () => {
      if (text === undefined) throw invalidInput(RECORD_TOO_LARGE);
      return readRecord(text);
    });

  for await (const chunk of chunks) yield splitter.push(chunk).map(toEntry);
  const { frames, warning } = splitter.end();
  yield frames.map(toEntry);
  if (warning) yield [{ type: 'warning', message: warning }];
}

export function parseJsonRecord(text: string): JsonObject {
  if (hasTooManyValues(text)) throw invalidInput(`the record is ${TOO_MANY_VALUES}`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    if (/^\{\s*(?:"|$)/.test(text)) throw invalidInput('not valid JSON: the record is cut off or damaged');
  }
  if (!isJsonObject(value)) throw new ForeignRecordError('not a JSON object');
  return value;
}
