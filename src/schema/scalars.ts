import { GraphQLError } from 'graphql';
import { isJsonObject } from '../primitives/text.js';
import { parseTimestamp } from '../primitives/time.js';
import { builder } from './builder.js';

builder.scalarType('DateTime', {
  description:
    'An RFC 3339 time, given out in UTC. Input may also be a bare date, and is UTC if it has no zone.',
  serialize: (value) => (typeof value === 'string' ? value : value.toISOString()),
  parseValue(value) {
    const time = typeof value === 'string' ? parseTimestamp(value) : undefined;
    if (!time)
      throw new GraphQLError('Expected a time like 2026-03-02T09:00:00Z, or a date like 2026-03-02.');
    return time;
  },
});

builder.scalarType('JSONObject', {
  description: 'A JSON object of no fixed shape.',
  serialize: (value) => value,
  parseValue(value) {
    if (!isJsonObject(value)) throw new GraphQLError('Expected a JSON object.');
    return value;
  },
});

async function* bytesOf(text: string): AsyncIterable<Uint8Array> {
  yield Buffer.from(text);
}

builder.scalarType('ImportContent', {
  description:
    "A file's text, as a string. Files over the request limit are streamed to the upload routes instead.",
  serialize: (value) => value,
  parseValue(value) {
    if (typeof value === 'string') return Object.assign(bytesOf(value), { encoding: 'utf-8' });
    // The upload routes pass their request's stream in process. No JSON value can look like one.
    if (typeof value === 'object' && value !== null && Symbol.asyncIterator in value) {
      return value as AsyncIterable<Uint8Array>;
    }
    throw new GraphQLError("Expected the file's text as a string.");
  },
});

export const ENCODING_ARGUMENT = {
  description:
    'How to read a streamed file that is not UTF-8 and has no byte-order mark, like `windows-1252`. A string is text already.',
};
