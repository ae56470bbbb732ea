// The paths that a template asks for, with the parts that it makes anew for every run.
import { RE2JS } from 're2js';
import { LIMITS } from '../../primitives/limits.js';
import type { JsonObject } from '../../primitives/text.js';
import { asList, asObject, asText } from '../fields.js';
import { parseSafeYaml } from './safe-yaml.js';

export interface PathPattern {
  /** Its groups are the random parts. */
  regex: RE2JS;
  /** Of the patterns that fit a path, the one that spells out most of it decides. */
  literalLength: number;
  isRandom: boolean;
}

type Piece = { literal: string } | { random: string } | { unknown: true };

interface Scope {
  /** A variable has one value, and a payload has several. */
  values: Map<string, string[]>;
  /** One budget for the whole template, since markers within markers multiply. */
  budget: { steps: number };
}

const MAKES_RANDOM = /\b(?:rand_\w+|randstr\w*|unix_time|date_time|interactsh-url)\b/;
/** A source that has none of these has no patterns, and need not be read. */
export const RANDOM_WORDS = ['rand', '_time', 'interactsh-url'];
const MARKER = /\{\{(.+?)\}\}|§(.+?)§/;
const MAX_STEPS = 20_000;
const MAX_PATTERNS = 1000;
const MAX_DEPTH = 4;
const MAX_PATH_LENGTH = 2000;

function spend({ budget }: Scope, steps: number): void {
  budget.steps -= steps;
  if (budget.steps < 0) throw new RangeError('The template has too many paths.');
}

function isRandom(expression: string, scope: Scope, depth: number): boolean {
  spend(scope, 1);
  if (MAKES_RANDOM.test(expression)) return true;
  const values =
    depth < MAX_DEPTH
      ? (expression.match(/\w+/g) ?? []).flatMap((name) => scope.values.get(name)?.[0] ?? [])
      : [];
  return values.some((value) => value.includes('{{') && isRandom(value, scope, depth + 1));
}

/** As narrow as is known, so that a real file's name is not taken for a random one. */
function patternOf(expression: string): string {
  const [, helper = expression, length, alphabet] = /^(\w+)\(\s*(?:(\d{1,3})\s*(,)?)?/.exec(expression) ?? [];
  if (helper.startsWith('randstr')) return '[[:alnum:]]{27}';
  if (helper === 'rand_int' || helper === 'unix_time') return '[0-9]+';
  if (helper === 'md5') return '[[:xdigit:]]{32}';
  if (!helper.startsWith('rand_') || !length) return '[^/]+';
  if (helper === 'rand_text_numeric') return `[0-9]{${length}}`;
  return `${helper === 'rand_base' && alphabet ? '[^/]' : '[[:alnum:]]'}{${length}}`;
}

function expandMarker(marker: string, scope: Scope, depth: number): Piece[][] {
  const expression = marker
    .trim()
    .replace(/^to_?(?:lower|upper)\((.*)\)$/, '$1')
    .replace(/^(["'])\{\{(.*)\}\}\1$/, '$2');
  const values = depth < MAX_DEPTH ? scope.values.get(expression) : undefined;
  if (values) return values.flatMap((value) => expand(value, scope, depth + 1));
  return [[isRandom(expression, scope, depth) ? { random: patternOf(expression) } : { unknown: true }]];
}

/** Each way in which the text's markers can be filled. */
function expand(text: string, scope: Scope, depth = 0): Piece[][] {
  const parts = text.split(MARKER);
  let ways: Piece[][] = [[{ literal: parts[0] ?? '' }]];
  spend(scope, 1);
  for (let index = 1; index < parts.length; index += 3) {
    const fillings = expandMarker(parts[index] ?? parts[index + 1] ?? '', scope, depth);
    const next = { literal: parts[index + 2] ?? '' };
    spend(scope, ways.length * fillings.flat().length);
    ways = ways.flatMap((way) => fillings.map((filling) => [...way, ...filling, next]));
  }
  return ways;
}

function toPattern(pieces: Piece[]): PathPattern {
  const pattern = { source: '', literalLength: 0, isRandom: false };
  for (const piece of pieces) {
    if ('literal' in piece) {
      const [path = '', query] = piece.literal.split(/[?#]/);
      pattern.source += RE2JS.quote(path);
      pattern.literalLength += path.length;
      if (query !== undefined) break;
    } else {
      pattern.source += 'random' in piece ? `(${piece.random})` : '.*?';
      pattern.isRandom ||= 'random' in piece;
    }
  }
  const { source, ...rest } = pattern;
  if (rest.literalLength > MAX_PATH_LENGTH) throw new RangeError('The path is too long.');
  return { ...rest, regex: RE2JS.compile(source, RE2JS.CASE_INSENSITIVE) };
}

function textsOf(value: unknown): string[] {
  return (asList(value, asText) ?? []).map((text) => text.slice(0, MAX_PATH_LENGTH));
}

function waysOfBlock(template: JsonObject, block: JsonObject, budget: Scope['budget']): Piece[][] {
  // A payload that is not a list is the name of a file.
  const payloads = Object.entries(asObject(block.payloads)).filter(([, value]) => Array.isArray(value));
  const named = [
    ...Object.entries({ ...asObject(template.constants), ...asObject(template.variables) }),
    ...payloads,
  ];
  const scope = { budget, values: new Map(named.map(([name, value]) => [name, textsOf(value)])) };
  spend(scope, named.length);
  const rawUrls = textsOf(block.raw).flatMap((raw) => /^[A-Z]+ (.*) HTTP\/\d/m.exec(raw)?.[1]?.trim() ?? []);
  return [...textsOf(block.path), ...rawUrls].flatMap((url) =>
    expand(url.replace(/^(?:\{\{(?:Base|Root)URL\}\}|[^/]*:\/\/[^/]*)/, ''), scope),
  );
}

function patternsOf(template: JsonObject): PathPattern[] {
  const budget = { steps: MAX_STEPS };
  const ways = (asList(template.http ?? template.requests, asObject) ?? []).flatMap((block) =>
    waysOfBlock(template, block, budget),
  );
  if (ways.length > MAX_PATTERNS || !ways.flat().some((piece) => 'random' in piece)) return [];
  const patterns = ways.map(toPattern);
  return patterns.some((pattern) => pattern.isRandom) ? patterns : [];
}

/** Empty unless the template has this id and puts something random in a path. */
export function readPathPatterns(source: Buffer, slug: string): PathPattern[] {
  const text = source.toString();
  if (source.length > LIMITS.templateBytes || !MAKES_RANDOM.test(text)) return [];
  try {
    const template = asObject(parseSafeYaml(text).value);
    return asText(template.id)?.toLowerCase() === slug.toLowerCase() ? patternsOf(template) : [];
  } catch {
    // A scanner may send any text as a result's template. Without patterns, paths that differ stay apart.
    return [];
  }
}

/** The path with `mark` for each random part. A template's paths start at the root, or under the target's path. */
export function markRandomParts(
  path: string,
  basePath: string,
  patterns: PathPattern[],
  mark: string,
): string {
  const base = basePath.replace(/\/$/, '');
  const starts = base && path.startsWith(base) ? [base.length, 0] : [0];
  const [best] = patterns
    .flatMap((pattern) =>
      starts.map((start) => ({ ...pattern, start, matcher: pattern.regex.matcher(path.slice(start)) })),
    )
    .filter(({ matcher }) => matcher.matches())
    .toSorted(
      (first, second) =>
        second.literalLength - first.literalLength || Number(first.isRandom) - Number(second.isRandom),
    );
  if (!best) return path;
  const { start, matcher } = best;
  let marked = path;
  for (let group = matcher.groupCount(); group > 0; group -= 1)
    marked = marked.slice(0, start + matcher.start(group)) + mark + marked.slice(start + matcher.end(group));
  return marked;
}
