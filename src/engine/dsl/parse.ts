import { type Bytes, fromText } from '../bytes.js';
import { CHECK_LIMITS } from '../limits.js';
import { unsupported } from '../problems.js';
import type { Expression, Marker, Segment } from './syntax.js';
import { parseDate } from './time.js';
import { DslError } from './values.js';

/** From the loosest to the tightest. */
const BINARY_OPERATORS = [
  /\|\|/y,
  /&&/y,
  /==|!=|=~|!~|>=|<=|>(?!>)|<(?!<)|(?:in|IN)\b/y,
  /&(?!&)|\|(?!\|)|\^/y,
  /<<|>>/y,
  /[+-]/y,
  /\*(?!\*)|[/%]/y,
  /\*\*/y,
];
const MOST_OPERATORS_IN_A_ROW = 1000;

const SECTION_SIGN = fromText('§');
const NAME_MARKER = new RegExp(
  String.raw`\{\{ *([a-z_][\w.-]*) *\}\}|${SECTION_SIGN}([\w.-]+)${SECTION_SIGN}`,
  'iy',
);
const BROKEN_CALL_MARKER = /\{\{ *[a-z_]\w*\(/iy;

/** `{{7*7}}` is meant for the target. Only a marker with a variable or a helper of its own is meant for us. */
function needsEvaluating(expression: Expression): boolean {
  if (expression.kind === 'variable' || expression.kind === 'call') return true;
  return 'operands' in expression && expression.operands.some(needsEvaluating);
}

/** Expressions hold strings, strings hold markers and markers hold expressions, so one parser reads all three. */
class Parser {
  private position = 0;
  private depth = 0;
  /** Without this, markers that fail inside markers that fail would take exponential time. */
  private readonly markersAt = new Map<number, Marker | undefined>();

  constructor(private readonly source: Bytes) {}

  wholeExpression(): Expression {
    const expression = this.list();
    if (this.take(/$/y) === undefined) this.fail();
    return expression;
  }

  /** Reads to the end, or as a string literal to the next quote of either kind. */
  text(isLiteral: boolean): Segment[] {
    const plain = isLiteral ? /[^{\xc2\\"']+/y : /[^{\xc2]+/y;
    const segments: Segment[] = [];
    let pending = '';
    while (this.position < this.source.length) {
      pending += this.match(plain)?.[0] ?? '';
      const marker = this.marker();
      if (marker) {
        segments.push(pending, marker);
        pending = '';
        continue;
      }
      const character = this.source.charAt(this.position++);
      if (isLiteral && (character === '"' || character === "'")) return [...segments, pending];
      pending += isLiteral && character === '\\' ? this.source.charAt(this.position++) : character;
    }
    if (isLiteral) throw new DslError('a string is not closed');
    return [...segments, pending];
  }

  private marker(): Marker | undefined {
    const start = this.position;
    if (!this.source.startsWith('{{', start) && !this.source.startsWith(SECTION_SIGN, start))
      return undefined;
    if (!this.markersAt.has(start)) this.markersAt.set(start, this.readMarker(start));
    const marker = this.markersAt.get(start);
    this.position = start + (marker?.source.length ?? 0);
    return marker;
  }

  private readMarker(start: number): Marker | undefined {
    const named = this.match(NAME_MARKER);
    if (named)
      return { source: named[0], expression: { kind: 'variable', name: named[1] ?? named[2] ?? '' } };
    try {
      this.expect(/\{\{/y);
      const expression = this.conditional();
      this.expect(/\}\}/y);
      return needsEvaluating(expression)
        ? { source: this.source.slice(start, this.position), expression }
        : undefined;
    } catch (error) {
      if (!(error instanceof DslError)) throw error;
      this.position = start;
      const broken = this.match(BROKEN_CALL_MARKER);
      return broken ? { source: broken[0] } : undefined;
    }
  }

  private list(): Expression {
    const [first, ...rest] = this.items();
    return rest.length > 0 ? { kind: 'list', operands: [first, ...rest] } : first;
  }

  private items(): [Expression, ...Expression[]] {
    const items: [Expression, ...Expression[]] = [this.conditional()];
    while (this.take(/,/y)) items.push(this.conditional());
    return items;
  }

  private conditional(): Expression {
    return this.nested(() => {
      const condition = this.binary(0);
      if (!this.take(/\?/y)) return condition;
      const whenTrue = this.conditional();
      this.expect(/:/y);
      return { kind: 'operation', operator: '?', operands: [condition, whenTrue, this.conditional()] };
    });
  }

  private binary(level: number): Expression {
    const pattern = BINARY_OPERATORS[level];
    if (!pattern) return this.unary();
    let left = this.binary(level + 1);
    for (let count = 0; count < MOST_OPERATORS_IN_A_ROW; count += 1) {
      const operator = this.take(pattern)?.toLowerCase();
      if (!operator) return left;
      left = { kind: 'operation', operator, operands: [left, this.binary(level + 1)] };
    }
    throw unsupported(`over ${MOST_OPERATORS_IN_A_ROW} operators in a row`);
  }

  private unary(): Expression {
    const operator = this.take(/[!~-]/y);
    return operator
      ? { kind: 'operation', operator, operands: [this.nested(() => this.unary())] }
      : this.primary();
  }

  private primary(): Expression {
    const number = this.take(/0x[\da-f]+|\d+(?:\.\d*)?|\.\d+/iy);
    if (number) return { kind: 'constant', value: Number(number) };
    if (this.take(/["']/y)) return this.stringLiteral();
    if (this.take(/\(/y)) {
      const inner = this.list();
      this.expect(/\)/y);
      return inner;
    }
    const bracketed = this.take(/\[[\w .-]+\]/y);
    if (bracketed) return { kind: 'variable', name: bracketed.slice(1, -1) };
    const name = this.take(/[a-z_]\w*/iy);
    if (name) return this.named(name);
    return { kind: 'marker', marker: this.marker() ?? this.fail() };
  }

  private stringLiteral(): Expression {
    const segments = this.text(true);
    const [only] = segments;
    const date = segments.length === 1 && typeof only === 'string' ? parseDate(only) : undefined;
    return date === undefined ? { kind: 'text', segments } : { kind: 'constant', value: date };
  }

  private named(name: string): Expression {
    if (name === 'true' || name === 'false') return { kind: 'constant', value: name === 'true' };
    if (!this.take(/\(/y)) return { kind: 'variable', name };
    if (this.take(/\)/y)) return { kind: 'call', name, operands: [] };
    const operands = this.items();
    this.expect(/\)/y);
    return { kind: 'call', name, operands };
  }

  private nested(read: () => Expression): Expression {
    if (this.depth >= CHECK_LIMITS.nesting)
      throw unsupported(`expressions nested over ${CHECK_LIMITS.nesting} deep`);
    this.depth += 1;
    try {
      return read();
    } finally {
      this.depth -= 1;
    }
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.source);
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  private take(pattern: RegExp): string | undefined {
    this.match(/[ \t\r\n]+/y);
    return this.match(pattern)?.[0];
  }

  private expect(pattern: RegExp): void {
    if (!this.take(pattern)) this.fail();
  }

  private fail(): never {
    throw new DslError(`unexpected text at character ${this.position + 1}`);
  }
}

export function parseExpression(source: Bytes): Expression {
  return new Parser(source).wholeExpression();
}

/** Splits text into its markers and what lies between them. */
export function parseText(source: Bytes): Segment[] {
  return source.includes('{{') || source.includes(SECTION_SIGN) ? new Parser(source).text(false) : [source];
}
