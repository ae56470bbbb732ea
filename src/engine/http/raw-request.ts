import { type Bytes, trimBytes } from '../bytes.js';
import type { Pair } from '../template/model.js';

export interface RawParts {
  method: Bytes;
  /** Empty if the request line has none. */
  target: Bytes;
  /** Where the target begins in the text. */
  targetAt: number;
  headers: Pair[];
  body: Bytes;
}

function parseHeader(line: Bytes): Pair {
  const colon = line.includes(':') ? line.indexOf(':') : line.length;
  return [trimBytes(line.slice(0, colon)), trimBytes(line.slice(colon + 1))];
}

/** Takes any text: templates send requests that no strict parser would accept. */
export function parseRawRequest(text: Bytes): RawParts {
  const blankLine = /\n\r?\n/.exec(text);
  const [requestLine = '', ...headerLines] = text.slice(0, blankLine?.index).split('\n');
  const [start = '', method = ''] = /^[ \t]*([^ \t\r]*)[ \t]*/.exec(requestLine) ?? [];
  const rest = trimBytes(requestLine.slice(start.length));
  return {
    method,
    target: trimBytes(rest.replace(/(?:^|[ \t])HTTP\/[\d.]+$/i, '')),
    targetAt: start.length,
    headers: headerLines.map(parseHeader).filter(([name]) => name !== ''),
    body: blankLine ? text.slice(blankLine.index + blankLine[0].length) : '',
  };
}
