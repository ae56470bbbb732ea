import type { Bytes } from '../bytes.js';
import { stringify } from '../dsl/values.js';
import type { Extractor, Matcher, Operators } from '../template/model.js';
import { namesReadBy } from '../template/parse-operators.js';
import { type Bindings, environmentOf } from './bindings.js';
import { extract } from './extractors.js';
import { matches } from './matchers.js';

export interface OperatorInput {
  operators: Operators;
  bindings: Bindings;
  /** The field that each alias of a part stands for. The empty name is the default part. */
  partAliases: Record<string, string>;
}

export interface Outcome {
  /** For each matcher, whether it hit. */
  matched: boolean[];
  /** For each extractor, what it found. */
  extracted: Bytes[][];
  /** The variables that named extractors set. */
  variables: Map<string, Bytes>;
  /** The names in words' markers that had no value. */
  unresolvedNames: Set<string>;
  /** The names in deciding expressions that had none. */
  valuelessNames: string[];
}

const MOST_NUMBERED_VALUES = 10;

/** Beside matchers, an ordinary extractor only adds detail to a hit. */
function namesInDecidingExpressions({ matchers, extractors }: Operators): string[] {
  const deciding = extractors.filter(({ isInternal }) => isInternal || matchers.length === 0);
  return [...matchers, ...deciding].filter(({ type }) => type === 'dsl').flatMap(namesReadBy);
}

export function applyOperators({ operators, bindings, partAliases }: OperatorInput): Outcome {
  const aliases = new Map(Object.entries(partAliases));
  let environment = environmentOf(bindings);
  const partOf = ({ type, part = '' }: Matcher | Extractor): Bytes | undefined => {
    const value = environment.lookUp(type === 'status' ? 'status_code' : (aliases.get(part) ?? part));
    return value === undefined ? undefined : stringify(value);
  };

  // Extractors run first, and what they name can be used at once.
  const variables = new Map<string, Bytes>();
  const extracted = operators.extractors.map((extractor) => {
    const values = extract(extractor, partOf(extractor), environment);
    const { name } = extractor;
    if (name === undefined || values[0] === undefined) return values;
    variables.set(name, values[0]);
    if (values.length > 1)
      values
        .slice(0, MOST_NUMBERED_VALUES)
        .forEach((value, index) => variables.set(`${name}${index}`, value));
    environment = environmentOf({ ...bindings, values: new Map([...bindings.values, ...variables]) });
    return values;
  });

  const context = { environment, unresolvedNames: new Set<string>() };
  const matched = operators.matchers.map((matcher) => matches(matcher, partOf(matcher), context));
  const valuelessNames = namesInDecidingExpressions(operators).filter(
    (name) => environment.lookUp(name) === undefined,
  );
  return { matched, extracted, variables, unresolvedNames: context.unresolvedNames, valuelessNames };
}
