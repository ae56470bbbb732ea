import { createHash } from 'node:crypto';
import type { Bytes } from '../bytes.js';
import { render } from '../dsl/evaluate.js';
import { ALPHANUMERIC, randomText } from '../dsl/generating-helpers.js';
import { DslError, type Environment, stringify, type Values } from '../dsl/values.js';
import type { Pair } from '../template/model.js';

/** All that markers and expressions can name at one point of a check. */
export interface Bindings {
  /** One for each check. Random values derive from it, so that a request and its matcher agree. */
  seed: string;
  now: number;
  /** Taken as they are, so response text in them is never evaluated. They override `variables`. */
  values: Values;
  variables: Pair[];
  /** They override `values`. */
  payloads: Pair[];
  /** Of the response that is being matched. They override everything else. */
  fields: Values;
  /** Whether a variable may keep markers that have no value. */
  allowsUnresolved: boolean;
}

const RANDSTR_LENGTH = 27;

function seededRandom(seed: string): Environment['random'] {
  let count = 0;
  return (bound) => createHash('sha256').update(`${seed} ${count++}`).digest().readUIntBE(0, 6) % bound;
}

function randstr(seed: string, name: string): Bytes | undefined {
  if (!/^randstr(?:_\w+)?$/.test(name)) return undefined;
  return randomText(RANDSTR_LENGTH, ALPHANUMERIC, seededRandom(`${seed} ${name}`));
}

function unknowable(): never {
  throw new DslError('it differs from run to run');
}

/** What an environment is to lack, so that the markers which depend on it show as unresolved. */
export interface Withheld {
  names: ReadonlySet<string>;
  /** Random values and the time. */
  chance: boolean;
}

export function environmentOf(
  { seed, now, values, variables, payloads, fields, allowsUnresolved }: Bindings,
  withheld?: Withheld,
): Environment {
  const defined: Values = new Map();
  const payloadNames = new Set(payloads.map(([name]) => name));
  const lookUp: Environment['lookUp'] = (name) => {
    if (fields.has(name)) return fields.get(name);
    if (payloadNames.has(name)) return defined.get(name);
    if (withheld?.names.has(name)) return undefined;
    return values.get(name) ?? defined.get(name) ?? (withheld?.chance ? undefined : randstr(seed, name));
  };
  const withRandom = (random: Environment['random']): Environment =>
    withheld?.chance ? { lookUp, now: unknowable, random: unknowable } : { lookUp, now: () => now, random };

  const define = ([name, text]: Pair, isLenient: boolean): boolean => {
    const rendered = render(text, withRandom(seededRandom(`${seed} ${name}`)));
    const isDefined = isLenient || rendered.unresolved.length === 0;
    if (isDefined) defined.set(name, rendered.text);
    return isDefined;
  };
  // Variables and payloads may name each other, so go round while that resolves more of them.
  let waiting = [...variables.filter(([name]) => !payloadNames.has(name)), ...payloads];
  for (let before = Infinity; waiting.length < before;) {
    before = waiting.length;
    waiting = waiting.filter((definition) => !define(definition, false));
  }
  if (allowsUnresolved && !withheld) for (const definition of waiting) define(definition, true);

  return withRandom((bound) => Math.floor(Math.random() * bound));
}

/** Of the markers, only `randstr` is filled in within a regex. */
export function withRandstr(pattern: Bytes, { lookUp }: Environment): Bytes {
  return pattern.replaceAll(/\{\{(randstr\w*)\}\}/g, (marker, name: string) =>
    stringify(lookUp(name) ?? marker),
  );
}
