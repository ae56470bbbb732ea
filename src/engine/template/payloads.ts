import { type Bytes, fromText } from '../bytes.js';
import { CHECK_LIMITS } from '../limits.js';
import { invalid, type TemplateError, unsupported } from '../problems.js';
import { checkText } from './check-syntax.js';
import type { Fields } from './fields.js';
import type { Pair } from './model.js';

export function tooManyRequests(): TemplateError {
  return unsupported(`more than ${CHECK_LIMITS.requests} requests`);
}

function valuesOf(payloads: Fields, name: string): Bytes[] {
  if (Array.isArray(payloads.raw(name))) return payloads.texts(name);
  const text = payloads.text(name) ?? '';
  if (!text.includes('\n')) throw unsupported('payloads from a file');
  return text.split('\n').filter((line) => line !== '');
}

/** The sets of payload values that a block runs with, in order. */
export function parseCombinations(block: Fields): Pair[][] {
  const payloads = block.mapping('payloads');
  const attack = block.choice('attack', ['batteringram', 'pitchfork', 'clusterbomb']);
  const lists = payloads.keys.map((name) =>
    valuesOf(payloads, name).map((value): Pair => [fromText(name), value]),
  );
  if (lists.length === 0) return [[]];
  if (attack === 'batteringram' && lists.length > 1)
    throw invalid('several payload lists need an attack type');

  const sizes = lists.map((list) => list.length);
  const count = sizes.reduce((total, size) =>
    attack === 'clusterbomb' ? total * size : Math.min(total, size),
  );
  if (count === 0) throw invalid('a payload list is empty');
  if (count > CHECK_LIMITS.requests) throw tooManyRequests();
  for (const [, value] of lists.flat()) checkText(value);
  if (attack !== 'clusterbomb') {
    return Array.from({ length: count }, (_, index) => lists.flatMap((list) => list.slice(index, index + 1)));
  }
  return lists.reduce<Pair[][]>(
    (sets, list) => sets.flatMap((set) => list.map((pair) => [...set, pair])),
    [[]],
  );
}
