// Whole-word search, over text reduced to its words. It is done here, not in SQL, to be alike in every locale.
import type { Term } from './parse.js';

const WORD = /[\p{L}\p{N}]+/gu;
const WORD_WITH_WILDCARDS = /[\p{L}\p{N}*?]+/gu;

/** Each word has a space on both sides, and a bar parts the texts so that no phrase runs across two. */
export function searchableWords(texts: readonly (string | null | undefined)[]): string {
  const phrases = texts.flatMap((text) => text?.toLowerCase().match(WORD)?.join(' ') ?? []);
  return ` ${phrases.join(' | ')} `;
}

/** The words that a term asks for, in a row, with their wildcards. */
export function wordsOf({ text, isQuoted }: Pick<Term, 'text' | 'isQuoted'>): string[] {
  return (
    text
      .toLowerCase()
      .replaceAll(/\*+/g, '*')
      .match(isQuoted ? WORD : WORD_WITH_WILDCARDS) ?? []
  );
}
