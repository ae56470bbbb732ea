import { parseQuery, wantedTerms } from '../../primitives/query/parse.js';
import { wordsOf } from '../../primitives/query/words.js';
import { splitList } from '../../primitives/text.js';

export interface Highlight {
  field: string;
  fragments: string[];
}

const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

function escapeHtml(text: string): string {
  return text.replaceAll(/[&<>"']/g, (character) => ESCAPES[character] ?? character);
}

/** Not a regular expression, which a pattern with many stars would keep backtracking. */
function fitsWildcards(word: string, pattern: string): boolean {
  let ends = new Set([0]);
  for (const symbol of pattern.split('')) {
    const first = Math.min(...ends);
    ends = new Set(
      symbol === '*'
        ? Array.from({ length: Math.max(0, word.length - first + 1) }, (_, offset) => first + offset)
        : [...ends]
            .filter((end) => end < word.length && (symbol === '?' || word[end] === symbol))
            .map((end) => end + 1),
    );
  }
  return ends.has(word.length);
}

const LONGEST_WORD = 100;

/** The text as HTML, with each run of words that is one of the phrases in `<mark>`. Undefined if there is none. */
function marked(text: string, phrases: string[][]): string | undefined {
  // Words are at the odd places.
  const parts = text.split(/([\p{L}\p{N}]+)/u);
  const fits = (index: number, pattern: string): boolean => {
    const word = parts[index]?.toLowerCase() ?? '';
    return (
      word === pattern ||
      (/[*?]/.test(pattern) && word !== '' && word.length <= LONGEST_WORD && fitsWildcards(word, pattern))
    );
  };
  const isMarked = parts.map(() => false);
  for (let start = 1; start < parts.length; start += 2) {
    for (const phrase of phrases.filter((words) =>
      words.every((pattern, offset) => fits(start + 2 * offset, pattern)),
    )) {
      isMarked.fill(true, start, start + 2 * phrase.length - 1);
    }
  }
  if (!isMarked.includes(true)) return undefined;
  return parts
    .map((part, index) => {
      const html = escapeHtml(part);
      return isMarked[index]
        ? `${isMarked[index - 1] ? '' : '<mark>'}${html}${isMarked[index + 1] ? '' : '</mark>'}`
        : html;
    })
    .join('');
}

/** Makes a function that shows where a query's words are in a record's texts, which are given by field. */
export function highlighter(query: string): (texts: Record<string, (string | null)[]>) => Highlight[] {
  const terms = wantedTerms(parseQuery(query)).filter(({ comparison }) => !comparison);
  return (texts) =>
    Object.entries(texts).flatMap(([field, values]) => {
      const phrases = terms
        .filter((term) => !term.field || term.field.name === field)
        .flatMap((term) =>
          (term.field && !term.isQuoted ? splitList(term.text) : [term.text]).map((text) =>
            wordsOf({ ...term, text }),
          ),
        )
        .filter((words) => words.length > 0);
      const fragments = values.flatMap((value) => (value && marked(value, phrases)) || []);
      return fragments.length > 0 ? [{ field, fragments }] : [];
    });
}
