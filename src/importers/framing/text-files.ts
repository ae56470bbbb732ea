import { invalidInput } from '../../primitives/errors.js';
import type { Entry, Importer } from '../entries.js';
import { filesIn, type ArchivedFile } from './archives.js';
import { EncodingError, openText, type Text } from './decode.js';

/** `note` tells the user of something that was read and deliberately left out. */
export type TextReader<Record> = (
  text: Text,
  note: (message: string) => void,
) => AsyncIterable<Entry<Record>[]>;

const HIDDEN_FILE = /(?:^|\/)(?:\.[^./]|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;
/** Excel's and LibreOffice's own formats are zips that hold one of these. */
const WORKBOOK_PART = /^(?:\[Content_Types\]\.xml|mimetype|xl\/.*\.xml)$/;

export function isHidden(path: string): boolean {
  return HIDDEN_FILE.test(path);
}

/** Within an archive, entries name their file, and a file that is not text is rejected alone. */
export async function* readArchivedText<Record>(
  { path: file, bytes }: ArchivedFile,
  encoding: string | undefined,
  read: (text: Text) => AsyncIterable<Entry<Record>[]>,
): AsyncIterable<Entry<Record>[]> {
  try {
    for await (const entries of read(await openText(bytes, encoding))) {
      yield entries.map((entry) => {
        if (entry.type === 'warning') return { ...entry, message: `${file}: ${entry.message}` };
        return entry.type === 'rejected' ? { ...entry, file } : entry;
      });
    }
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    yield [{ type: 'rejected', file, line: 1, reason: error.message, isForeign: false }];
  }
}

/** Reads one text file, or each in a zip or tar, gzipped or not. */
export function textImporter<Record>(expects: string, readText: TextReader<Record>): Importer<Record> {
  return {
    expects,
    async *read(bytes, encoding) {
      const notes = new Set<string>();
      const read = (text: Text): AsyncIterable<Entry<Record>[]> => readText(text, (note) => notes.add(note));
      let hasFiles = false;
      for await (const file of filesIn(bytes, '')) {
        if (WORKBOOK_PART.test(file.path))
          throw invalidInput('The file is a workbook. Save it as CSV UTF-8.');
        if (isHidden(file.path)) continue;
        hasFiles = true;
        yield* file.path
          ? readArchivedText(file, encoding, read)
          : read(await openText(file.bytes, encoding));
      }
      if (!hasFiles) throw invalidInput(`Expected ${expects}. The archive holds no files.`, 'content');
      if (notes.size > 0) yield [{ type: 'warning', message: [...notes].join(' '), isFileWhole: true }];
    },
  };
}
