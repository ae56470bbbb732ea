import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GlacisError } from '../../src/primitives/errors.js';
import { parseQuery } from '../../src/primitives/query/parse.js';
import { holds } from '../support/properties.js';

function spell(query) {
  if (query.type === 'not') return `!${spell(query.operand)}`;
  if (query.type !== 'term')
    return `(${query.operands.map(spell).join(query.type === 'and' ? ' & ' : ' | ')})`;
  return `${query.field ? `${query.field.name}:` : ''}${query.comparison ?? ''}${query.isQuoted ? `<${query.text}>` : query.text}`;
}

test.each([
  ['a b OR c AND d', '((a & b) | (c & d))'],
  ['a||b&&c', '(a | (b & c))'],
  ['NOT a b', '(!a & b)'],
  ['a NOT b OR c', '((a & !b) | c)'],
  ['-tags:x !(a or b)', '(!tags:x & !(a | b))'],
  ['page not found', '(page & not & found)'],
  ['a and not tags:x', '(a & !tags:x)'],
  ['android order NOTE', '(android & order & NOTE)'],
  ['Tags:(a OR "b c") d', '((tags:a | tags:<b c>) & d)'],
  ['name: "say \\"hi\\""', 'name:<say "hi">'],
  ['score:>= 7.5 favicon:-12', '(score:>=7.5 & favicon:-12)'],
  ['cpe:cpe:2.3:a:* https://example.com/a', '(cpe:cpe:2.3:a:* & https://example.com/a)'],
  ['classification.cve-id:CVE-2099-1', 'classification.cve-id:CVE-2099-1'],
])('%s means %s', (text, meaning) => {
  expect(spell(parseQuery(text))).toBe(meaning);
});

test.each([
  ['a AND', 6, 'ends where a term should follow'],
  ['OR a', 1, 'missing before OR'],
  ['a (b OR c', 3, 'never closed'],
  ['a) b', 2, 'never opened'],
  ['a ()', 4, 'missing before'],
  ['name:"open', 6, 'quote is never closed'],
  ['tags: severity:high', 7, 'value is missing'],
  ['score > 7', 7, 'field:>value'],
  [`${'('.repeat(33)}a`, 34, 'limit of 32'],
])('%s has a mistake at %i', (text, position, words) => {
  expect(() => parseQuery(text)).toThrow(new RegExp(`position ${position}: .*${words}`));
});

const NAMES = ['a', 'b', 'c', 'd'];

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...NAMES).map((text) => ({ type: 'term', text })),
    fc.record({ type: fc.constant('not'), operand: tie('tree'), symbol: fc.constantFrom('NOT ', '!', '-') }),
    fc.record({
      type: fc.constant('and'),
      operands: fc.tuple(tie('tree'), tie('tree')),
      symbol: fc.constantFrom(' AND ', ' ', '&&'),
    }),
    fc.record({
      type: fc.constant('or'),
      operands: fc.tuple(tie('tree'), tie('tree')),
      symbol: fc.constantFrom(' OR ', ' or ', '||'),
    }),
  ),
}));

const BINDING = { or: 1, and: 2, not: 3, term: 4 };

/** With no more parentheses than precedence needs. */
function write(node, outer = 0) {
  if (node.type === 'term') return node.text;
  const parts = (node.operands ?? [node.operand]).map((operand) => write(operand, BINDING[node.type]));
  const text = node.type === 'not' ? node.symbol + parts[0] : parts.join(node.symbol);
  return BINDING[node.type] < outer ? `(${text})` : text;
}

function isTrue(node, trueNames) {
  if (node.type === 'term') return trueNames.includes(node.text);
  if (node.type === 'not') return !isTrue(node.operand, trueNames);
  return node.operands[node.type === 'and' ? 'every' : 'some']((operand) => isTrue(operand, trueNames));
}

test('a query means what was written, with the usual precedence', () =>
  holds(
    fc.property(tree, fc.subarray(NAMES), (written, trueNames) => {
      expect(isTrue(parseQuery(write(written)), trueNames), write(written)).toBe(isTrue(written, trueNames));
    }),
    1000,
  ));

test('any text survives quoting', () =>
  holds(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(parseQuery(`name:"${text.replaceAll(/["\\]/g, '\\$&')}"`)).toMatchObject({
        text,
        isQuoted: true,
      });
    }),
  ));

function mistakeIn(text) {
  try {
    parseQuery(text);
    return undefined;
  } catch (error) {
    return error;
  }
}

test('any jumble is parsed, or refused with a position inside it', () =>
  holds(
    fc.property(
      fc.string({
        unit: fc.constantFrom(
          'a',
          ' ',
          ':',
          '(',
          ')',
          '"',
          "'",
          '\\',
          '>',
          '=',
          '*',
          '-',
          '!',
          '&&',
          '|',
          'OR',
          'NOT ',
        ),
      }),
      (text) => {
        const mistake = mistakeIn(text) ?? new GlacisError('INVALID_INPUT', 'position 1');
        expect(mistake).toBeInstanceOf(GlacisError);
        expect(Number(/position (\d+)/.exec(mistake.message)[1])).toBeLessThanOrEqual(text.length + 1);
      },
    ),
    2000,
  ));
