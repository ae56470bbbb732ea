import { hasTooManyValues, TOO_MANY_VALUES } from '../../primitives/json-size.js';
import { isJsonObject, type JsonObject } from '../../primitives/text.js';
import { Doubt } from '../problems.js';

/** A key, an index, or every member. */
type Step = string | number | typeof EVERY;
const EVERY = Symbol('every member');

const STEP =
  /\s*(?:\.([a-z_]\w*)|\."([^"\\]*)"|\.?\["([^"\\]*)"\]|\.?\[(-?\d*)\]|\.(?![\w."])|\|(?=\s*\.))\??/iy;

/** The part of jq that is only a path: `.a.b[0]`, `.a[] | .b`, `."a.b"`. Undefined for anything else. */
export function parseJsonPath(query: string): Step[] | undefined {
  const path = query.trim();
  if (!path.startsWith('.')) return undefined;
  const steps: Step[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < path.length;) {
    const match = STEP.exec(path);
    if (!match) return undefined;
    const [, bare, quoted, bracketed, index] = match;
    const key = bare ?? quoted ?? bracketed;
    if (key !== undefined) steps.push(key);
    if (index !== undefined) steps.push(index === '' ? EVERY : Number(index));
  }
  return steps;
}

function sortedKeys(object: JsonObject): string[] {
  return Object.keys(object).toSorted();
}

/** As Go writes it: keys in order, and the characters of HTML escaped. */
function marshal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(marshal).join(',')}]`;
  if (isJsonObject(value))
    return `{${sortedKeys(value)
      .map((key) => `${marshal(key)}:${marshal(value[key])}`)
      .join(',')}}`;
  return JSON.stringify(value).replaceAll(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function follow(value: unknown, step: Step): unknown[] {
  if (Array.isArray(value)) {
    if (step === EVERY) return value;
    return typeof step === 'number' ? [value.at(step)] : [];
  }
  if (!isJsonObject(value)) return [];
  if (step === EVERY) return sortedKeys(value).map((key) => value[key]);
  return typeof step === 'string' && Object.hasOwn(value, step) ? [value[step]] : [];
}

/** What the path leads to, as text, without nulls. */
export function queryJson(query: string, json: string): string[] {
  const steps = parseJsonPath(query);
  if (!steps) throw new Error(`${query} is not a JSON path`);
  if (hasTooManyValues(json))
    throw new Doubt(`The response is ${TOO_MANY_VALUES}. Run the template with your scanner.`);
  let document: unknown;
  try {
    document = JSON.parse(json);
  } catch {
    return [];
  }
  return steps
    .reduce<unknown[]>((values, step) => values.flatMap((value) => follow(value, step)), [document])
    .filter((value) => value !== null && value !== undefined)
    .map((value) => (typeof value === 'string' ? value : marshal(value)));
}
