// Compiles the query language to SQL, over whatever fields a list offers.
import { allOf, anyOf, escapeLike, raw, sql, type Sql } from '../../db/sql.js';
import { parseQuery, type Query, type Term } from '../../primitives/query/parse.js';
import { mistakeAt } from '../../primitives/query/tokens.js';
import { wordsOf } from '../../primitives/query/words.js';
import { excerpt, splitList } from '../../primitives/text.js';
import { DAY_MS, parseTimestamp } from '../../primitives/time.js';
import { memberNamed } from '../../primitives/vocabulary.js';

/** The condition for one term on one field. It may be NULL where the field is. */
export type QueryField = (term: Term) => Sql;

export interface QueryVocabulary {
  fields: Record<string, QueryField>;
  /** For a word or phrase that names no field. */
  bare: QueryField;
}

export function refuseTerm(term: Term, expected: string): never {
  throw mistakeAt(
    term.position,
    `${term.field?.name ?? 'a word'} takes ${expected}, not ${excerpt((term.comparison ?? '') + term.text)}`,
  );
}

function asksForAny({ text, isQuoted, comparison }: Term): boolean {
  return text === '*' && !isQuoted && !comparison;
}

/** Unquoted, `a,b` is either of the two. */
export function alternativesOf(term: Term): string[] {
  return term.isQuoted ? [term.text] : splitList(term.text);
}

function likePattern(text: string, term: Term): string {
  if (term.comparison) refuseTerm(term, 'no comparison');
  return term.isQuoted ? escapeLike(text) : escapeLike(text).replaceAll(/\*+/g, '%').replaceAll('?', '_');
}

/** The whole value, in any letter case. */
export function keywordField(column: Sql): QueryField {
  return (term) =>
    sql`${column} ILIKE ANY(${alternativesOf(term).map((text) => likePattern(text, term))}::text[])`;
}

/** Any one of an array's values. */
export function keywordsField(column: Sql): QueryField {
  return (term) => sql`EXISTS (SELECT 1 FROM unnest(${column}) item WHERE ${keywordField(sql`item`)(term)})`;
}

/** Anywhere within the text. */
export function textField(column: Sql): QueryField {
  return (term) => sql`${column} ILIKE ${`%${likePattern(term.text, term)}%`}`;
}

/** Whole words, in a column that holds `searchableWords`. */
export function wordsField(column: Sql): QueryField {
  return (term) => {
    if (term.comparison) refuseTerm(term, 'no comparison');
    const phrase = wordsOf(term).join(' ');
    if (phrase === '') return sql`FALSE`;
    const isLike = sql`${column} LIKE ${`% ${phrase.replaceAll('*', '%').replaceAll('?', '_')} %`}`;
    if (!/[*?]/.test(phrase)) return isLike;
    // LIKE would let a wildcard run on into the next word. The pattern is ours, and needs no backtracking.
    return allOf([
      isLike,
      sql`${column} ~ ${` ${phrase.replaceAll('*', '[^ ]*').replaceAll('?', '[^ ]')} `}`,
    ]);
  };
}

/** One of a closed set, whose members rise in the order given. */
export function rankedField(column: Sql, members: readonly string[]): QueryField {
  return (term) => {
    if (asksForAny(term)) return sql`${column} IS NOT NULL`;
    const rankOf = (text: string): number =>
      members.indexOf(
        memberNamed(members, text) ?? refuseTerm(term, `one of ${members.join(', ').toLowerCase()}`),
      ) + 1;
    const rank = sql`array_position(${members}::text[], ${column}::text)`;
    return anyOf(
      alternativesOf(term).map((text) => sql`${rank} ${raw(term.comparison ?? '=')} ${rankOf(text)}`),
    );
  };
}

export function numberField(column: Sql): QueryField {
  return (term) => {
    if (asksForAny(term)) return sql`${column} IS NOT NULL`;
    const texts = term.comparison ? [term.text] : alternativesOf(term);
    const numbers = texts.map((text) =>
      text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : refuseTerm(term, 'a number'),
    );
    // An index of integers cannot be asked for fractions.
    const type = raw(numbers.every(Number.isSafeInteger) ? 'int8[]' : 'float8[]');
    return sql`${column} ${raw(term.comparison ?? '=')} ANY(${numbers}::${type})`;
  };
}

export function booleanField(condition: Sql): QueryField {
  return (term) => {
    const word = term.comparison ? undefined : memberNamed(['true', 'false'], term.text);
    return sql`(${condition}) ${raw((word ?? refuseTerm(term, 'true or false')) === 'true' ? 'IS TRUE' : 'IS NOT TRUE')}`;
  };
}

/** The span that a year, a month, a day or a time stands for. */
function spanOf(text: string): [Date, Date] | undefined {
  const [, year, month] = /^(\d{4})(?:[-/](\d\d))?$/.exec(text) ?? [];
  const start = parseTimestamp(year ? `${year}-${month ?? '01'}-01` : text);
  if (!start) return undefined;
  const end = new Date(start.getTime() + (text.includes(':') ? 1000 : DAY_MS));
  if (year) end.setUTCMonth(start.getUTCMonth() + (month ? 1 : 12), 1);
  return [start, end];
}

export function dateField(column: Sql): QueryField {
  return (term) => {
    if (asksForAny(term)) return sql`${column} IS NOT NULL`;
    const [start, end] = spanOf(term.text) ?? refuseTerm(term, 'a date like 2024, 2024-03 or 2024-03-01');
    return {
      '=': sql`${column} >= ${start} AND ${column} < ${end}`,
      '>': sql`${column} >= ${end}`,
      '>=': sql`${column} >= ${start}`,
      '<': sql`${column} < ${start}`,
      '<=': sql`${column} < ${end}`,
    }[term.comparison ?? '='];
  };
}

function fieldOf({ field }: Term, { fields, bare }: QueryVocabulary): QueryField {
  if (!field) return bare;
  // Records spell some keys with hyphens and some with underscores, and nobody remembers which.
  const plain = (name: string): string => name.replaceAll('-', '_');
  const found = Object.entries(fields).find(([name]) => plain(name) === plain(field.name));
  if (found) return found[1];
  throw mistakeAt(
    field.position,
    `there is no field ${excerpt(field.name)}. The fields are ${Object.keys(fields).toSorted().join(', ')}`,
  );
}

function compile(query: Query, vocabulary: QueryVocabulary): Sql {
  if (query.type === 'term') return fieldOf(query, vocabulary)(query);
  // A row that lacks the field does not match the term, so it matches the term's negation.
  if (query.type === 'not') return sql`(${compile(query.operand, vocabulary)}) IS NOT TRUE`;
  return (query.type === 'and' ? allOf : anyOf)(
    query.operands.map((operand) => compile(operand, vocabulary)),
  );
}

/** A mistake is thrown with its position, and `query` as the field at fault. */
export function queryCondition(text: string, vocabulary: QueryVocabulary): Sql | undefined {
  const query = parseQuery(text);
  return query && compile(query, vocabulary);
}
