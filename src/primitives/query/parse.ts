import { invalidInput } from '../errors.js';
import { formatCount, LIMITS } from '../limits.js';
import { mistakeAt, tokenize, type Comparison, type Token } from './tokens.js';

export interface Term {
  type: 'term';
  position: number;
  /** Absent for a bare word or phrase. */
  field?: { name: string; position: number };
  comparison?: Comparison;
  text: string;
  isQuoted: boolean;
}

export type Query = Term | { type: 'not'; operand: Query } | { type: 'and' | 'or'; operands: Query[] };

const ENDS_CONJUNCTION = new Set<Token['type'] | undefined>(['or', ')', undefined]);

/** NOT binds tightest, then AND, then OR. Terms side by side are joined by AND. Undefined for a blank query. */
export function parseQuery(text: string): Query | undefined {
  if (text.length > LIMITS.searchLength) {
    throw invalidInput(
      `The query is over the limit of ${formatCount(LIMITS.searchLength)} characters.`,
      'query',
    );
  }
  const tokens = tokenize(text);
  let index = 0;
  const skip = (type: Token['type']): boolean => tokens[index]?.type === type && ++index > 0;

  function joined(type: 'and' | 'or', readNext: () => Query, hasMore: () => boolean): Query {
    const first = readNext();
    const operands = [first];
    while (hasMore()) operands.push(readNext());
    return operands.length === 1 ? first : { type, operands };
  }

  function readDisjunction(depth: number, field: Term['field']): Query {
    const readConjunction = (): Query =>
      joined(
        'and',
        () => readOperand(depth, field),
        () => skip('and') || !ENDS_CONJUNCTION.has(tokens[index]?.type),
      );
    return joined('or', readConjunction, () => skip('or'));
  }

  function readOperand(depth: number, field: Term['field']): Query {
    const token = tokens[index++];
    if (!token) throw mistakeAt(text.trimEnd().length + 1, 'the query ends where a term should follow');
    if (depth > LIMITS.searchNesting)
      throw mistakeAt(token.position, `the query is nested over the limit of ${LIMITS.searchNesting} deep`);
    switch (token.type) {
      case 'value':
        if (token.comparison && !field)
          throw mistakeAt(token.position, `write a comparison as field:${token.comparison}value`);
        return { ...token, type: 'term', field };
      case 'field':
        return readOperand(depth, { name: token.name, position: token.position });
      case 'not':
        return { type: 'not', operand: readOperand(depth + 1, field) };
      case '(': {
        const group = readDisjunction(depth + 1, field);
        if (!skip(')')) throw mistakeAt(token.position, 'this parenthesis is never closed');
        return group;
      }
      default:
        throw mistakeAt(
          token.position,
          `a term is missing before ${token.type === ')' ? '")"' : token.type.toUpperCase()}`,
        );
    }
  }

  if (tokens.length === 0) return undefined;
  const query = readDisjunction(0, undefined);
  const leftOver = tokens[index];
  if (leftOver) throw mistakeAt(leftOver.position, 'this parenthesis was never opened');
  return query;
}

/** The terms that a match is wanted for: those under no NOT. */
export function wantedTerms(query: Query | undefined): Term[] {
  if (!query || query.type === 'not') return [];
  return query.type === 'term' ? [query] : query.operands.flatMap(wantedTerms);
}
