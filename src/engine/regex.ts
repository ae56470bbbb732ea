import { RE2JS } from 're2js';
import { type Bytes, toBuffer, toText } from './bytes.js';

const MOST_CACHED = 256;
const cache = new Map<Bytes, RE2JS>();

/** Throws if the pattern is not RE2. */
export function compileRegex(pattern: Bytes): RE2JS {
  return RE2JS.compile(toText(pattern));
}

function cachedRegex(pattern: Bytes): RE2JS {
  const regex = cache.get(pattern) ?? compileRegex(pattern);
  if (cache.size >= MOST_CACHED) cache.clear();
  cache.set(pattern, regex);
  return regex;
}

export function regexMatches(pattern: Bytes, text: Bytes): boolean {
  return cachedRegex(pattern).test(toBuffer(text));
}

export interface RegexMatch {
  start: number;
  end: number;
  /** By number or name. Undefined if the pattern has no such group. */
  group(id: number | string): Bytes | undefined;
}

/** Each match can be read only until the next is asked for. */
export function* findAll(pattern: Bytes, text: Bytes): Generator<RegexMatch> {
  const matcher = cachedRegex(pattern).matcher(toBuffer(text));
  const group = (id: number | string): Bytes | undefined => {
    const exists =
      typeof id === 'number' ? id <= matcher.groupCount() : Object.hasOwn(matcher.namedGroups, id);
    if (!exists) return undefined;
    return matcher.start(id) < 0 ? '' : text.slice(matcher.start(id), matcher.end(id));
  };
  while (matcher.find()) yield { start: matcher.start(), end: matcher.end(), group };
}

/** The replacement names groups as Go does: `$1`, `${1}` or `${name}`. */
export function replaceMatches(pattern: Bytes, text: Bytes, replacement: Bytes): Bytes {
  let result = '';
  let copiedTo = 0;
  for (const match of findAll(pattern, text)) {
    result += text.slice(copiedTo, match.start);
    result += replacement.replaceAll(
      /\$(?:\$|\{(\w+)\}|(\w+))/g,
      (_whole, braced?: string, bare?: string) => {
        const id = braced ?? bare;
        return id === undefined ? '$' : (match.group(/^\d+$/.test(id) ? Number(id) : id) ?? '');
      },
    );
    copiedTo = match.end;
  }
  return result + text.slice(copiedTo);
}
