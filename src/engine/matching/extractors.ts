import { distinct } from '../../primitives/text.js';
import { type Bytes, fromText, lowerCase, toText } from '../bytes.js';
import { tryEvaluate } from '../dsl/evaluate.js';
import { parseExpression } from '../dsl/parse.js';
import { type Environment, stringify } from '../dsl/values.js';
import { CHECK_LIMITS } from '../limits.js';
import { findAll } from '../regex.js';
import type { Extractor } from '../template/model.js';
import { withRandstr } from './bindings.js';
import { queryJson } from './json-path.js';

function findGroups(pattern: Bytes, text: Bytes, group: number): Bytes[] {
  const found = new Set<Bytes>();
  for (const match of findAll(pattern, text)) {
    const value = match.group(group);
    if (value !== undefined) found.add(value);
    if (found.size >= CHECK_LIMITS.extractedValues) break;
  }
  return [...found];
}

function extractTerm(
  { type, group, ignoresCase }: Extractor,
  term: Bytes,
  part: Bytes | undefined,
  environment: Environment,
): Bytes[] {
  if (type === 'regex')
    return part === undefined ? [] : findGroups(withRandstr(term, environment), part, group);
  if (type === 'json') return part === undefined ? [] : queryJson(toText(term), toText(part)).map(fromText);
  const value = type === 'dsl' ? tryEvaluate(parseExpression(term), environment) : environment.lookUp(term);
  if (value === undefined || (type === 'dsl' && value === '')) return [];
  return [type === 'kval' && ignoresCase ? lowerCase(stringify(value)) : stringify(value)];
}

/** Distinct values, in the order found. */
export function extract(extractor: Extractor, part: Bytes | undefined, environment: Environment): Bytes[] {
  const values = extractor.terms.flatMap((term) => extractTerm(extractor, term, part, environment));
  return distinct(values).slice(0, CHECK_LIMITS.extractedValues);
}
