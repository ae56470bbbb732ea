import { invalidInput, type GlacisError } from '../errors.js';

export type Comparison = '>' | '>=' | '<' | '<=';

/** Positions count characters from 1. */
export type Token = { position: number } & (
  | { type: 'and' | 'or' | 'not' | '(' | ')' }
  | { type: 'field'; name: string }
  /** In an unquoted value, `*` and `?` are wildcards. */
  | { type: 'value'; text: string; isQuoted: boolean; comparison?: Comparison }
);

export function mistakeAt(position: number, problem: string): GlacisError {
  return invalidInput(`Mistake at position ${position}: ${problem}.`, 'query');
}

const SPACE = /\s*/y;
const PARENTHESIS = /[()]/y;
// A lower-case "not" is an operator only before a field or a group, so that `page not found` is three words.
const OPERATOR =
  /&&|\|\||(?:AND|and|And|OR|or|Or|NOT)(?=[\s("]|$)|[nN]ot(?=\s*\(|\s+[\w.-]+:)|[!-](?=[^\s)\d])/y;
const FIELD = /([a-z_][\w.-]*):(?!\/\/)/iy;
const COMPARISON = /([<>]=?)\s*/y;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/sy;
const WORD = /(?:(?!&&|\|\|)[^\s()"])+/y;

export function tokenize(query: string): Token[] {
  const tokens: Token[] = [];
  let index = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = index;
    const match = pattern.exec(query);
    if (match) index = pattern.lastIndex;
    return match;
  };

  function readValue(position: number): Token {
    const comparison = take(COMPARISON)?.[1] as Comparison | undefined;
    const quoted = take(QUOTED);
    if (quoted) {
      const text = (quoted[1] ?? quoted[2] ?? '').replaceAll(/\\(["'\\])/g, '$1');
      return { type: 'value', position, text, isQuoted: true, comparison };
    }
    const text = take(WORD)?.[0];
    if (text === undefined)
      throw mistakeAt(index + 1, query[index] === '"' ? 'this quote is never closed' : 'a value is missing');
    return { type: 'value', position, text, isQuoted: false, comparison };
  }

  for (take(SPACE); index < query.length; take(SPACE)) {
    const position = index + 1;
    const parenthesis = take(PARENTHESIS)?.[0];
    if (parenthesis) {
      tokens.push({ type: parenthesis === '(' ? '(' : ')', position });
    } else if (tokens.at(-1)?.type === 'field') {
      // "tags: severity:high" has lost a value, where "host:a.example.com:443" has not.
      if (/\s/.test(query.charAt(index - 1)) && (take(FIELD) ?? take(OPERATOR)))
        throw mistakeAt(position, 'a value is missing');
      tokens.push(readValue(position));
    } else {
      const operator = take(OPERATOR)?.[0].toLowerCase();
      const name = operator ? undefined : take(FIELD)?.[1];
      if (operator)
        tokens.push({
          type: /^(?:&&|and)$/.test(operator) ? 'and' : /^(?:\|\||or)$/.test(operator) ? 'or' : 'not',
          position,
        });
      else tokens.push(name ? { type: 'field', name: name.toLowerCase(), position } : readValue(position));
    }
  }
  return tokens;
}
