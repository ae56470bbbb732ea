// The feeds that are JSON. Each record shows by its own keys which feed it is from.
import { invalidInput } from '../../primitives/errors.js';
import { hasTooManyValues, TOO_MANY_VALUES } from '../../primitives/json-size.js';
import { excerpt, isJsonObject, type JsonObject } from '../../primitives/text.js';
import { type Entry, entryOf, ForeignRecordError } from '../entries.js';
import { asObject } from '../fields.js';
import { peek } from '../framing/decode.js';
import type { Frame } from '../framing/frame.js';
import { lineSplitter } from '../framing/line-splitter.js';
import { RECORD_TOO_LARGE } from '../framing/records.js';
import { ValueSplitter } from '../framing/value-splitter.js';
import { readCveListRecord } from './cve-list.js';
import { objectsIn } from './feed-fields.js';
import type { FactRecord, FeedRecord } from './feed-record.js';
import { readKevCatalogue } from './kev.js';
import { readNvdRecord } from './nvd.js';
import { readSupplementRecord } from './supplement.js';

const HEAD_LENGTH = 4096;
/** Up to the list of an NVD file, which is too large to be read as one value. */
const NVD_ENVELOPE = /^\s*\{[^[{]*"vulnerabilities"\s*:\s*(?=\[\s*\{\s*"cve"\s*:)/;
/** An array, or a first line that leaves its object open and is not followed by a record of its own. */
const SPANS_LINES = /^\s*(?:\[|\{[^\r\n]*(?<=[{[,:])[ \t]*[\r\n](?!\n?\{"))/;
/** Such a date costs its record nothing else, but the record may then seem older than it is. */
const UNREADABLE_DATE =
  /"(published|lastModified|datePublished|dateUpdated|dateAdded|dueDate)"\s*:\s*"(?!\s*\d{4}[-/]\d\d[-/]\d\d)([^"]+)"/;

function readRecord(record: JsonObject): FactRecord {
  if (isJsonObject(record.cveMetadata)) return readCveListRecord(record);
  if (isJsonObject(record.cve)) {
    if ('CVE_data_meta' in record.cve) throw new ForeignRecordError("NVD's retired 1.1 format, not 2.0");
    return readNvdRecord(record.cve);
  }
  if ('vulnStatus' in record || 'lastModified' in record) return readNvdRecord(record);
  const described = [record, asObject(record.data)].find((each) => 'cve_id' in each || 'doc_id' in each);
  if (described) return readSupplementRecord(described);
  if ('cveID' in record)
    throw new ForeignRecordError('a KEV entry, which counts only within its whole catalogue');
  if ('CVE_Items' in record) throw new ForeignRecordError("NVD's retired 1.1 format, not 2.0");
  throw new ForeignRecordError('no field names a CVE');
}

function parseDocument(text: string | undefined): JsonObject {
  if (text === undefined) throw invalidInput(RECORD_TOO_LARGE);
  if (hasTooManyValues(text)) throw invalidInput(`the record is ${TOO_MANY_VALUES}`);
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    // Foreign, so that a file with nothing else, like half a KEV catalogue, is refused.
    throw new ForeignRecordError('not valid JSON: it is cut off or damaged');
  }
  if (!isJsonObject(document)) throw new ForeignRecordError('not a JSON object');
  return document;
}

function readDocument(document: JsonObject, { line, item, text }: Frame): Entry<FeedRecord>[] {
  const size = text?.length ?? 0;
  if (!Array.isArray(document.vulnerabilities))
    return [entryOf({ line, item, size }, () => readRecord(document))];
  const items = objectsIn(document.vulnerabilities);
  if ('catalogVersion' in document || 'dateReleased' in document || items.some((each) => 'cveID' in each)) {
    return readKevCatalogue(document, line);
  }
  return items.map((each, index) =>
    entryOf({ line, item: index + 1, size: size / items.length }, () => readRecord(each)),
  );
}

function entriesOf(frame: Frame): Entry<FeedRecord>[] {
  const whole = entryOf({ ...frame, size: 0 }, () => readDocument(parseDocument(frame.text), frame));
  if (whole.type !== 'record') return [whole];
  const [, key, date] = UNREADABLE_DATE.exec(frame.text ?? '') ?? [];
  if (!date) return whole.record;
  const message = `Dates that do not start like 2026-03-02 were left out, such as ${key} ${excerpt(date)}.`;
  return [...whole.record, { type: 'warning', message }];
}

/** Reads an NVD file or page, a KEV catalogue, or single records: alone, in an array or one a line. */
export async function* readJsonFeed(source: AsyncIterable<string>): AsyncIterable<Entry<FeedRecord>[]> {
  const { head, all } = await peek(source, (chunks) => chunks.join('').length >= HEAD_LENGTH);
  const opening = head.join('').slice(0, HEAD_LENGTH);
  const envelope = NVD_ENVELOPE.exec(opening)?.[0] ?? '';
  const splitter = envelope || SPANS_LINES.test(opening) ? new ValueSplitter() : lineSplitter();
  // After the list come the envelope's last keys and its brace, and perhaps another page.
  const isRecord = ({ item, text }: Frame): boolean =>
    !envelope || item !== undefined || !/^["}]/.test(text ?? '');

  splitter.push(envelope.replaceAll(/[^\n]/g, ''));
  let toSkip = envelope.length;
  for await (const chunk of all) {
    yield splitter.push(chunk.slice(toSkip)).filter(isRecord).flatMap(entriesOf);
    toSkip = Math.max(0, toSkip - chunk.length);
  }
  const { frames, warning } = splitter.end();
  yield frames.filter(isRecord).flatMap(entriesOf);
  if (warning) yield [{ type: 'warning', message: warning }];
}
