import { invalidInput } from '../../primitives/errors.js';
import type { Importer } from '../entries.js';
import { openText } from '../framing/decode.js';
import type { FindingFormat, FindingRecord } from './finding-record.js';
import { nuclei } from './nuclei.js';

/** The first that reads a file gets it. */
const FORMATS: FindingFormat[] = [nuclei];

export const findingImporter: Importer<FindingRecord> = {
  expects: FORMATS.map(({ name }) => name).join('; or '),
  async *read(bytes) {
    const text = await openText(bytes);
    const format = FORMATS.find((each) => each.reads(text.opening));
    if (!format) throw invalidInput(`Expected ${findingImporter.expects}.`, 'content');
    yield* format.read(text);
  },
};
