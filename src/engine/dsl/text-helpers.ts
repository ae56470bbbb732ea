import { type Bytes, fromText, lowerCase, toText, trimBytes } from '../bytes.js';
import { regexMatches, replaceMatches } from '../regex.js';
import { checkedLength, type Helper, onText } from './helper.js';
import { DslError, stringify, toNumber } from './values.js';
import { satisfiesAll } from './versions.js';

function pad(text: Bytes, filler: Bytes, length: Bytes, side = 'suffix'): Bytes {
  if (filler === '' || (side !== 'prefix' && side !== 'suffix')) throw new DslError('bad padding');
  const size = checkedLength(toNumber(length));
  return side === 'prefix' ? text.padStart(size, filler) : text.padEnd(size, filler);
}

function substring(text: Bytes, from: Bytes, to = String(text.length)): Bytes {
  const [start, end] = [toNumber(from), toNumber(to)];
  if (text === '' || start < 0 || start > end || end > text.length) throw new DslError('out of range');
  return text.slice(start, end);
}

function repeat(text: Bytes, times: Bytes): Bytes {
  const count = toNumber(times);
  if (count < 0) throw new DslError('negative count');
  checkedLength(text.length * count);
  return text.repeat(count);
}

export const TEXT_HELPERS: Record<string, Helper> = {
  contains: onText(2, 2, (text, part) => text.includes(part)),
  contains_all: onText(2, Infinity, (text, ...parts) => parts.every((part) => text.includes(part))),
  contains_any: onText(2, Infinity, (text, ...parts) => parts.some((part) => text.includes(part))),
  equals_any: onText(2, Infinity, (text, ...others) => others.includes(text)),
  starts_with: onText(2, Infinity, (text, ...starts) => starts.some((start) => text.startsWith(start))),
  ends_with: onText(2, Infinity, (text, ...ends) => ends.some((end) => text.endsWith(end))),
  line_starts_with: onText(2, Infinity, (text, ...starts) =>
    text.split('\n').some((line) => starts.some((start) => line.startsWith(start))),
  ),
  line_ends_with: onText(2, Infinity, (text, ...ends) =>
    text.split('\n').some((line) => ends.some((end) => line.endsWith(end))),
  ),
  regex: onText(2, 2, regexMatches),
  compare_versions: onText(2, Infinity, (version, ...constraints) => satisfiesAll(version, constraints)),
  len: { arity: [1, 1], run: ([value = '']) => (Array.isArray(value) ? value : stringify(value)).length },
  concat: onText(1, Infinity, (...parts) => parts.join('')),
  join: {
    arity: [2, Infinity],
    run: ([separator = '', ...items]) => items.flat().map(stringify).join(stringify(separator)),
  },
  split: onText(2, 2, (text, separator) => text.split(separator)),
  to_lower: onText(1, 1, lowerCase),
  to_upper: onText(1, 1, (text) => fromText(toText(text).toUpperCase())),
  to_number: onText(1, 1, toNumber),
  to_string: onText(1, 1, (text) => text),
  reverse: onText(1, 1, (text) => fromText(Array.from(toText(text)).toReversed().join(''))),
  replace: onText(3, 3, (text, old, replacement) => text.replaceAll(old, () => replacement)),
  replace_regex: onText(3, 3, (text, pattern, replacement) => replaceMatches(pattern, text, replacement)),
  remove_bad_chars: onText(2, 2, (text, bad) =>
    text.replaceAll(/./gs, (byte) => (bad.includes(byte) ? '' : byte)),
  ),
  repeat: onText(2, 2, repeat),
  padding: onText(3, 4, pad),
  substr: onText(2, 3, substring),
  trim: onText(2, 2, (text, cutset) => trimBytes(text, cutset)),
  trim_left: onText(2, 2, (text, cutset) => trimBytes(text, cutset, 'left')),
  trim_right: onText(2, 2, (text, cutset) => trimBytes(text, cutset, 'right')),
  trim_space: onText(1, 1, (text) => trimBytes(text)),
  trim_prefix: onText(2, 2, (text, start) => (text.startsWith(start) ? text.slice(start.length) : text)),
  trim_suffix: onText(2, 2, (text, end) =>
    text.endsWith(end) ? text.slice(0, text.length - end.length) : text,
  ),
};
