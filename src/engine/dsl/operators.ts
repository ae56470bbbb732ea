import { isDeepStrictEqual } from 'node:util';
import { regexMatches } from '../regex.js';
import { checkedLength } from './helper.js';
import { DslError, stringify, type Value } from './values.js';

const whole = (number: number): bigint => BigInt(Math.trunc(number));

const ARITHMETIC: Record<string, (left: number, right: number) => number | bigint> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
  '**': (left, right) => left ** right,
  '&': (left, right) => whole(left) & whole(right),
  '|': (left, right) => whole(left) | whole(right),
  '^': (left, right) => whole(left) ^ whole(right),
  '<<': (left, right) => BigInt.asUintN(64, whole(left) << whole(Math.min(right, 64))),
  '>>': (left, right) => whole(left) >> whole(Math.max(right, 0)),
};

const ORDERINGS: Record<string, (left: number | string, right: number | string) => boolean> = {
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
};

function isEqual(left: Value, right: Value): boolean {
  return left === right || (Array.isArray(left) && isDeepStrictEqual(left, right));
}

export function requireBoolean(value: Value): boolean {
  if (typeof value !== 'boolean') throw new DslError('not a boolean');
  return value;
}

export function applyUnary(operator: string, value: Value): Value {
  if (operator === '!') return !requireBoolean(value);
  if (typeof value !== 'number') throw new DslError('not a number');
  return operator === '-' ? -value : Number(~whole(value));
}

/** Nothing is coerced, except that `+` joins text if either side is text. */
export function applyBinary(operator: string, left: Value, right: Value): Value {
  if (operator === '==') return isEqual(left, right);
  if (operator === '!=') return !isEqual(left, right);
  if (operator === 'in' && Array.isArray(right)) return right.some((item) => isEqual(left, item));
  if (operator === '+' && (typeof left === 'string' || typeof right === 'string')) {
    const joined = stringify(left) + stringify(right);
    checkedLength(joined.length);
    return joined;
  }
  const [ordering, arithmetic] = [ORDERINGS[operator], ARITHMETIC[operator]];
  if (typeof left === 'string' && typeof right === 'string') {
    if (ordering) return ordering(left, right);
    if (operator === '=~' || operator === '!~') return regexMatches(right, left) === (operator === '=~');
  }
  if (typeof left === 'number' && typeof right === 'number') {
    if (ordering) return ordering(left, right);
    if (arithmetic) return Number(arithmetic(left, right));
  }
  throw new DslError(`wrong types for ${operator}`);
}
